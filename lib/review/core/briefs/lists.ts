import { tell } from "./wording.ts";

export function onOneLine(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}

/** The first rows that fit, and how many do not. The rest are never made, as every part lists all files of a change. */
export function listWithin<Item>(limit: number, items: readonly Item[], rowOf: (item: Item) => string): string {
  const rows: string[] = [];
  let room = limit;
  for (const item of items) {
    const row = rowOf(item);
    room -= row.length + 1;
    if (room < 0) return [...rows, tell("more", { count: items.length - rows.length })].join("\n");
    rows.push(row);
  }
  return rows.join("\n");
}
