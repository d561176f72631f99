/**
 * Shows the time that the sandbox adds to a command, in a small repository and in one of 100,000 files. It calls the
 * Bash tool directly, with and without the sandbox in turn. It fails if a command with no deny pattern gains more than
 * 30 ms. Usage: bench_sandbox.ts [RUNS]
 */
import assert from "node:assert/strict";
import { table } from "../lib/cli/text.ts";
import { needsBwrap, SandboxBench } from "../lib/testing/sandbox_bench.ts";

const MAX_ADDED_MS = 30;
const FILES_PER_FOLDER = 50;
const runs = Number(Deno.args[0] ?? 31);

function median(times: number[]): number {
  return times.toSorted((a, b) => a - b)[times.length >> 1]!;
}

async function timeOfCommand(bench: SandboxBench): Promise<number> {
  const start = performance.now();
  assert.equal((await bench.bash("echo ran")).text, "ran");
  return performance.now() - start;
}

async function addedTime(bench: SandboxBench, patterns: string[]): Promise<number> {
  const plan = { ...bench.plan!, denyRead: bench.denying(...patterns) };
  const [outside, inside]: [number[], number[]] = [[], []];
  for (let run = 0; run < runs; run++) {
    bench.plan = undefined;
    outside.push(await timeOfCommand(bench));
    bench.plan = plan;
    inside.push(await timeOfCommand(bench));
  }
  return median(inside) - median(outside);
}

function fill(bench: SandboxBench, files: number): void {
  bench.write({
    ".claude/settings.json": "{}",
    ".env": "",
    "secrets/a": "",
    "../home/.ssh/id": "",
    "../home/.netrc": "",
  });
  bench.plan!.hidden.push(`${bench.home}/.ssh`, `${bench.home}/.netrc`);
  bench.commit();
  for (let i = 0; i < files; i++) bench.write({ [`src/${Math.floor(i / FILES_PER_FOLDER)}/${i}.ts`]: "" });
}

assert.ok(!needsBwrap.ignore, "bwrap does not work here");
const PATTERNS = [[], ["/secrets/**"], [".env"], [".env", "*.pem", "*.key", "id_*"]];
const rows = [["Files", "Deny patterns", "Added"]];
let isTooSlow = false;
for (const files of [100, 100_000]) {
  const bench = new SandboxBench();
  try {
    fill(bench, files);
    for (const patterns of PATTERNS) {
      const added = await addedTime(bench, patterns);
      rows.push([String(files), patterns.join(" ") || "none", `${added.toFixed(0)} ms`]);
      isTooSlow ||= !patterns.length && added > MAX_ADDED_MS;
    }
  } finally {
    await bench[Symbol.asyncDispose]();
  }
}
console.log(table(rows));
assert.ok(!isTooSlow, `the sandbox added more than ${MAX_ADDED_MS} ms; is the machine busy?`);
