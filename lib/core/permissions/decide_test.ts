import assert from "node:assert/strict";
import { resolve } from "node:path";
import { arbitraries, fc } from "../../testing/mod.ts";
import { BadInput } from "../bad_input.ts";
import { decide } from "./decide.ts";
import { childMode, MODES, parseMode } from "./mode.ts";
import { parseRule } from "./rule.ts";
import { parseShell } from "./shell/parse.ts";
import { decidePermission } from "../agents/standalone.ts";

const read = (file_path) => ({ tool: "Read", input: { file_path } });
const write = (file_path) => ({ tool: "Write", input: { file_path } });
const edit = (file_path) => ({ tool: "Edit", input: { file_path } });
const bash = (command) => ({ tool: "Bash", input: { command } });
const agent = (subagent_type, tool = "Agent") => ({ tool, input: { subagent_type } });
const named = (tool, input = {}) => ({ tool, input });
const rules = (...texts) => texts.map((text) => parseRule(text));

const LINKS = { "/workspace/out": "/etc/passwd", "/workspace/alias": "/workspace/x/key" };
const realPath = (path) => LINKS[resolve(path)] ?? resolve(path);

function check(context, rows) {
  for (const [call, wanted] of rows) {
    assert.equal(decidePermission(call, { realPath, ...context }).behavior, wanted, JSON.stringify([context, call]));
  }
}

function decideIn(scope, call, { hook, files = {} } = {}) {
  const whole = {
    ...{ mode: "default", workspace: "/repo", session: "/repo", root: "/repo", home: "/home/u" },
    ...{ allow: [], ask: [], deny: [], only: [], extraDirs: [], readable: [], protectedTrees: [] },
    shellDir: scope.workspace ?? "/repo",
    ...scope,
  };
  const shell = call.tool === "Bash" ? parseShell(call.input.command) : undefined;
  const locate = ({ path }) => files[resolve(path)] ?? [{ path, real: resolve(path) }];
  return decide({ ...call, shell, subject: call.input.subagent_type }, whole, locate, hook).behavior;
}

Deno.test("with no rules, the mode decides", () => {
  const table = [
    // default and dontAsk, acceptEdits, plan
    [[read("a"), bash("cat a"), named("Grep", { pattern: "x" }), named("Glob", { pattern: "*" })], "allow allow allow"],
    [[read("/etc/passwd"), read("../a"), read("out"), read("~/a"), read("/workspace2/a")], "ask ask ask"],
    [[bash("cat /etc/passwd"), bash("cat out"), named("Glob", { pattern: "/etc/*" })], "ask ask ask"],
    [[write("a"), edit("a"), ...["touch a", "mkdir a", "cp a b", "rm a"].map(bash)], "ask allow deny"],
    [["sed -i s/a/b/ a", "echo a > b"].map(bash), "ask allow deny"],
    [["../a", "out", ".git/config", ".claude/settings.json", "a/.GIT/x", ".mcp.json"].map(write), "ask ask deny"],
    [[bash("npm test"), named("mcp__kit__shout")], "ask ask deny"],
    [[agent("scout"), named("handoff_put"), named("ToolSearch"), named("Skill")], "allow allow allow"],
  ];
  for (const [calls, outcomes] of table) {
    const [usual, editing, planning] = outcomes.split(" ");
    const byMode = { default: usual, dontAsk: usual, acceptEdits: editing, plan: planning, bypassPermissions: "allow" };
    for (const [mode, wanted] of Object.entries(byMode)) check({ mode }, calls.map((call) => [call, wanted]));
  }
});

Deno.test("no allow rule lets plan mode write", () => {
  check({ mode: "plan", allow: ["Bash", "Write"] }, [[bash("touch a"), "deny"], [write("a"), "deny"]]);
});

Deno.test("a path rule that denies matches at any depth, and through symlinks", () => {
  for (const rule of ["Read(./x/**)", "Read(x/**)"]) {
    check({ deny: [rule] }, ["x/a", "y/x/a", "alias", "X/a", "y/../x/a"].map((path) => [read(path), "deny"]));
    check({ deny: [rule] }, [[read("xy/a"), "allow"]]);
    check({ deny: [rule], workspace: "/x/app" }, [[read("a"), "allow"]]);
  }
  for (const rule of ["Read(./.env)", "Read(.env)"]) {
    check({ deny: [rule] }, [[read(".env"), "deny"], [read("y/.env"), "deny"], [read(".env.example"), "allow"]]);
  }
  check({ deny: ["Read(.env)"] }, [[read("a/".repeat(20_000)), "deny"]]);
  check({ deny: ["Read(*.{pem,key})"] }, [[read("a/b.key"), "deny"], [read("b.pem"), "deny"], [read("b"), "allow"]]);
  check({ deny: ["Read(~/.ssh/**)"], allow: ["Read"] }, [[read("/home/user/.ssh/id"), "deny"], [read("~/a"), "allow"]]);
});

Deno.test("a Read deny also stops cat, writes and searches there", () => {
  const calls = [bash("cat x/a"), bash("cat < x/a"), bash("cd x && cat a"), bash("sudo cat x/a"), write("x/a")];
  check(
    { deny: ["Read(x/**)"], mode: "bypassPermissions" },
    [...calls, named("Grep", { path: "x" })].map((call) => [call, "deny"]),
  );
});

Deno.test("a recursive command is not waved through towards a denied file", () => {
  const rows = (wanted, ...commands) => commands.map((command) => [bash(command), wanted]);
  check({ deny: ["Read(.env)"] }, rows("ask", "grep -r a .", "rg a", "rg a src", "rg --hidden a", "grep -rn a"));
  check({ deny: ["Read(.env)"] }, rows("allow", "grep a b", "grep .env b", "ls"));
  check({ deny: ["Read(~/.ssh/**)"] }, rows("allow", "grep -r a .", "rg a"));
  check({ deny: ["Read(/keys/**)"] }, [...rows("allow", "rg a src"), ...rows("ask", "rg a", "rg a .", "rg -e a")]);
  const files = { "/repo/a": [{ path: "/repo/a", real: "/repo/a", isFile: true }] };
  const scope = { mode: "acceptEdits", deny: rules("Read(.env)") };
  assert.deepEqual(
    ["mv a b", "rg x a", "rg --hidden a", "mv dir b", "rm -r dir"].map((line) =>
      decideIn(scope, bash(line), { files })
    ),
    ["allow", "allow", "ask", "ask", "ask"],
  );
});

Deno.test("a path rule that allows is read narrowly", () => {
  for (const rule of ["Edit(./x/**)", "Edit(x/**)", "Edit(/x/**)", "Edit(/x)", "Edit(//workspace/x/**)"]) {
    check({ allow: [rule] }, [[edit("x/a/b"), "allow"], [write("x/a"), "allow"], [bash("echo > x/a"), "allow"]]);
    check({ allow: [rule] }, ["y/x/a", "X/a", "x/../a"].map((path) => [write(path), "ask"]));
  }
  check({ allow: ["Edit(/workspace/x/**)"] }, [[write("x/a"), "ask"]]);
  check({ allow: ["Edit(out)"] }, [[write("out"), "ask"]]);
  check({ allow: ["Edit"] }, [[edit("a"), "allow"], [write("a"), "ask"]]);
  check({ allow: ["Read", "Write"] }, [[read("/etc/a"), "allow"], [write("/etc/a"), "allow"]]);
});

Deno.test("a rule of the user's settings is anchored at their folder", () => {
  const allow = [parseRule("Edit(/x/**)", "settings", "/home/u/.claude")];
  assert.equal(decideIn({ allow }, write("x/a")), "ask");
  assert.equal(decideIn({ allow }, write("~/.claude/x/a")), "allow");
});

Deno.test("Agent rules name types", () => {
  for (const rule of ["Agent(scout)", "Task(scout)", "Agent(critic, Scout)", "Agent(sc*)"]) {
    check({ deny: [rule] }, [[agent("scout"), "deny"], [agent("scout", "Task"), "deny"], [agent("fixer"), "allow"]]);
  }
  check({ allow: ["Agent(scout)"] }, [[agent("fixer"), "allow"]]);
  check({ deny: ["Agent(general-purpose)"] }, [[agent(undefined), "deny"]]);
});

Deno.test("MCP rules name a tool or a whole server", () => {
  for (const rule of ["mcp__kit", "mcp__kit__*", "mcp__kit__shout"]) {
    check({ allow: [rule] }, [[named("mcp__kit__shout"), "allow"], [named("mcp__kitten__shout"), "ask"]]);
  }
});

Deno.test("an added folder is part of the workspace", () => {
  const extraDirs = ["/data"];
  assert.equal(decideIn({ extraDirs }, read("/data/a")), "allow");
  assert.equal(decideIn({ extraDirs }, write("/data/a")), "ask");
  assert.equal(decideIn({ extraDirs, mode: "acceptEdits" }, write("/data/a")), "allow");
});

Deno.test("a worktree is a workspace, and the parent's tree is fenced off", () => {
  const scope = { workspace: "/repo/.claude/worktrees/w", protectedTrees: ["/repo"] };
  assert.equal(decideIn({ ...scope, mode: "acceptEdits" }, write("a")), "allow");
  assert.equal(decideIn({ ...scope, mode: "acceptEdits" }, write(".git")), "ask");
  assert.equal(decideIn({ ...scope, allow: rules("Edit(/src/**)") }, write("src/a")), "allow");
  for (const rule of ["Edit(/src/**)", "Edit(src/**)"]) {
    assert.equal(decideIn({ ...scope, mode: "acceptEdits", deny: rules(rule) }, write("src/a")), "deny");
  }
  assert.equal(decideIn({ ...scope, mode: "acceptEdits", deny: rules("Edit(.claude/**)") }, write("a")), "allow");
  for (const call of [write("/repo/a"), edit("../../../a"), bash("touch /repo/a"), bash("env rm /repo/a")]) {
    assert.equal(decideIn({ ...scope, mode: "bypassPermissions" }, call), "deny", JSON.stringify(call));
  }
});

Deno.test("the memory folder is writable without a rule, but not against one", () => {
  const memoryDir = "/repo/.claude/agent-memory/a";
  assert.equal(decideIn({ memoryDir }, write(`${memoryDir}/MEMORY.md`)), "allow");
  assert.equal(decideIn({ memoryDir }, write(`${memoryDir}/../b/MEMORY.md`)), "ask");
  assert.equal(decideIn({ memoryDir, deny: rules("Edit(*.md)") }, write(`${memoryDir}/MEMORY.md`)), "deny");
});

Deno.test("a pattern in an agent's tools restricts, and approves nothing", () => {
  const only = rules("Bash(npm test *)", "Agent(scout)", "Write(docs/**)");
  const rows = [
    [bash("npm test -- a"), "allow"],
    [agent("scout"), "allow"],
    [write("docs/a"), "allow"],
    ...["ls", "npm test; ls", "npm test > a", "npm test $(ls)"].map((line) => [bash(line), "deny"]),
    [agent("fixer"), "deny"],
    [write("a"), "deny"],
  ];
  for (const [call, wanted] of rows) {
    assert.equal(decideIn({ only, mode: "bypassPermissions" }, call), wanted, JSON.stringify(call));
  }
  assert.equal(decideIn({ only }, bash("npm test")), "ask");
});

Deno.test("a wildcard is judged by what it expands to", () => {
  const expanding = (name, real = `/repo/${name}`) => ({ files: { "/repo/*": [{ path: `/repo/${name}`, real }] } });
  assert.equal(decideIn({}, bash("sort *"), expanding("a")), "allow");
  assert.equal(decideIn({}, bash("sort *"), expanding("-oa")), "ask");
  assert.equal(decideIn({}, bash("sort *"), expanding("link", "/etc/a")), "ask");
  assert.equal(decideIn({ deny: rules("Read(key)") }, bash("sort *"), expanding("key")), "deny");
});

Deno.test("a hook's approval loses to deny and ask rules", () => {
  const hook = { behavior: "allow", reason: "" };
  assert.equal(decideIn({ mode: "dontAsk" }, write("a"), { hook }), "allow");
  assert.equal(decideIn({ ask: rules("Write") }, write("a"), { hook }), "ask");
  assert.equal(decideIn({ deny: rules("Write") }, write("a"), { hook }), "deny");
});

Deno.test("deny beats ask beats allow, in any order and mode", async () => {
  const pair = fc.constantFrom(
    ["Bash(git push:*)", bash("git push origin")],
    ["Read(.env)", read(".env")],
    ["Edit(src/**)", write("src/a")],
    ["Agent(scout)", agent("scout")],
    ["mcp__kit", named("mcp__kit__shout")],
  );
  const list = fc.array(arbitraries.ruleText, { maxLength: 4 });
  await fc.assert(
    fc.property(pair, list, list, list, arbitraries.mode, ([rule, call], before, after, others, mode) => {
      const [all, allow] = [[...before, rule, ...after], [rule, ...others]];
      assert.equal(decidePermission(call, { mode, allow, ask: others, deny: all }).behavior, "deny");
      assert.notEqual(decidePermission(call, { mode, allow, ask: all }).behavior, "allow");
    }),
    { seed: 1 },
  );
});

Deno.test("a decision names its rule, and a malformed rule is refused", () => {
  assert.match(decidePermission(read(".env"), { deny: ["Read(.env)"] }).reason, /Read\(\.env\)/);
  assert.throws(() => decidePermission(read("a"), { deny: ["Read(a"] }), BadInput);
});

Deno.test("a child is in bypass only if its parent is", () => {
  for (const parent of MODES) {
    for (const wanted of [undefined, ...MODES]) {
      const yields = ["default", "dontAsk", "plan"].includes(parent) && wanted && wanted !== "bypassPermissions";
      assert.equal(childMode(parent, wanted), yields ? wanted : parent);
    }
  }
  assert.deepEqual(["manual", "ACCEPTEDITS", "yolo"].map(parseMode), ["default", "acceptEdits", undefined]);
});
