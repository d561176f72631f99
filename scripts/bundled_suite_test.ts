/** Keeps the labels of the bundled suite true: runs each case's proof, and checks where its `expect` points. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { parse as parseSuite } from "npm:yaml@2.9.1";

type Case = { name: string; before: string; after: string; expect?: { file: string; lines: number[] }[] };

const SUITE = fileURLToPath(new URL("../testdata/suite", import.meta.url));
const PROOFS = join(SUITE, "proofs");
const cases: Case[] = parseSuite(readFileSync(join(SUITE, "suite.yaml"), "utf8")).cases;

/** By a proof's extension: the tool it needs, and the command that runs proof $1 with a scratch folder $2. */
const RUNNERS: Record<string, { tool: string; command: string }> = {
  ".py": { tool: "python3", command: 'PYTHONPATH=. python3 -B "$1"' },
  ".mjs": { tool: "node", command: 'node "$1"' },
  ".c": { tool: "cc", command: 'cc -Isrc -o "$2/proof" "$1" src/*.c && "$2/proof"' },
  ".pl": { tool: "perl", command: 'perl -Iperl "$1" "$2"' },
  ".sh": { tool: "bash", command: 'bash "$1" "$2"' },
};

function prove(proof: string, folder: string) {
  const scratch = Deno.makeTempDirSync();
  try {
    const args = ["-c", RUNNERS[extname(proof)]!.command, "sh", join(PROOFS, proof), scratch];
    return spawnSync("sh", args, { cwd: join(SUITE, folder), encoding: "utf8" });
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}

function changedLines(before: string, after: string, file: string) {
  const old = existsSync(join(SUITE, before, file)) ? join(before, file) : "/dev/null";
  const args = ["diff", "--no-index", "--no-ext-diff", "--no-color", "-U0", old, join(after, file)];
  const { stdout } = spawnSync("git", args, { cwd: SUITE, encoding: "utf8" });
  return [...stdout.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)]
    .flatMap(([, start, count = 1]) => Array.from({ length: Number(count) }, (_, i) => Number(start) + i));
}

const missing = Object.values(RUNNERS).map(({ tool }) => tool)
  .filter((tool) => spawnSync("sh", ["-c", `command -v ${tool}`]).status !== 0);

for (const { name, before, after, expect = [] } of cases) {
  const proof = readdirSync(PROOFS).find((file) => parse(file).name === name);
  assert(proof, `${name} has no proof in testdata/suite/proofs`);
  const { tool } = RUNNERS[extname(proof)]!;
  const ignore = missing.includes(tool);

  Deno.test(
    `bundled suite: the proof of ${name} agrees with its label${ignore ? ` (needs ${tool})` : ""}`,
    { ignore },
    () => {
      const passing = prove(proof, expect.length ? before : after);
      assert.equal(passing.status, 0, passing.stderr);
      if (!expect.length) return;
      const failing = prove(proof, after);
      assert.notEqual(failing.status, 0);
      assert.match(failing.stderr, /disproved/);
    },
  );

  for (const { file, lines } of expect) {
    Deno.test(`bundled suite: ${name} expects a finding on changed lines of ${file}`, () => {
      const changed = changedLines(before, after, file);
      assert(lines.every((line) => changed.includes(line)), `${lines} is not among ${changed}`);
    });
  }
}
