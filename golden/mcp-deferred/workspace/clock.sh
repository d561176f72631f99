# An MCP server with one tool, over stdio.
while read -r line; do
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"clock","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"now","description":"Tells the time.","inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) result='{"content":[{"type":"text","text":"Noon."}]}' ;;
    *) continue ;;
  esac
  id=${line##*'"id":'}
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%[!0-9]*}" "$result"
done
