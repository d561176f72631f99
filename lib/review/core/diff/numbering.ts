import { type Hunk, isOnNewSide, printLine, splitAtHunks } from "./hunk.ts";

/** Puts each line's number in the new file before it. A removed line has none, unless the whole file was deleted. */
export function numbered(diff: string): string {
  return splitAtHunks(diff).map((piece) => typeof piece === "string" ? piece : numberHunk(piece)).join("\n");
}

function numberHunk({ header, lines }: Hunk): string {
  const isDeleted = lines[0]?.newLine === 1 && !lines.some(isOnNewSide);
  const numbers = lines.map((line) => isDeleted ? `${line.oldLine}` : isOnNewSide(line) ? `${line.newLine}` : "");
  const width = numbers.findLast((number, i) => number && lines[i]?.kind !== "remark")?.length ??
    `${lines[0]?.newLine}`.length;
  const rows = lines.map((line, i) =>
    line.kind === "remark" ? printLine(line) : `${numbers[i]?.padStart(width)} ${printLine(line)}`
  );
  return [header, ...rows].join("\n");
}
