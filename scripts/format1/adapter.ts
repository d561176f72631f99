/**
 * The entry point of the format 1 converter: it replays a journal in the released session, and writes down what
 * happens. `released/` is that release's lib/, as `generate.ts` exports and patches it.
 */
import { renderReview } from "released/cli/formats/review.ts";
import { FORMATS } from "released/cli/formats/sheet.ts";
import type { Result } from "released/core/events.ts";
import type { Start } from "released/core/start.ts";
import { checkPairs, damaged, decode, decodeLine, type Line as OldLine } from "released/journal/format.ts";
import { SerialGate } from "released/journal/gate.ts";
import { Replayer } from "released/journal/replay.ts";
import { Session } from "released/session/session.ts";
import type { End, Line } from "../../lib/core/history.ts";
import { Observer } from "./observer.ts";

const SESSION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** See lib/journal/format1/converter.d.ts. */
export async function convert(texts: Iterable<string>, path: string): Promise<Line[]> {
  let conversion: Conversion | undefined;
  // A missing line first shows as a divergence, so a failure waits until the whole file is known to be undamaged.
  let failure: { error: unknown } | undefined;
  const defer = (error: unknown): void => void (failure = { error });
  const outline: { type: string; key?: string }[] = [];

  for (const text of texts) {
    if (!conversion) {
      const { type: _type, format: _format, ...start } = decode(text, path, 1);
      conversion = new Conversion(start as Start, path);
      await conversion.begin().catch(defer);
      continue;
    }
    const line = decodeLine(text, path, outline.length + 2);
    outline.push({ type: line.type, key: "key" in line ? line.key : undefined });
    if (!failure) await conversion.take(line).catch(defer);
  }

  if (!conversion) throw damaged(path, 1, "it has no header");
  const end = outline.findIndex(({ type }) => type === "end");
  if (end >= 0 && end < outline.length - 1) throw damaged(path, end + 3, "lines follow its end");
  checkPairs(outline, path);
  if (!SESSION_ID.test(conversion.start.sessionId)) throw damaged(path, 1, "its session id is not a UUID");
  if (failure) throw failure.error;
  return conversion.finish();
}

class Conversion {
  private readonly lines: Line[] = [];
  /** The asks since the last delivery. They are held back so that they follow all of its facts. */
  private asks: Line[] = [];
  private readonly observer: Observer;
  private readonly gate: SerialGate;
  private readonly replayer: Replayer;

  constructor(readonly start: Start, private readonly path: string) {
    const observer = this.observer = new Observer((fact) => this.lines.push(fact));
    const session = new Session(start, {
      observer,
      event: (event) => this.lines.push({ type: "event", event }),
      notice: (notice) => this.lines.push({ type: "notice", notice }),
    });
    this.gate = new SerialGate((gate) => session.play(gate));
    const typeOf = (id: string): string | undefined => session.agents().find((agent) => agent.id === id)?.type;
    this.replayer = new Replayer(this.gate, { path, typeOf });
  }

  async begin(): Promise<void> {
    await this.feed([]);
    this.observer.catchUp();
  }

  async take(line: OldLine): Promise<void> {
    if (line.type === "ask") {
      // The session's own request equals the recorded one, and shares its strings with the other lines.
      const request = this.gate.fresh.get(line.key)?.stored;
      await this.feed([line]);
      this.observer.asked(line.key, request);
      this.asks.push({ type: "ask", key: line.key, request });
      return;
    }
    this.releaseAsks();
    if (line.type === "end") {
      await this.feed([line]);
      this.lines.push(this.endOf(line.result));
      return;
    }
    this.lines.push(line);
    await this.feed([line]);
    this.observer.catchUp();
  }

  finish(): Line[] {
    this.releaseAsks();
    return this.lines;
  }

  private releaseAsks(): void {
    for (const ask of this.asks) this.lines.push(ask);
    this.asks = [];
  }

  /** The replayer reports whatever the session throws as damage, so the observer's own fault takes precedence. */
  private feed(lines: OldLine[]): Promise<void> {
    return this.replayer.feed(lines).finally(() => this.observer.throwIfFaulty());
  }

  private endOf(result: Result): End {
    const { format } = this.start.options;
    if (!result.review || format === "json" || format === "stream-json") return { type: "end", result };
    if (!FORMATS.includes(format)) throw damaged(this.path, 1, "its output format is not that of a review");
    return { type: "end", result, output: renderReview(result, format) };
  }
}
