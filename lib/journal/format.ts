import { BadInput } from "../core/bad_input.ts";
import { type Fields, isFields, lookUp } from "../core/data.ts";
import type { Input, Outcome } from "../core/effects.ts";
import type { Result } from "../core/events.ts";
import type { Start } from "../core/start.ts";

export const FORMAT = 1;

/** A line of a journal after its header. */
export type Line =
  | { type: "ask"; key: string; request: Fields }
  | { type: "got"; key: string; at: number; outcome: Outcome }
  | { type: "input"; at: number; input: Input }
  | { type: "end"; result: Result };

export interface Journal {
  path: string;
  start: Start;
  /** The one at index `i` is line `i + 2` of the file. */
  lines: Line[];
}

const SHAPES: Record<string, Record<string, string>> = {
  header: {
    sessionId: "string",
    run: "number",
    startedAt: "number",
    root: "string",
    cwd: "string",
    folder: "string",
    job: "object",
    options: "object",
    sources: "object",
    config: "object",
    wording: "object",
    earlier: "object",
  },
  ask: { key: "string", request: "object" },
  got: { key: "string", at: "number", outcome: "object" },
  input: { at: "number", input: "object" },
  end: { result: "object" },
};

export function encodeHeader(start: Start): string {
  return `${JSON.stringify({ type: "header", format: FORMAT, ...start })}\n`;
}

export function encodeLine(line: Line): string {
  return `${JSON.stringify(line)}\n`;
}

export function damaged(path: string, line: number, cause: string): BadInput {
  return new BadInput(`${path}:${line}: the journal is damaged: ${cause}`);
}

function decode(text: string, path: string, number: number): Fields {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw damaged(path, number, "this line is not JSON");
  }
  const shape = isFields(value) ? lookUp(SHAPES, String(value.type)) : undefined;
  if (!isFields(value) || !shape) throw damaged(path, number, "this is not a line of a deputy journal");
  if ((value.type === "header") !== (number === 1)) {
    throw damaged(path, number, "the header must be the first line, and only that");
  }
  if (number === 1 && value.format !== FORMAT) {
    throw new BadInput(
      `${path}:1: the journal has format ${value.format}, and this release reads format ${FORMAT}; upgrade deputy`,
    );
  }
  const wrong = Object.keys(shape).find((key) => typeof value[key] !== shape[key] || value[key] === null);
  if (wrong) throw damaged(path, number, `its ${wrong} is missing or of the wrong type`);
  return value;
}

export function decodeLine(text: string, path: string, number: number): Line {
  return decode(text, path, number) as Line;
}

/** Reads a journal. A last line that a crash tore is left out; any other flaw is `BadInput` with its line. */
export function parseJournal(text: string, path: string): Journal {
  const texts = text.split("\n");
  const last = texts.pop()!;
  if (isWhole(last)) texts.push(last);
  while (texts.length && !texts.at(-1)!.trim()) texts.pop();
  if (!texts.length) throw damaged(path, 1, "it has no header");
  const { type: _, format: __, ...start } = decode(texts[0]!, path, 1);
  const lines = texts.slice(1).map((line, i) => decodeLine(line, path, i + 2));
  const end = lines.findIndex((line) => line.type === "end");
  if (end >= 0 && end < lines.length - 1) throw damaged(path, end + 3, "lines follow its end");
  checkPairs(lines, path);
  return { path, start: start as unknown as Start, lines };
}

/** A line that is missing or doubled is damage, and must not be taken for a divergence. */
function checkPairs(lines: readonly Line[], path: string): void {
  const open = new Map<string, number>();
  for (const [i, line] of lines.entries()) {
    if (line.type === "ask" && open.has(line.key)) throw damaged(path, i + 2, `${line.key} is asked twice`);
    if (line.type === "ask") open.set(line.key, i + 2);
    if (line.type === "got" && !open.delete(line.key)) {
      throw damaged(path, i + 2, `nothing was asked under the key ${line.key}`);
    }
    if (line.type === "end") {
      for (const [key, number] of open) throw damaged(path, number, `${key} never got its outcome`);
    }
  }
}

/** Whether the text after the last line break is a whole line that only lacks its own. */
export function isWhole(tail: string): boolean {
  try {
    return isFields(JSON.parse(tail));
  } catch {
    return false;
  }
}

export function resultOf({ lines }: Journal): Result | undefined {
  const last = lines.at(-1);
  return last?.type === "end" ? last.result : undefined;
}
