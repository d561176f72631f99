import assert from "node:assert/strict";
import { decidePermission } from "../agents/standalone.ts";

Deno.test("a deny rule with one slash is also read as absolute, unless that would be the whole checkout", () => {
  const context = { workspace: "/app", allow: ["Read"], deny: ["Read(/app/**)", "Read(/etc/**)"] };
  const read = (file_path) => decidePermission({ tool: "Read", input: { file_path } }, context).behavior;
  assert.deepEqual(["/app/app/a", "/etc/passwd", "/app/lib/a"].map(read), ["deny", "deny", "allow"]);
});

Deno.test("a rule may spell an MCP name as its server does", () => {
  const context = { mode: "bypassPermissions", deny: ["mcp__my.srv"] };
  assert.equal(decidePermission({ tool: "mcp__my_srv__run", input: {} }, context).behavior, "deny");
});
