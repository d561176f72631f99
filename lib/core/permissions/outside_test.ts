import assert from "node:assert/strict";
import { resolve } from "node:path";
import { decide } from "./decide.ts";
import { MODES } from "./mode.ts";
import { READS_BLOCK, WRITES_BLOCK } from "./outside_blocks.ts";
import { readRules } from "./rule.ts";
import { parseShell } from "./shell/parse.ts";

const file = (tool, file_path) => ({ tool, input: { file_path } });
const bash = (command) => ({ tool: "Bash", input: { command }, shell: parseShell(command) });
const locate = ({ path }) => [{ path, real: path === "/repo/link" ? "/etc/passwd" : resolve(path) }];

/** Every tool is allowed, by a rule and by a hook. */
function check(setting, mode, wanted, calls) {
  const scope = {
    ...{ mode, workspace: "/repo", session: "/repo", root: "/repo", shellDir: "/repo", home: "/home/u" },
    ...{ ask: [], deny: [], only: [], extraDirs: ["/extra"], readable: ["/skill"], protectedTrees: [] },
    allow: readRules(["Read", "Grep", "Glob", "Write", "Edit", "Bash"], "allow"),
    memoryDir: "/memory",
    outsideBlocks: { [setting]: "settings.json:3" },
  };
  for (const call of calls) {
    const { behavior, reason } = decide(call, scope, locate, { behavior: "allow", reason: "a hook" });
    assert.equal(behavior, wanted, `${mode} ${JSON.stringify(call.input)}`);
    if (wanted !== "allow") assert.ok(reason.includes(`${setting} (settings.json:3)`), reason);
  }
}

Deno.test("the block on reads holds in every mode", () => {
  for (const mode of MODES) {
    check(READS_BLOCK, mode, "deny", [
      ...["/etc/passwd", "../a", "link", "~/a"].map((path) => file("Read", path)),
      { tool: "Grep", input: { pattern: "a", path: "/" } },
      { tool: "Glob", input: { pattern: "/etc/*" } },
    ]);
    check(READS_BLOCK, mode, "ask", ["cat /etc/passwd", "cat link", "wc < ../a", "cd .. && ls"].map(bash));
    check(READS_BLOCK, mode, "allow", ["a", "/extra/a", "/skill/a"].map((path) => file("Read", path)));
    check(READS_BLOCK, mode, "allow", ["cat a 2>/dev/null", "diff a /dev/null"].map(bash));
  }
  const hidden = ["cat $HOME/a", "$CMD", "python3 /opt/a.py", "cd $HOME && cat a", "cd && cat a", "echo $(cat /etc/a)"];
  check(READS_BLOCK, "bypassPermissions", "ask", hidden.map(bash));
  check(READS_BLOCK, "bypassPermissions", "allow", [file("Write", "/tmp/a"), bash("npm test"), bash("echo $HOME")]);
});

Deno.test("the block on writes holds in every mode that writes, and covers the settings", () => {
  for (const mode of MODES.filter((mode) => mode !== "plan")) {
    const paths = ["/tmp/a", "link", "/skill/a", ".claude/settings.json", ".claude/settings.local.json"];
    check(WRITES_BLOCK, mode, "deny", paths.flatMap((path) => [file("Write", path), file("Edit", path)]));
    check(WRITES_BLOCK, mode, "ask", ["echo a > /tmp/a", "cp a ../a", "echo a > $OUT"].map(bash));
    check(WRITES_BLOCK, mode, "allow", ["a", "/extra/a", "/memory/a"].map((path) => file("Write", path)));
    check(WRITES_BLOCK, mode, "allow", [file("Read", "/etc/passwd"), bash("cat /etc/passwd > a")]);
  }
});
