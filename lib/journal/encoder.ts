import process from "node:process";
import { RecentMap } from "../core/recent_map.ts";
import type { Fields } from "../core/data.ts";
import type { Line } from "../core/runs/history.ts";
import { parseEventSerial } from "../core/runs/stamp.ts";
import type { Start } from "../core/runs/start.ts";
import { addToChecksum, carriesMessage, isContainer, REFERENCE, ROOT_ORIGIN } from "./format.ts";

/** Below this a reference saves nothing. What a model or a tool said is referred to at any length. */
const MIN_SHARED_CHARS = 64;
const CONTENT_KEYS: readonly Place["key"][] = ["text", "content"];
/** About what JSON needs for an entry, besides its key and its text. */
const CHARS_PER_ENTRY = 6;
/** A longer text is remembered by its digest, so that the encoder does not hold all that a run has read. */
const MAX_KEY_CHARS = 512;
/** Until this many characters are held, longer texts are their own keys too. Most runs then never hash. */
const FREE_CHARS = 1_000_000;
/** V8 hashes a longer string by its length alone, which would put equally long outputs into one bucket of a `Map`. */
const MAX_HASHED_CHARS = 16_000;
/** A text that is met again after more others than this may be written again. */
const REMEMBERED_TEXTS = 16_000;

/** Where a value stands: `key` is a line's number when there is no `parent`. */
interface Place {
  parent?: Place;
  key: string | number;
}

/** Writes lines, each text and each object once. Later lines refer to the place where it first stood. */
export class LineEncoder {
  private readonly objects = new WeakMap<object, Place>();
  private readonly texts = new RecentMap<string, Place>(REMEMBERED_TEXTS);
  /** A tool's output comes again at once, as its result. This saves hashing it twice. */
  private lastLong?: { text: string; place: Place };
  private heldChars = 0;
  /** Grows by the size of each value that is met. */
  private chars = 0;
  private count = 0;
  private checksum = 0;
  /** An event's serial number is stored only when it is not this one. */
  private nextSerial?: number;

  /** `start` is what the header holds. Its prompt, diff and earlier messages can be referred to. */
  constructor(start: Pick<Start, "job" | "earlier">) {
    this.share({ job: start.job, earlier: start.earlier }, 1);
  }

  /** Takes account of a line that is in the file already, the header included. */
  skip(text: string): void {
    this.count++;
    this.checksum = addToChecksum(this.checksum, text);
  }

  /** Lets later lines refer to the contents of the line that was skipped last. */
  remember(line: Line): void {
    this.share(line, this.count);
  }

  /** The next line of the file, with its line break. */
  encode(line: Line): string {
    const n = this.count + 1;
    const text = JSON.stringify(this.share(this.storedForm(line, n), n));
    this.skip(text);
    return `${text}\n`;
  }

  private storedForm(line: Line, n: number): Fields {
    if (line.type === "end") return { ...line, n, checksum: this.checksum };
    if (line.type !== "event") return { ...line, n };
    // Both ids follow from the header and the event's serial number.
    const { session_id: _, uuid, ...event } = line.event;
    const [serial, expected] = [parseEventSerial(uuid), this.nextSerial];
    this.nextSerial = serial + 1;
    return { type: "event", event: withoutRootOrigin(event), serial: serial === expected ? undefined : serial, n };
  }

  /** `value`, or a copy in which all that was written before is a reference. Most values need no copy. */
  private share(value: unknown, key: Place["key"], parent?: Place): unknown {
    if (typeof value === "string") return this.shareText(value, key, parent);
    if (!isContainer(value)) return value;
    const first = this.objects.get(value);
    if (first) return referenceTo(first);
    if (Object.hasOwn(value, REFERENCE)) return { [REFERENCE]: null, value };
    const place = { parent, key };
    const charsBefore = this.chars;
    const isList = Array.isArray(value);
    let stored = value;
    for (const name in value) {
      this.chars += name.length + CHARS_PER_ENTRY;
      const given = value[name];
      const inner = this.share(given, isList ? Number(name) : name, place);
      if (inner === given) continue;
      if (stored === value) stored = isList ? Object.assign([], value) : { ...value };
      stored[name] = inner;
    }
    if (parent && this.chars - charsBefore >= MIN_SHARED_CHARS) this.objects.set(value, place);
    return stored;
  }

  private shareText(text: string, key: Place["key"], parent?: Place): unknown {
    this.chars += text.length;
    const isShared = text.length >= MIN_SHARED_CHARS || (text !== "" && CONTENT_KEYS.includes(key));
    if (!isShared) return text;
    if (text === this.lastLong?.text) return referenceTo(this.lastLong.place);
    const textKey = this.makeKey(JSON.stringify(text));
    const first = this.texts.get(textKey);
    const place = first ?? { parent, key };
    this.texts.set(textKey, place);
    if (text.length > MAX_KEY_CHARS) this.lastLong = { text, place };
    return first ? referenceTo(first) : text;
  }

  /** The JSON is hashed and not the text, since UTF-8 would make all lone surrogates alike. */
  private makeKey(json: string): string {
    if (json.length <= MAX_KEY_CHARS) return json;
    const mayHold = json.length <= MAX_HASHED_CHARS;
    if (mayHold && (this.texts.get(json) || (this.heldChars += json.length) <= FREE_CHARS)) return json;
    // Importing this module would add to every start.
    return process.getBuiltinModule("node:crypto").createHash("sha256").update(json).digest("base64");
  }
}

/** The keys go only if they stand last, since that is where a reader puts them back. */
function withoutRootOrigin(event: Fields): Fields {
  if (!carriesMessage(event)) return event;
  const { parent_tool_use_id, agent_id, ...rest } = event;
  const isRoot = parent_tool_use_id === ROOT_ORIGIN.parent_tool_use_id && agent_id === ROOT_ORIGIN.agent_id;
  return isRoot && Object.keys(event).slice(-2).join() === Object.keys(ROOT_ORIGIN).join() ? rest : event;
}

function referenceTo(place: Place): Fields {
  const path: Place["key"][] = [];
  for (let step: Place | undefined = place; step; step = step.parent) path.unshift(step.key);
  return { [REFERENCE]: path };
}
