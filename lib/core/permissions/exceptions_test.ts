import assert from "node:assert/strict";
import { liftsNothing } from "./exceptions.ts";
import { covers, listPathPatterns } from "./paths.ts";
import { parseRule, readRules } from "./rule.ts";
import { decidePermission } from "../agents/standalone.ts";

const read = (file_path, context) => decidePermission({ tool: "Read", input: { file_path } }, context).behavior;

Deno.test("an exception takes paths out of the relative rules before it", () => {
  for (
    const [deny, path, wanted] of [
      [["Read(.env*)", "Read(!.env.example)"], ".env.example", "allow"],
      [["Read(.env*)", "Read(!.env.example)"], "a/.env.example", "allow"],
      [["Read(.env*)", "Read(!.env.example)"], ".env", "deny"],
      [["Read(./.env.*)", "Read(!./.env.{example,test})"], ".env.test", "allow"],
      [["Read(.env*)", "Read(!./.env.example)"], "a/.env.example", "deny"],
      [["Read(keys/**)", "Read(!keys/README.md)"], "keys/README.md", "allow"],
      [["Read(keys/**)", "Read(!keys/README.md)"], "keys/id", "deny"],
      [["Read(*.pem)", "Read(!test/**)"], "test/a/b.pem", "allow"],
      [["Read(keys)", "Read(!keys/README.md)"], "keys/README.md", "deny"],
      [["Read(!.env.example)", "Read(.env*)"], ".env.example", "deny"],
      [["Read(.env*)", "Read(!.env.*)", "Read(.env.prod)"], ".env.prod", "deny"],
      [["Read(.env*)", "Edit(!.env.example)"], ".env.example", "deny"],
      [["Read(//workspace/*)", "Read(!a)"], "a", "deny"],
      [["Read", "Read(!a)"], "a", "deny"],
      [["Read(!a)"], "b", "allow"],
    ]
  ) assert.equal(read(path, { deny }), wanted, `${deny} ${path}`);
});

Deno.test("an exception lifts nothing in another list, nor the file behind a link", () => {
  assert.equal(read("a.env", { deny: ["Read(*.env)"], ask: ["Read(!a.env)"], allow: ["Read(!a.env)"] }), "deny");
  assert.equal(read("a.env", { deny: ["Read(*.env)", "Read(!a.env)"], ask: ["Read(*.env)"] }), "ask");
  assert.equal(read("a.env", { deny: ["Read(*.env)", "Read(!a.env)"], realPath: () => "/workspace/b.env" }), "deny");
});

Deno.test("an exception holds for shell commands", () => {
  const deny = ["Read(.env*)", "Read(!.env.example)"];
  const run = (command) => decidePermission({ tool: "Bash", input: { command } }, { deny }).behavior;
  assert.deepEqual(["cat .env.example", "cat .env.example .env"].map(run), ["allow", "deny"]);
});

Deno.test("an exception's path starts at the workspace, in a subfolder and in a worktree", () => {
  const [rule] = readRules(["Read(*.pem)", "Read(!test/a.pem)"], "deny");
  for (const workspace of ["/repo/[app]", "/repo/.claude/worktrees/subagent-1"]) {
    const session = workspace.includes("app") ? workspace : "/repo";
    const patterns = listPathPatterns(rule, { workspace, session, root: "/repo", home: "/home/u" }, true);
    assert.equal(covers(patterns, `${workspace}/test/a.pem`), false);
    assert.equal(covers(patterns, `${workspace}/b/test/a.pem`), true);
  }
});

Deno.test("an exception narrows an allow rule, and a search from above it is not allowed", () => {
  const allow = ["Read(//data/**)", "Read(!//data/private/**)"];
  assert.deepEqual(["/data/a", "/data/private/a", "/data"].map((path) => read(path, { allow })), [
    "allow",
    "ask",
    "ask",
  ]);
});

Deno.test("an exception that can have no effect is found", () => {
  const list = readRules(["Read(!a)", "Read(*)", "Read(b*)", "Read(!b)", "Read(!~/b)", "Edit(!b)"], "deny");
  assert.deepEqual(list.map((rule) => liftsNothing(rule, list, true)), [true, false, false, false, true, true]);
  assert.deepEqual(parseRule("Read(!)"), { error: "names no path after !" });
});
