import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { EXIT } from "../../core/runs/events.ts";
import { loggable } from "../../core/text/plain.ts";
import { dealtTo, type Shard, WHOLE } from "../../review/core/job.ts";
import { tryStat } from "../../host/files.ts";
import { junit, type TestCase } from "../../review/formats/junit.ts";
import { caseFromRecording, findCases, type GoldenCase } from "../golden/cases.ts";
import { checkCase } from "../golden/check.ts";
import { matchesFilter } from "../filter.ts";
import { findPropertyFiles } from "../golden/property_files.ts";
import type { Io } from "../io.ts";

interface Flags {
  update?: boolean;
  filter?: string;
  shard?: Shard;
  format: "text" | "junit";
  from?: string;
  seed?: number;
}

export async function test(io: Io, dir: string | undefined, flags: Flags): Promise<number> {
  const folder = resolve(io.cwd, dir ?? "golden");
  if (tryStat(folder)?.isFile) {
    throw new BadInput(`${dir ?? "golden"} is a file; give a folder, and choose within it by --filter`);
  }
  const cases = flags.from ? [caseFromRecording(flags.from, folder, io)] : findCases(folder, io.cwd);
  const files = flags.from ? [] : findPropertyFiles(folder, io.cwd);
  const checker = files.length ? await import("../golden/properties.ts") : undefined;
  const all = [...cases, ...checker?.readProperties(files, io) ?? []];
  const chosen = all.filter(({ name }) => matchesFilter(name, flags.filter));
  // A test run that tested nothing is no pass. A shard may be empty, since the others have the cases.
  if (!chosen.length) {
    const why = all.length ? ` that matches ${flags.filter}` : "; deputy init --tests makes one";
    throw new BadInput(`${dir ?? "golden"}: there is no golden case or property${why}`);
  }
  const own = dealtTo(flags.shard ?? WHOLE, chosen);

  const ownCases = own.filter((one) => "dir" in one);
  // First, so that a property which cannot be checked stops the command before a transcript is written.
  const checked = await checker?.checkProperties(own.filter((one) => "property" in one), flags.seed, io);

  const failures = new Map<GoldenCase, string | undefined>();
  const queue = ownCases.values();
  await Promise.all(Array.from({ length: Math.min(4, availableParallelism()) }, async () => {
    for (const one of queue) failures.set(one, await checkCase(one, !!(flags.update || flags.from), io));
  }));
  const results: TestCase[] = [
    ...ownCases.map((one) => ({ name: one.name, failure: failures.get(one) })),
    ...checked ?? [],
  ];
  const notes = [...new Set(results.flatMap(({ output }) => output?.split("\n") ?? []))].map((note) => `${note}\n`);
  const failed = results.filter(({ failure }) => failure !== undefined).length;
  const lines = results.map(({ name, failure }) =>
    failure === undefined ? `ok    ${name}\n` : `FAIL  ${name}\n${failure.replace(/^/gm, "      ")}\n`
  );
  io.out(
    flags.format === "junit"
      ? junit("deputy test", results)
      : loggable(`${[...lines, ...notes].join("")}${results.length - failed} passed, ${failed} failed\n`),
  );
  return failed ? EXIT.blocked : EXIT.success;
}
