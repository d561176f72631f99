import { resolve } from "node:path";
import { emptyFile } from "../host/files.ts";
import type { Io } from "./io.ts";
import { keepProgress, openProgressIn, progressToHandOn, readPrevious } from "./previous.ts";
import { FORMATS } from "../review/formats/ci_report.ts";

const WITH_OUTPUTS = ["review", "merge", "lint", "eval"];

/**
 * Empties the `--out` files of a command line that has failed, perhaps before it could be parsed, so that no older
 * result is taken for this one. A file that the line also names for something else is kept, unless that is an earlier
 * result.
 */
export async function emptyStaleOutputs([command, ...args]: readonly string[], io: Io): Promise<void> {
  if (!WITH_OUTPUTS.includes(command ?? "")) return;
  const words = args.flatMap((arg) => /^(--[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg);
  const isInput = (i: number): boolean =>
    words[i - 1] === "--baseline" || (command !== "merge" && !["--out", "--previous"].includes(words[i - 1] ?? ""));
  const inputs = words.filter((_, i) => isInput(i)).map((word) => resolve(io.cwd, word));
  const previous = words.findLast((_, i) => words[i - 1] === "--previous");
  const progress = previous
    ? await progressToHandOn(readPrevious(previous, io), words.includes("--diff"), io)
    : undefined;
  for (const value of words.filter((_, i) => words[i - 1] === "--out")) {
    const format = [...FORMATS, "html" as const].find((known) => value.startsWith(`${known}=`));
    const path = format && resolve(io.cwd, value.slice(format.length + 1));
    try {
      if (!format || !path || inputs.includes(path)) continue;
      const kept = command === "merge" ? await openProgressIn({ format, path }, io) : progress;
      emptyFile(path);
      if (format !== "html") keepProgress([{ format, path }], kept);
    } catch {
      // The command has already said why it failed, and the other files are still to be emptied.
    }
  }
}
