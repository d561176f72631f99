import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import type { Fields, KeyPath } from "../core/data.ts";
import type { Result } from "../core/runs/events.ts";
import type { Line } from "../core/runs/history.ts";
import type { Start } from "../core/runs/start.ts";
import { ENGINE } from "../core/version.ts";
import { LineDecoder } from "./decoder.ts";
import { Divergence } from "./difference.ts";
import { addToChecksum, damaged, FORMAT, parseLine, shapeProblem } from "./format.ts";
import { migrateLine, migrateStart } from "./migrations.ts";
import { findMisfit, LineChecker } from "./shapes.ts";

const FORMAT_1_TYPES = ["ask", "got", "input", "end"];

/** Reads a text file line by line. Lines are counted from 1, and come without their line breaks. */
export interface LineCursor {
  /** Undefined at the end. A later call sees what has been appended since. */
  next(): string | undefined;
  /** What follows the last line break. */
  rest(): string;
  /** A line that `next` has given before. */
  lineAt(number: number): string;
}

export interface JournalSource {
  path: string;
  open(): LineCursor;
  /** The last line that is not blank. */
  lastLine(): string;
}

/** A line, with its number and text in the file. The lines that format 1 is converted to have no text. */
export interface Entry {
  line: Line;
  number: number;
  text?: string;
  /** Present when the recording has several files. */
  path?: string;
}

/** A journal or a transcript, for code that only reads what happened. */
export type Recording = Pick<Journal, "path" | "start" | "engine" | "entries" | "blame">;

/** A stored run of any format and engine, in today's shapes. Opening one reads only its first and last lines. */
export class Journal {
  readonly path: string;
  readonly start: Start;
  /** 0 for format 1. */
  readonly engine: number;
  /** How it ended; absent if it has not. Its `result` may hold references, so only its plain fields are given. */
  readonly ending?: Pick<Result, "terminal_reason">;
  readonly headerText: string;
  private readonly header: Fields;
  private converted?: Promise<Entry[]>;
  private intact?: boolean;

  constructor(private readonly source: JournalSource) {
    const { path } = source;
    const cursor = source.open();
    this.path = path;
    this.headerText = cursor.next() ?? cursor.rest();
    this.header = checkedHeader(this.headerText, path);
    const { type: _, format, engine, ...start } = this.header;
    this.engine = format === 1 ? 0 : Number(engine);
    this.start = migrateStart(start, this.engine);
    this.refuseMisfit(findMisfit("start", this.start), 1);
    const last = parseLine(source.lastLine());
    if (last?.type === "end" && !shapeProblem(last)) this.ending = last.result as Result;
  }

  /** Whether this release's session would decide exactly as the one that wrote it did. */
  get isSameEngine(): boolean {
    return this.engine === ENGINE;
  }

  /**
   * The lines after the header. A last line that a kill tore is left out, and any other flaw throws `BadInput`. For a
   * journal that is still being written, `waitForMore` is awaited at the end, and reading goes on if it gives true.
   */
  async *entries(waitForMore?: () => Promise<boolean>): AsyncGenerator<Iterable<Entry>> {
    if (this.header.format === 1) return yield await (this.converted ??= this.convert());
    const cursor = this.source.open();
    const decoder = new LineDecoder(this.path, this.header, this.start, (number) => cursor.lineAt(number));
    const reading = { cursor, decoder, checker: new LineChecker(this.start), number: 0, hasEnded: false };
    do yield this.decodeAll(reading, !waitForMore); while (await waitForMore?.());
  }

  /** What to throw for an error that came of using line `number`. A file that is known to be intact is never blamed. */
  blame(error: unknown, number: number): unknown {
    if (error instanceof BadInput || error instanceof Divergence) return error;
    const cause = getErrorMessage(error);
    return this.isIntact()
      ? new Error(`${cause}, at ${this.path}:${number}; there is no sign that the file is damaged`)
      : damaged(this.path, number, `this line cannot be used (${cause})`);
  }

  /** An intact file holds what deputy wrote, so a value of the wrong type there came from a provider and is not damage. */
  private refuseMisfit(misfit: KeyPath | undefined, number: number, line?: Line): void {
    // The checksum does not cover the line that carries it.
    if (!misfit || (line?.type !== "end" && this.isIntact())) return;
    throw damaged(this.path, number, `its ${misfit.join(".")} is missing or of the wrong type`);
  }

  private *decodeAll(
    reading: { cursor: LineCursor; decoder: LineDecoder; checker: LineChecker; number: number; hasEnded: boolean },
    isComplete: boolean,
  ): Generator<Entry> {
    for (const text of readLines(reading.cursor, isComplete)) {
      const number = ++reading.number;
      if (number === 1) continue;
      if (reading.hasEnded) throw damaged(this.path, number, "lines follow its end");
      const line = migrateLine(reading.decoder.decode(text, number), this.engine);
      this.refuseMisfit(reading.checker.findMisfit(line), number, line);
      reading.hasEnded = line.type === "end";
      yield { line, number, text };
    }
  }

  private async convert(): Promise<Entry[]> {
    const checker = new LineChecker(this.start);
    let number = 0;
    for (const text of readLines(this.source.open(), true)) {
      const line = ++number > 1 && parseLine(text);
      if (line && !shapeProblem(line)) this.refuseMisfit(checker.findMisfit(migrateLine(line, this.engine)), number);
    }
    const { convert } = await import("./format1/converter.js");
    const lines = await convert(readLines(this.source.open(), true), this.path).catch((error: Error) => {
      if (error.name === "BadInput") throw new BadInput(error.message);
      throw error.name === "Divergence" ? new Divergence(error.message) : this.blame(error, 1);
    });
    // A fact gets the number of the recorded line that led to it.
    number = 1;
    return lines.map((line) => ({
      line: migrateLine(line, this.engine),
      number: FORMAT_1_TYPES.includes(line.type) ? ++number : number,
    }));
  }

  /** Whether its checksum holds. A killed run has none, and nor has format 1. */
  private isIntact(): boolean {
    if (this.intact !== undefined) return this.intact;
    let [before, sum, last] = [0, 0, ""];
    for (last of readLines(this.source.open(), true)) [before, sum] = [sum, addToChecksum(sum, last)];
    const end = parseLine(last);
    return this.intact = end?.type === "end" && end.checksum === before;
  }
}

/** A file's lines, less blank ones at its end. With `isComplete`, also a last one that lacks only its line break. */
function* readLines(cursor: LineCursor, isComplete: boolean): Generator<string> {
  let blanks = 0;
  for (let text; (text = cursor.next()) !== undefined;) {
    if (!/\S/.test(text)) blanks++;
    else {
      for (; blanks; blanks--) yield "";
      yield text;
    }
  }
  if (isComplete && parseLine(cursor.rest())) yield cursor.rest();
}

function checkedHeader(text: string, path: string): Fields {
  const header = parseLine(text);
  if (!header) throw damaged(path, 1, text.trim() ? "this line is not JSON" : "it has no header");
  if (header.type === "result") {
    throw new BadInput(
      `${path}:1: this is a run's result, not its journal; give its session_id or the file of --record`,
    );
  }
  if (header.type !== "header") throw damaged(path, 1, "the header must be the first line, and only that");
  if (header.format !== 1 && header.format !== FORMAT) {
    throw new BadInput(
      `${path}:1: the journal has format ${header.format}, and this release reads up to format ${FORMAT}; upgrade deputy`,
    );
  }
  const problem = shapeProblem(header) ??
    (header.format === 1 || Number.isInteger(header.engine) ? undefined : "its engine is not a whole number");
  if (problem) throw damaged(path, 1, problem);
  if (isNaN(new Date(Number(header.startedAt)).getTime())) throw damaged(path, 1, "its startedAt is not a time");
  return header;
}
