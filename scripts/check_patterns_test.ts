import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { findPatterns } from "./find_patterns.ts";
import { ROOT } from "./shell.ts";

function checkSource(source: string): { status: number | null; stdout: string } {
  const folder = Deno.makeTempDirSync();
  try {
    Deno.writeTextFileSync(join(folder, "sample.ts"), source);
    const args = ["run", "-A", "scripts/check_patterns.ts", folder];
    return spawnSync(Deno.execPath(), args, { cwd: ROOT, encoding: "utf8" });
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

Deno.test("a quadratic or exponential pattern fails the check, with its place and an attack", () => {
  const { status, stdout } = checkSource('/^a+$/;\n/ +$/;\nnew RegExp("^(a+)+$");');
  assert.equal(status, 1);
  assert.match(stdout, /sample\.ts:2: .* 2nd degree polynomial time on ' '\.repeat/);
  assert.match(stdout, /sample\.ts:3: .* exponential time on/);
  assert.match(stdout, /^1 of 3 patterns/m);
});

Deno.test("a pattern that the checker cannot read fails the check", () => {
  const { status, stdout } = checkSource('new RegExp("(");');
  assert.equal(status, 1);
  assert.match(stdout, /sample\.ts:1: .* could not be checked/);
});

Deno.test("linear patterns pass the check", () => {
  assert.equal(checkSource("/^a+$/;").status, 0);
});

Deno.test("a built pattern is read through its file's constants, with a stand-in for the rest", () => {
  const source = [
    'const WORDS = ["a", "b"], SPACE = /\\s/, half = 1 / 2 / 3, count = 5; // not /this/',
    '(count) => new RegExp(String.raw`\\b(${WORDS.join("|")})${SPACE.source}{1,${count}}` + "$", "i");',
  ].join("\n");
  assert.deepEqual(findPatterns("sample.ts", source), [
    { line: 1, source: "\\s", flags: "" },
    { line: 2, source: "\\b(a|b)\\s{1,9}$", flags: "i" },
  ]);
});
