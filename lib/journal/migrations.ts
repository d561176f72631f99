/** The one place where what an earlier engine stored is brought to today's shapes. Each step takes data and gives data. */
import { type Fields, isFields } from "../core/data.ts";
import type { ShownFile } from "../review/core/diff/shown.ts";
import type { Start } from "../core/runs/start.ts";

/** How engine 0 named a rule in a denial's reason. */
const RULE_IN_REASON = /^(?:denied by the rule|the ask rule) (.+) \([^()]*\)(?: wants approval.*)?$/s;

export function migrateStart(stored: Fields, engine: number): Start {
  // Engine 0 kept its own wording in the header, and an empty system prompt for a root with no model.
  if (engine > 0) return withShownRanges(stored as unknown as Start);
  const { wording: _, ...start } = stored as unknown as Start & { wording: unknown };
  const earlier = Array.from(start.earlier, (agent) => ({ ...agent, system: agent?.system || undefined }));
  return { ...start, earlier };
}

/** How a review's job held the lines of a file until engine 5. */
interface ShownByLine {
  lines: [line: number, digest: string][];
  changed: number[];
}

function isShownByLine(file: unknown): boolean {
  return isFields(file) && Array.isArray(file.lines) && file.lines.every(Array.isArray) && Array.isArray(file.changed);
}

function withShownRanges(start: Start): Start {
  const { job } = start;
  if (job.kind !== "review" || !Array.isArray(job.shown) || !job.shown.every(isShownByLine)) return start;
  const shown = job.shown.map((file): ShownFile => {
    const { lines, changed, ...rest } = file as unknown as ShownByLine & Pick<ShownFile, "path">;
    return {
      ...rest,
      hunks: lines.map(([line, digests]) => ({ range: [line, line], digests })),
      changed: changed.map((line) => [line, line]),
    };
  });
  return { ...start, job: { ...job, shown } };
}

/** The rule behind a `permission_denied` event. The event itself stays as it was printed. */
export function ruleOfDenial({ rule, message }: Fields, engine: number): string | undefined {
  return engine > 0 ? rule as string | undefined : RULE_IN_REASON.exec(String(message))?.[1];
}
