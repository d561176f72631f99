/**
 * Fails if a regular expression in `lib/` can take more than linear time, or if the checker cannot tell.
 * Arguments are files or folders to check in place of `lib/`.
 */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { check, type Parameters } from "npm:recheck@4.5.0";
import { findPatterns, type Pattern } from "./find_patterns.ts";

/** Each stage is limited by its steps and not by the clock, so a busy machine gives the same verdicts. */
const LIMITS: Parameters = {
  randomSeed: 0,
  seedingTimeout: null,
  incubationTimeout: null,
  attackTimeout: null,
  timeout: 60_000,
};

/**
 * Turns `{1,200}` into `{1,8}`. The checker unrolls a repeat, which takes it minutes, and a bound of up to 256 changes
 * a pattern's time only by a constant factor.
 */
function shortenRepeats(source: string): string {
  return source.replace(/\{([0-8]),(\d+)\}/g, (repeat, min, max) => max > 8 && max <= 256 ? `{${min},8}` : repeat);
}

/** What is wrong with a pattern, if anything. */
async function findFault({ source, flags }: Pattern): Promise<string | undefined> {
  const verdict = await check(shortenRepeats(source), flags, LIMITS);
  if (verdict.status === "safe") return undefined;
  if (verdict.status === "unknown") return `could not be checked: ${Object.values(verdict.error).join(": ")}`;
  return `takes ${verdict.complexity.summary} time on ${verdict.attack.pattern}`;
}

Deno.env.set("RECHECK_BACKEND", "native");
const files = (Deno.args.length ? Deno.args : ["lib"])
  .flatMap((path) =>
    Deno.statSync(path).isFile
      ? [path]
      : readdirSync(path, { recursive: true, encoding: "utf8" }).map((name) => join(path, name))
  )
  .filter((path) => path.endsWith(".ts") && !path.endsWith("_test.ts"))
  .sort();
const patterns = files.flatMap((file) =>
  findPatterns(file, Deno.readTextFileSync(file)).map((pattern) => ({ file, ...pattern }))
);
const faults: string[] = [];
const queue = patterns.entries();
await Promise.all(Array.from({ length: navigator.hardwareConcurrency }, async () => {
  for (const [i, pattern] of queue) {
    const fault = await findFault(pattern);
    if (fault) faults[i] = `${pattern.file}:${pattern.line}: /${pattern.source}/${pattern.flags} ${fault}`;
  }
}));
const lines = faults.filter(Boolean);
console.log(
  [...lines, `${patterns.length - lines.length} of ${patterns.length} patterns take linear time.`].join("\n"),
);
Deno.exit(lines.length ? 1 : 0);
