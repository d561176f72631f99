die() {
  echo "backup: $*" >&2
  exit 1
}

note() {
  local stamp
  stamp=$(date +%H:%M:%S)
  echo "$stamp $*" >&2
}

plural() {
  local count=$1
  local word=$2
  if [ "$count" -eq 1 ]; then
    echo "$count $word"
  else
    echo "$count ${word}s"
  fi
}
