import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";

Deno.test("a server that dies or speaks no MCP is described in plain words", async () => {
  using bench = new Workbench();
  await using web = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) =>
      new Response(url.endsWith("html") ? "<html>" : "{}", { headers: { "content-type": "application/json" } }),
  );
  const url = `http://127.0.0.1:${web.addr.port}/`;
  const shell = (line) => ({ command: "sh", args: ["-c", line] });
  const notMcp = /not available: its answer does not follow the MCP protocol; check .*command\n/;
  for (
    const [server, wanted] of [
      [shell("exit 3"), /not available: it exited or closed the connection; start it by hand to see why\n/],
      [shell("read line; echo boom >&2"), /it exited .* \(it printed: boom\)/],
      [shell(`read line; echo '{"jsonrpc":"2.0","id":0,"result":{}}'; read line`), notMcp],
      [{ type: "http", url }, notMcp],
      [{ type: "http", url: `${url}html` }, notMcp],
      [{ type: "sse", url }, notMcp],
    ]
  ) {
    const { stderr } = await bench.run({ main: ["Done."] }, "--mcp-config", JSON.stringify({ mcpServers: { server } }));
    assert.match(stderr, wanted);
  }
});
