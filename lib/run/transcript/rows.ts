/** Reads and checks the rows of one file of a Claude Code transcript. */
import { BadInput } from "../../core/bad_input.ts";
import {
  asFields,
  asString,
  type Fields,
  isFields,
  isTooDeep,
  MAX_MESSAGE_NESTING,
  TOO_DEEP,
} from "../../core/data.ts";
import { type Block, isImage, isText, type Message, text, toolResult } from "../../core/models/messages.ts";
import { LineReader } from "../../host/state/line_reader.ts";
import { parseLine } from "../../journal/format.ts";

export interface Row {
  path: string;
  number: number;
  /** Milliseconds since 1970. A row without a time has that of the row before it, or 0. */
  time: number;
  fields: Fields;
  /** Only rows of type `user` and `assistant` have one. */
  message?: Message;
}

export function damagedTranscript(place: string, cause: string): BadInput {
  return new BadInput(`${place}: the transcript is damaged: ${cause}`);
}

/** A torn last line is left out, and any other flaw throws `BadInput`. */
export function* readRows(path: string): Generator<Row, undefined> {
  const reader = new LineReader(path);
  let [time, torn] = [0, 0];
  for (let number = 1, isLast = false; !isLast; number++) {
    const whole = reader.next();
    isLast = whole === undefined;
    const line = whole ?? reader.rest();
    if (!/\S/.test(line)) continue;
    if (torn) throw damagedTranscript(`${path}:${torn}`, "this line is not a JSON object");
    const fields = parseLine(line);
    if (!fields) {
      torn = number;
      continue;
    }
    const role = fields.type === "user" || fields.type === "assistant" ? fields.type : undefined;
    time = (role && Date.parse(asString(fields.timestamp) ?? "")) || time;
    const message: Message | undefined = role && { role, content: readContent(fields, `${path}:${number}`) };
    yield { path, number, time, fields, message };
  }
}

function readContent({ message }: Fields, place: string): Block[] {
  const { content } = asFields(message);
  if (isTooDeep(message, MAX_MESSAGE_NESTING)) throw damagedTranscript(place, `its message is ${TOO_DEEP}`);
  return readBlocks(content, place);
}

function readBlocks(content: unknown, place: string): Block[] {
  if (typeof content === "string") return [text(content)];
  if (!Array.isArray(content)) throw damagedTranscript(place, "its content is missing or of the wrong type");
  return content.map((block) => readBlock(block, place));
}

function readBlock(block: unknown, place: string): Block {
  if (!isFields(block)) throw damagedTranscript(place, "a block of its content is not an object");
  const read = (key: string): string => {
    const value = block[key];
    if (typeof value === "string") return value;
    throw damagedTranscript(place, `the ${key} of a block is missing or of the wrong type`);
  };
  const type = read("type");
  if (type === "text") return text(read("text"));
  if (type === "thinking") return { type, thinking: asString(block.thinking) ?? "" };
  if (type === "tool_use") return { type, id: read("id"), name: read("name"), input: block.input ?? {} };
  if (type === "image") return { type, source: { ...asFields(block.source), media_type: readMediaType(block) } };
  if (type !== "tool_result") return { ...block, type };
  const parts = readBlocks(block.content ?? "", place);
  const output = parts.filter(isText).map(({ text }) => text).join("\n");
  return toolResult(read("tool_use_id"), output, block.is_error === true, parts.filter(isImage));
}

function readMediaType({ source }: Fields): string {
  return asString(asFields(source).media_type) ?? "image";
}
