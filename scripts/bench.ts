/**
 * Shows how time and peak memory grow from a usual input to one ten times its size, as a Markdown table. It measures
 * `dist/deputy`, or the binary in `DEPUTY_BIN`, and needs GNU time. Usage: bench.ts [--runs N] [PART OF A NAME]...
 */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Workbench } from "../lib/testing/workbench.ts";
import { type Trial, type Workload, WORKLOADS } from "./bench/workloads.ts";
import { ROOT } from "./shell.ts";

const BINARY = resolve(Deno.env.get("DEPUTY_BIN") ?? join(ROOT, "dist", "deputy"));
const TIME = "/usr/bin/time";
const GROWTH = 10;

interface Cost {
  ms: number;
  cpuMs: number;
  mib: number;
}

async function measure(w: Workbench, { args, check }: Trial): Promise<Cost> {
  const command = new Deno.Command(TIME, {
    args: ["-f", "%U %S %M", "-o", w.path("../usage"), BINARY, ...args],
    cwd: w.work,
    env: w.env,
    clearEnv: true,
    stdin: "null",
  });
  const began = performance.now();
  const { code, stdout, stderr } = await command.output();
  const ms = performance.now() - began;
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  check(new TextDecoder().decode(stdout));
  const [user, system, kib] = w.read("../usage").split(" ").map(Number);
  return { ms, cpuMs: (user! + system!) * 1000, mib: kib! / 1024 };
}

async function medianCost({ prepare }: Workload, size: number, runs: number): Promise<Cost> {
  using w = new Workbench();
  const trial = await prepare(w, size);
  const costs: Cost[] = [];
  for (let run = 0; run < runs; run++) costs.push(await measure(w, trial));
  const median = (key: keyof Cost): number => costs.map((cost) => cost[key]).sort((a, b) => a - b)[runs >> 1]!;
  return { ms: median("ms"), cpuMs: median("cpuMs"), mib: median("mib") };
}

function amount(value: number, unit: string): string {
  return `${Math.round(value).toLocaleString("en-US")} ${unit}`;
}

function cellsOf({ ms, cpuMs, mib }: Cost): string[] {
  return [amount(ms, "ms"), amount(cpuMs, "ms"), amount(mib, "MiB")];
}

const HEADINGS = ["Workload", "Size", "Time", "CPU", "Peak memory", "Time growth"];
/** Fixed, so that each row can be printed as soon as it is measured. */
const WIDTHS = [21, 18, 9, 9, 11, 11];

function printRow(cells: string[]): void {
  console.log(`| ${WIDTHS.map((width, i) => (cells[i] ?? "").padEnd(width)).join(" | ")} |`);
}

function refuse(message: string): never {
  console.error(`bench: ${message}`);
  Deno.exit(2);
}

function readArguments(): { runs: number; names: string[] } {
  try {
    const options = { runs: { type: "string", default: "5" } } as const;
    const { values, positionals } = parseArgs({ args: Deno.args, options, allowPositionals: true });
    return { runs: Number(values.runs), names: positionals };
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const { runs, names } = readArguments();
if (!Number.isInteger(runs) || runs < 1) refuse("--runs takes a whole number from 1");
const unknown = names.find((part) => !WORKLOADS.some(({ name }) => name.includes(part)));
if (unknown) refuse(`no workload has "${unknown}" in its name: ${WORKLOADS.map(({ name }) => name).join("; ")}`);
if (!existsSync(BINARY)) refuse(`there is no ${BINARY}; build it with deno task compile:offline`);
if (!existsSync(TIME)) refuse(`GNU time must be at ${TIME}`);
// The workbench starts this binary too.
Deno.env.set("DEPUTY_BIN", BINARY);

printRow(HEADINGS);
printRow(WIDTHS.map((width) => "-".repeat(width)));
for (const workload of WORKLOADS.filter(({ name }) => !names.length || names.some((part) => name.includes(part)))) {
  const { name, unit, size } = workload;
  const usual = await medianCost(workload, size, runs);
  printRow([name, amount(size, unit), ...cellsOf(usual)]);
  const large = await medianCost(workload, size * GROWTH, runs);
  printRow(["", amount(size * GROWTH, unit), ...cellsOf(large), `${(large.ms / usual.ms).toFixed(1)}x`]);
}
