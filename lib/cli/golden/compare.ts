import { createTwoFilesPatch } from "npm:diff@10.0.1";
import { mapStrings } from "../../core/data.ts";
import type { CaseFacts } from "./facts.ts";
import { knownToFormat1, parseFormat1 } from "./format1.ts";
import { FORMAT, readTranscriptFormat, render } from "./render.ts";
import { tidy } from "./steps.ts";

/** How the facts differ from an `expected.txt` of any format, if they do. */
export function differenceFrom(saved: string, facts: CaseFacts): string | undefined {
  const format = readTranscriptFormat(saved);
  if (format === String(FORMAT)) return diff(`${tidy(saved)}\n`, render(facts));
  if (format === "1") return diff(render(parseFormat1(saved)), render(knownToFormat1(facts)));
  return `expected.txt has transcript format ${format}, and this deputy reads formats up to ${FORMAT}; upgrade deputy`;
}

/** Puts a name, such as `$ROOT`, in place of each text that differs from one run to the next. */
export function withPlaceholders(facts: CaseFacts, texts: Record<string, string>): CaseFacts {
  const replace = (text: string): string =>
    Object.entries(texts).reduce((text, [name, value]) => text.replaceAll(value, name), text);
  return mapStrings(facts, replace);
}

function diff(expected: string, actual: string): string | undefined {
  if (expected === actual) return undefined;
  const patch = createTwoFilesPatch("expected", "actual", expected, actual, undefined, undefined, { context: 2 });
  return patch.replace(/^=+\n/, "").trimEnd();
}
