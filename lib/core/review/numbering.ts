const RANGE = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Puts each line's number in the new file before it. A removed line has none, unless the whole file was deleted. */
export function numbered(diff: string): string {
  let [next, oldLeft, newLeft, width, isDeleted] = [0, 0, 0, 0, false];
  return diff.split("\n").map((line) => {
    if (line.startsWith("\\")) return line;
    if (oldLeft > 0 || newLeft > 0) {
      if (!line.startsWith("+")) oldLeft--;
      if (!line.startsWith("-")) newLeft--;
      const number = line.startsWith("-") && !isDeleted ? "" : String(next++);
      return `${number.padStart(width)} ${line}`;
    }
    const range = RANGE.exec(line);
    if (range) {
      [oldLeft, newLeft, isDeleted] = [Number(range[2] ?? 1), Number(range[4] ?? 1), Number(range[3]) === 0];
      next = Number(range[isDeleted ? 1 : 3]);
      width = String(next + (isDeleted ? oldLeft : newLeft) - 1).length;
    }
    return line;
  }).join("\n");
}
