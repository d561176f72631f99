import assert from "node:assert/strict";
import { inputProblems } from "./input.ts";
import { TOOLS } from "./table.ts";
import { resolveToolTarget } from "./target.ts";

Deno.test("a bad call is told everything that is wrong with it", () => {
  const rows = [
    ["Read", { file_path: "a", offset: null, allow_large: true }, []],
    ["Read", "a", ["it must be an object"]],
    ["Read", { limit: 1.5 }, ["file_path is required", "limit must be integer >= 0, not 1.5"]],
    ["Read", { file_path: 1, constructor: 1 }, ["file_path must be string, not 1", "constructor is not a parameter"]],
    ["Write", { file_path: "a", content: "" }, []],
    ["Bash", { command: "ls", in_sandbox: false }, []],
    ["Bash", { command: "ls", in_sandbox: true }, ["in_sandbox is not a parameter"]],
    ["Agent", { prompt: "p", isolation: "remote" }, ['isolation must be worktree, not "remote"']],
  ];
  for (const [tool, input, wanted] of rows) {
    assert.deepEqual(inputProblems(TOOLS[tool], input), wanted);
  }
});

Deno.test("a call's target keeps its .. for the disk to resolve", () => {
  const rows = [
    ["Read", { file_path: "link/../a" }, "/w/link/../a"],
    ["Read", { file_path: "~/link/../a" }, "/h/link/../a"],
    ["Grep", { pattern: "/etc/*" }, "/w"],
    ["Glob", { pattern: "/etc/*" }, "/etc/"],
    ["Glob", { pattern: "../x/**/*.ts", path: "src" }, "/w/src/../x/"],
  ];
  for (const [tool, input, wanted] of rows) assert.equal(resolveToolTarget(tool, input, "/w", "/h"), wanted);
});
