import type { Fields } from "../core/data.ts";
import { makeEventStamp } from "../core/runs/stamp.ts";
import type { Start } from "../core/runs/start.ts";
import { carriesMessage, damaged, isContainer, parseLine, REFERENCE, ROOT_ORIGIN, shapeProblem } from "./format.ts";

/** References nearly always lead to a recent line. Older ones are read again, so memory does not grow with the file. */
const MAX_CACHED_CHARS = 2 * 2 ** 20;
const MAX_SHORT_LINE_CHARS = 4096;

/** Turns the texts of format 2 back into lines: checks each, and follows its references. */
export class LineDecoder {
  /** The latest lines, with their references resolved. */
  private readonly latest = new LineCache();
  /** Lines that were read again, as stored. Long ones are kept apart, or a few would push out all the others. */
  private readonly reread = { short: new LineCache(), long: new LineCache() };
  private nextSerial = 0;
  /** The `session_id` of events since the last `/clear`. */
  private conversationId?: string;

  /** `header` is the first line as it was stored, and `textAt` reads an earlier line again. */
  constructor(
    private readonly path: string,
    private readonly header: Fields,
    private readonly start: Pick<Start, "sessionId" | "run">,
    private readonly textAt: (number: number) => string,
  ) {}

  decode(text: string, number: number): Fields {
    // A line ends with its number. Cutting that off the text is faster than copying the object without it.
    const ending = `,"n":${number}}`;
    const isPlain = text.length < MAX_SHORT_LINE_CHARS && text.endsWith(ending);
    const stored = this.parse(isPlain ? `${text.slice(0, -ending.length)}}` : text, number);
    if (stored.type === "header") throw damaged(this.path, number, "the header must be the first line, and only that");
    const problem = shapeProblem(stored);
    if (problem) throw damaged(this.path, number, problem);
    if (!isPlain && stored.n !== number) {
      throw damaged(this.path, number, `it was written as line ${stored.n}, so lines are missing or repeated`);
    }
    if (stored.type === "event" && isContainer(stored.event)) return this.eventLine(stored.event, stored.serial);
    if (isPlain) return stored;
    const { n: _, checksum: __, ...line } = stored;
    return line;
  }

  private eventLine(event: Fields, storedSerial: unknown): Fields {
    const serial = Number(storedSerial ?? this.nextSerial);
    this.nextSerial = serial + 1;
    if (carriesMessage(event) && event.agent_id === undefined) Object.assign(event, ROOT_ORIGIN);
    Object.assign(event, makeEventStamp(this.start, serial), {
      session_id: this.conversationId ?? this.start.sessionId,
    });
    if (event.type === "conversation_reset") this.conversationId = String(event.new_conversation_id);
    return { type: "event", event };
  }

  private parse(text: string, number: number): Fields {
    const line = parseLine(text);
    if (!line) throw damaged(this.path, number, "this line is not JSON");
    if (typeof line.n === "number" && line.n !== number) return line;
    // First, since a reference may lead to an earlier place in its own line.
    this.latest.set(number, line, text.length);
    if (text.includes(REFERENCE)) this.resolveIn(line, number);
    return line;
  }

  private resolveIn(parent: Fields, number: number): void {
    // `for…in` is slow on an array.
    if (Array.isArray(parent)) {
      for (let i = 0; i < parent.length; i++) parent[i] = this.resolved(parent[i], number);
      return;
    }
    for (const key in parent) {
      const value = parent[key];
      const resolved = this.resolved(value, number);
      if (resolved !== value) parent[key] = resolved;
    }
  }

  private resolved(value: unknown, number: number): unknown {
    if (!isContainer(value)) return value;
    const reference = value[REFERENCE];
    if (reference === null) return value.value;
    if (reference !== undefined) return this.follow(reference, number);
    this.resolveIn(value, number);
    return value;
  }

  private follow(reference: unknown, from: number): unknown {
    const path = Array.isArray(reference) ? reference : [];
    const number = path[0];
    const isEarlier = Number.isInteger(number) && number >= 1 && number <= from;
    const resolvedLine = number === 1 ? this.header : this.latest.get(number);
    let found: unknown = isEarlier ? resolvedLine ?? this.storedLine(number) : undefined;
    for (let i = 1; i < path.length; i++) {
      found = isContainer(found) ? found[path[i]] : undefined;
    }
    if (found === undefined) {
      throw damaged(this.path, from, `it refers to ${JSON.stringify(reference)}, which is not there`);
    }
    // Only the part that is wanted: the rest of an old line may lead to older ones, and those to the whole file.
    return resolvedLine ? found : this.resolved(copyJson(found), number);
  }

  private storedLine(number: number): Fields | undefined {
    const { short, long } = this.reread;
    const known = short.get(number) ?? long.get(number);
    if (known) return known;
    const text = this.textAt(number);
    const line = parseLine(text);
    if (line) (text.length < MAX_SHORT_LINE_CHARS ? short : long).set(number, line, text.length);
    return line;
  }
}

/** A deep copy of a JSON value that shares its strings, which `structuredClone` would not. */
function copyJson(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyJson);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copyJson(inner)]));
}

/** Keeps the lines that were set last, between one and two times `MAX_CACHED_CHARS` of them. */
class LineCache {
  private recent = new Map<number, Fields>();
  private older = new Map<number, Fields>();
  private recentChars = 0;

  get(number: number): Fields | undefined {
    return this.recent.get(number) ?? this.older.get(number);
  }

  set(number: number, line: Fields, chars: number): void {
    if (this.recentChars > MAX_CACHED_CHARS) [this.older, this.recent, this.recentChars] = [this.recent, new Map(), 0];
    this.recent.set(number, line);
    this.recentChars += chars;
  }
}
