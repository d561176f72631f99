import { BadInput } from "../../core/bad_input.ts";
import { type Fields, isFields, isTooDeep, MAX_MESSAGE_NESTING, quote, TOO_DEEP } from "../../core/data.ts";
import { StreamDecoder } from "../../core/text/decode.ts";

/** Large enough for a prompt with its images. */
const MAX_FRAME_CHARS = 64 * 2 ** 20;

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** One line of stdin. */
export type Frame =
  | { type: "user"; message: Fields }
  | { type: "control_request"; id: string; request: Fields }
  | { type: "control_response"; response: Fields }
  | { type: "unknown"; warning: string };

/** Throws `BadInput`, with the line's number, at the first line that is no frame. */
export async function* readFrames(chunks: Chunks): AsyncGenerator<Frame, void> {
  let [rest, number] = ["", 1];
  for await (const text of decodeChunks(chunks)) {
    if (text === undefined) throw new BadInput(`stdin: line ${number} is not UTF-8 text`);
    const [more, ...lines] = text.split("\n");
    rest += more;
    if (rest.length > MAX_FRAME_CHARS) throw new BadInput(`stdin: line ${number} is larger than the limit of 64 MiB`);
    for (const next of lines) {
      yield* parseFrame(rest, number++);
      rest = next;
    }
  }
  yield* parseFrame(rest, number);
}

/** The text up to the first bytes that do not decode, and then undefined. */
async function* decodeChunks(chunks: Chunks): AsyncGenerator<string | undefined> {
  const [strict, loose] = [new StreamDecoder({ fatal: true }), new StreamDecoder()];
  // A strict decoder drops the whole chunk, and with it the good lines before the bad one.
  const decodeBy = (step: (decoder: StreamDecoder) => string): (string | undefined)[] => {
    const text = step(loose);
    try {
      return [step(strict)];
    } catch {
      return [text.slice(0, text.indexOf("\ufffd")), undefined];
    }
  };
  for await (const chunk of chunks) yield* decodeBy((decoder) => decoder.add(chunk));
  yield* decodeBy((decoder) => decoder.end());
}

/** Parses one line. A blank line, or one that needs no action, gives no frame. */
function parseFrame(line: string, number: number): Frame[] {
  if (!line.trim()) return [];
  const place = `stdin: line ${number}`;
  let frame: unknown;
  try {
    frame = JSON.parse(line.trim());
  } catch {
    throw new BadInput(`${place} is not JSON; --input-format stream-json takes one JSON object to a line`);
  }
  if (isTooDeep(frame, MAX_MESSAGE_NESTING)) throw new BadInput(`${place} is ${TOO_DEEP}`);
  if (!isFields(frame) || typeof frame.type !== "string") throw new BadInput(`${place} is not an object with a type`);
  const { type, request_id: id, request, response } = frame;
  switch (type) {
    case "user":
      return [{ type, message: frame }];
    case "control_request":
      if (typeof id === "string" && isFields(request)) return [{ type, id, request }];
      throw new BadInput(`${place}: a control_request needs a request_id and a request`);
    case "control_response":
      if (isFields(response)) return [{ type, response }];
      throw new BadInput(`${place}: a control_response needs a response`);
    // A control takes effect as it arrives, so there is none to cancel.
    case "control_cancel_request":
    case "keep_alive":
      return [];
    default:
      return [{ type: "unknown", warning: `${place}: a frame of the type ${quote(type)} is not supported` }];
  }
}
