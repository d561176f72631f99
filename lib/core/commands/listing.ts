import { say } from "../text/wording.ts";
import type { Skill } from "./command.ts";

/** About 4,000 tokens of every request. */
const MAX_DESCRIBED_CHARS = 16_000;
/** What the bare names may take, once descriptions no longer fit. */
const MAX_NAMES_CHARS = 8000;

/** The part of a system prompt that lists what `Skill` can run. Its size is bounded however many there are. */
export function skillListing(skills: readonly Skill[]): string {
  const offered = skills.filter(({ invocable }) => invocable);
  const rows = offered.map(({ names, description }) =>
    `- ${names[0]}: ${description.replaceAll("\n", "\n  ")}`.trimEnd()
  );
  const described = leadingWithin(rows, MAX_DESCRIBED_CHARS);
  const named = leadingWithin(offered.slice(described.length).map(({ names }) => `- ${names[0]}`), MAX_NAMES_CHARS);
  const count = offered.length - described.length - named.length;
  const list = [...described, ...named, ...count ? [say("skillsUnlisted", { count })] : []].join("\n");
  return list && say("skills", { list });
}

/** As many of the first rows as fit in `maxChars`, with a line break after each. */
function leadingWithin(rows: string[], maxChars: number): string[] {
  let chars = 0;
  for (const [i, row] of rows.entries()) {
    chars += row.length + 1;
    if (chars > maxChars) return rows.slice(0, i);
  }
  return rows;
}
