/**
 * Shows how time and peak memory grow from a usual input to one ten times its size. It measures `dist/deputy`, or the
 * binary in `DEPUTY_BIN`, with scripted model turns, and needs GNU time. Usage: bench.ts [RUNS] [PART OF A NAME]
 */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { table } from "../lib/cli/text.ts";
import { agentFile, call, Workbench } from "../lib/testing/workbench.ts";
import { ROOT } from "./shell.ts";

const BINARY = resolve(Deno.env.get("DEPUTY_BIN") ?? join(ROOT, "dist", "deputy"));
const TIME = "/usr/bin/time";
const runs = Number(Deno.args[0] ?? 5);

interface Workload {
  name: string;
  sizes: [number, number];
  /** Sets a workspace up. Returns the command to measure, and what its output must say. */
  prepare(w: Workbench, size: number): Promise<[args: string[], says: RegExp]> | [args: string[], says: RegExp];
}

function times<T>(count: number, make: (i: number) => T): T[] {
  return Array.from({ length: count }, (_, i) => make(i));
}

function source(file: number, lines: number): string {
  return times(lines, (line) => `export const value${file}_${line} = compute(${line});\n`).join("");
}

const READ_LINES = 250;
const LINE_CHARS = 1024;
const READS_PER_TURN = 10;

/** Records `../run.jsonl` of about `mib` MiB. Each Read starts one line further on, so no two results are alike. */
async function recordLargeResults(w: Workbench, mib: number): Promise<void> {
  const turns = Math.ceil(mib * 2 ** 20 / (READ_LINES * LINE_CHARS * READS_PER_TURN));
  const line = (i: number): string => `${String(i).padEnd(LINE_CHARS - 8, " if (a < b) return c;")}\n`;
  w.write({ "large.txt": times(turns * READS_PER_TURN + READ_LINES, line).join("") });
  const read = (i: number) => ({ Read: { file_path: "large.txt", offset: i + 1, limit: READ_LINES } });
  const main = times(turns, (turn) => ({ tools: times(READS_PER_TURN, (i) => read(turn * READS_PER_TURN + i)) }));
  const { code, stderr } = await w.cli([
    "-p",
    "Read.",
    ...w.script({ main: [...main, "Done."] }),
    "--record",
    "../run.jsonl",
  ]);
  assert.equal(code, 0, stderr);
  assert.ok(Deno.statSync(w.path("../run.jsonl")).size > 0.95 * mib * 2 ** 20, "the journal is smaller than planned");
}

const WORKLOADS: Workload[] = [{
  name: "lint, agent files",
  sizes: [1000, 10_000],
  prepare(w, size) {
    const body = "Check each claim against the code before you report it.\n".repeat(40);
    for (let i = 0; i < size; i++) w.write(agentFile(`agent-${i}`, "tools: [Read, Grep]\nmodel: haiku", body));
    return [["lint"], new RegExp(`${size} agents`)];
  },
}, {
  name: "replay, turns",
  sizes: [200, 2000],
  async prepare(w, size) {
    w.write({ "a.ts": source(0, 20) });
    await w.run(
      { main: [...times(size - 1, () => call("Read", { file_path: "a.ts" })), "Done."] },
      "--record",
      "../run.jsonl",
    );
    return [["replay", "../run.jsonl"], new RegExp(`"num_turns":${size},`)];
  },
}, {
  name: "replay, journal MiB",
  sizes: [60, 600],
  async prepare(w, size) {
    await recordLargeResults(w, size);
    return [["replay", "../run.jsonl"], /^Done\.$/m];
  },
}, {
  name: "report, journal MiB",
  sizes: [60, 600],
  async prepare(w, size) {
    await recordLargeResults(w, size);
    return [["report", "../run.jsonl", "-o", "../run.html"], /^$/];
  },
}, {
  name: "review, changed files",
  sizes: [100, 1000],
  prepare(w, size) {
    for (let i = 0; i < size; i++) w.write({ [`src/${i}.ts`]: source(i, 40) });
    w.commit();
    for (let i = 0; i < size; i++) w.write({ [`src/${i}.ts`]: source(i, 40).replaceAll("compute", "derive") });
    const script = w.script({ "diff-reviewer": [call("StructuredOutput", { approve: true, findings: [] })] });
    return [["review", "--base", "main", ...script], /passed: 0 findings/];
  },
}, {
  name: "Bash output, MB",
  sizes: [100, 1000],
  prepare(w, size) {
    const script = { main: [call("Bash", { command: `yes a line of output | head -c ${size}000000` }), "Done."] };
    return [w.runArgs(script, "--allowedTools", "Bash"), new RegExp(`${size}000000 bytes`)];
  },
}];

async function measure(w: Workbench, args: string[], says: RegExp): Promise<{ ms: number; mib: number }> {
  const options = {
    args: ["-f", "%M", "-o", w.path("../peak"), BINARY, ...args],
    cwd: w.work,
    env: w.env,
    clearEnv: true,
  };
  const began = performance.now();
  const { code, stdout, stderr } = await new Deno.Command(TIME, { ...options, stdin: "null" }).output();
  const ms = performance.now() - began;
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  assert.ok(says.test(new TextDecoder().decode(stdout)), `deputy ${args[0]} did not say ${says}`);
  return { ms, mib: Number(w.read("../peak")) / 1024 };
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

if (!existsSync(BINARY)) throw new Error(`there is no ${BINARY}; build it with deno task compile:offline`);
if (!existsSync(TIME)) throw new Error(`the benchmark needs GNU time at ${TIME}`);
const rows = [["Workload", "Size", "Time", "Peak memory", "Time growth", "Memory growth"]];
for (const { name, sizes, prepare } of WORKLOADS.filter(({ name }) => name.includes(Deno.args[1] ?? ""))) {
  let usual: { ms: number; mib: number } | undefined;
  for (const size of sizes) {
    using w = new Workbench();
    const [args, says] = await prepare(w, size);
    const samples = [];
    for (let run = 0; run < runs; run++) samples.push(await measure(w, args, says));
    const [ms, mib] = [median(samples.map(({ ms }) => ms)), median(samples.map(({ mib }) => mib))];
    const growth = usual ? [ms / usual.ms, mib / usual.mib].map((ratio) => `${ratio.toFixed(1)}x`) : [];
    rows.push([name, String(size), `${ms.toFixed(0)} ms`, `${mib.toFixed(0)} MiB`, ...growth]);
    usual = { ms, mib };
  }
}
console.log(`${table(rows)}Medians of ${runs} runs, start-up included.`);
