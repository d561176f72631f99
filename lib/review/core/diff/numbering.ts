import { HUNK_HEADER } from "./diff.ts";

/** Puts each line's number in the new file before it. A removed line has none, unless the whole file was deleted. */
export function numbered(diff: string): string {
  let next = 0;
  let width = 0;
  let isDeleted = false;
  // How many lines of each side the current hunk has yet to show.
  let oldLeft = 0;
  let newLeft = 0;
  return diff.split("\n").map((line) => {
    if (line.startsWith("\\")) return line;
    if (oldLeft > 0 || newLeft > 0) {
      if (!line.startsWith("+")) oldLeft--;
      if (!line.startsWith("-")) newLeft--;
      const number = line.startsWith("-") && !isDeleted ? "" : String(next++);
      return `${number.padStart(width)} ${line}`;
    }
    const header = HUNK_HEADER.exec(line);
    if (header) {
      const [, oldStart, oldCount = "1", newStart, newCount = "1"] = header;
      oldLeft = Number(oldCount);
      newLeft = Number(newCount);
      isDeleted = Number(newStart) === 0;
      next = Number(isDeleted ? oldStart : newStart);
      width = String(next + (isDeleted ? oldLeft : newLeft) - 1).length;
    }
    return line;
  }).join("\n");
}
