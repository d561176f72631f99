import { type Fields, isFields } from "../core/data.ts";
import type { Line } from "../core/runs/history.ts";
import { stampOf } from "../core/runs/stamp.ts";
import type { Start } from "../core/runs/start.ts";
import { damaged, parseLine, REFERENCE, shapeProblem } from "./format.ts";

/** References nearly always lead to a recent line. Older ones are read again, so memory does not grow with the file. */
const MAX_CACHED_CHARS = 2 * 2 ** 20;

/** Turns the texts of format 2 back into lines: checks each, and follows its references. */
export class LineDecoder {
  private recent = new Map<number, Fields>();
  private older = new Map<number, Fields>();
  private recentChars = 0;

  /** `header` is the first line as it was stored, and `textAt` reads an earlier line again. */
  constructor(
    private readonly path: string,
    private readonly header: Fields,
    private readonly textAt: (number: number) => string,
  ) {}

  decode(text: string, number: number): Line {
    const { n, serial, checksum: _, ...line } = this.parse(text, number);
    if (line.type === "header") throw damaged(this.path, number, "the header must be the first line, and only that");
    const problem = shapeProblem(line);
    if (problem) throw damaged(this.path, number, problem);
    if (n !== number) throw damaged(this.path, number, `it was written as line ${n}, so lines are missing or repeated`);
    if (line.type !== "event") return line as unknown as Line;
    const stamp = stampOf(this.header as Pick<Start, "sessionId" | "run">, Number(serial));
    return { type: "event", event: { ...line.event as Fields, ...stamp } } as Line;
  }

  private parse(text: string, number: number): Fields {
    const line = parseLine(text);
    if (!line) throw damaged(this.path, number, "this line is not JSON");
    if (typeof line.n === "number" && line.n !== number) return line;
    // First, since a reference may lead to an earlier place in its own line.
    this.cache(number, line, text.length);
    if (text.includes(`"${REFERENCE}"`)) this.resolveIn(line, number);
    return line;
  }

  private resolveIn(parent: Fields, number: number): void {
    for (const key in parent) {
      const value = parent[key] as Fields | null;
      if (typeof value !== "object" || value === null) continue;
      if (!Object.hasOwn(value, REFERENCE)) this.resolveIn(value, number);
      else parent[key] = value[REFERENCE] === null ? value.value : this.follow(value[REFERENCE], number);
    }
  }

  private follow(reference: unknown, from: number): unknown {
    const [number, ...keys] = Array.isArray(reference) ? reference : [];
    const isEarlier = Number.isInteger(number) && number >= 1 && number <= from;
    const found: unknown = keys.reduce(
      (inner, key) => isFields(inner) || Array.isArray(inner) ? (inner as Fields)[key] : undefined,
      isEarlier ? this.lineAt(number) : undefined,
    );
    if (found === undefined) {
      throw damaged(this.path, from, `it refers to ${JSON.stringify(reference)}, which is not there`);
    }
    return found;
  }

  private lineAt(number: number): Fields {
    if (number === 1) return this.header;
    return this.recent.get(number) ?? this.older.get(number) ?? this.parse(this.textAt(number), number);
  }

  private cache(number: number, line: Fields, chars: number): void {
    if (this.recentChars > MAX_CACHED_CHARS) [this.older, this.recent, this.recentChars] = [this.recent, new Map(), 0];
    this.recent.set(number, line);
    this.recentChars += chars;
  }
}
