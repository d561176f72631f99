import { Journal } from "../../journal/journal.ts";

/** A journal that is a string. */
export function journalOf(text: string): Journal {
  const lines = text.split("\n");
  const rest = lines.pop()!;
  return new Journal({
    path: "simulation",
    lastLine: () => rest || lines.at(-1)!,
    open() {
      let count = 0;
      return { next: () => lines[count++], rest: () => rest, lineAt: (number) => lines[number - 1]! };
    },
  });
}
