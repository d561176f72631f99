/**
 * The reference's limits and variables, from tags in doc comments anywhere in `lib/`:
 *
 *   `@limit Topic: A sentence with {value}.`  on a constant, whose name gives the unit, as `_MS` does
 *   `@variable A list item.`                  on the code that reads the variable
 */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { getOrInsert } from "../../lib/core/data.ts";
import { ROOT } from "../shell.ts";
import { parseSource, readNumber, readTags, type Tag } from "./comments.ts";

/** By the end of a constant's name: its units, from the largest. */
const UNITS: Record<string, Record<string, number>> = {
  MS: { hours: 3_600_000, minutes: 60_000, seconds: 1000, ms: 1 },
  SECONDS: { minutes: 60, seconds: 1 },
  BYTES: { MiB: 2 ** 20, bytes: 1 },
  MIB: { MiB: 1 },
  CHARS: { characters: 1 },
};

export function findTags(tag: string): Tag[] {
  const paths = readdirSync(join(ROOT, "lib"), { recursive: true, encoding: "utf8" });
  return paths.filter((path) => path.endsWith(".ts")).sort().flatMap((path) => {
    const text = Deno.readTextFileSync(join(ROOT, "lib", path));
    return text.includes(`@${tag} `) ? readTags(parseSource(`lib/${path}`, text), tag) : [];
  });
}

function formatAmount({ name, value }: { name: string; value: number }): string {
  const units = Object.entries(UNITS[name.slice(name.lastIndexOf("_") + 1)] ?? {});
  const [unit, size] = units.find(([, size]) => value % size === 0) ?? ["", 1];
  return `${(value / size).toLocaleString("en-US")} ${value === size ? unit.replace(/(?<=\w\w)s$/, "") : unit}`.trim();
}

export function formatLimits(tags: readonly Tag[]): string {
  const topics = new Map<string, string[]>();
  for (const { text, node } of tags) {
    const [, topic, sentence] = /^(\w+): (.*)$/.exec(text) ?? [];
    if (!topic || !sentence?.includes("{value}")) {
      throw new Error(`${node.getSourceFile().fileName}: "@limit ${text}" needs a topic and {value}`);
    }
    getOrInsert(topics, topic, () => []).push(sentence.replace("{value}", formatAmount(readNumber(node))));
  }
  return [...topics].map(([topic, sentences]) => `- **${topic}.** ${sentences.join(" ")}`).sort().join("\n");
}
