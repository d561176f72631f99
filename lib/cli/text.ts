import { within } from "../core/permissions/paths.ts";
import type { AgentProgress } from "../core/runs/events.ts";
import { loggable, oneLine } from "../core/text/plain.ts";
import type { Io } from "./io.ts";

/** A warning on stderr, as one line that is safe in a log. */
export function warn(io: Io, text: string): void {
  io.err(`deputy: warning: ${loggable(oneLine(text))}\n`);
}

/** An error on stderr, safe in a log. */
export function printError(io: Io, text: string): void {
  io.err(`deputy: error: ${loggable(text)}\n`);
}

/** Left-aligned columns. The last is not padded. */
export function table(rows: readonly string[][]): string {
  const widths = rows.reduce<number[]>(
    (widest, row) => row.map((cell, i) => Math.max(cell.length, widest[i] ?? 0)),
    [],
  );
  return rows.map((row) => `${row.map((cell, i) => cell.padEnd(widths[i]!)).join("  ").trimEnd()}\n`).join("");
}

/** A path as someone in `io.cwd` would type it. */
export function shortPath(path: string, { cwd }: Io): string {
  return (path.startsWith("/") && within(cwd, path)) || path;
}

/** An agent's type. One that a workflow started is known by its phase and label. */
export function nameAgent({ type, label = type, phase }: Pick<AgentProgress, "type" | "label" | "phase">): string {
  return phase ? `${phase}: ${label}` : label;
}
