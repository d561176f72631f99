/** Puts Bedrock's and Vertex's addresses and framing in front of msw handlers for the Messages API. */
import type { RequestHandler } from "npm:msw@3.0.13";
import { http } from "npm:msw@3.0.13/http";
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import type { Fields } from "../core/data.ts";
import { fetchThrough } from "./handlers.ts";

const BEDROCK_PATH = /\/model\/([^/]+)\/invoke-with-response-stream$/;
const VERTEX_PATH = /\/projects\/[^/]+\/locations\/[^/]+\/publishers\/anthropic\/models\/([^/]+):streamRawPredict$/;
const STRING_HEADER = 7;

export function behindBedrock(handlers: RequestHandler[]): RequestHandler[] {
  return [http.post(BEDROCK_PATH, async ({ request }) => {
    const response = await forward(request, BEDROCK_PATH, handlers);
    if (!response.ok) {
      const { error } = await response.json();
      return Response.json({ message: error.message }, { status: response.status, headers: response.headers });
    }
    const events = [...(await response.text()).matchAll(/(?<=^data: ).*/gm)];
    return eventStream(events.map(([json]) => chunkFrame(json)));
  })];
}

export function behindVertex(handlers: RequestHandler[]): RequestHandler[] {
  return [http.post(VERTEX_PATH, ({ request }) => forward(request, VERTEX_PATH, handlers))];
}

/** Both clouds take the model from the path, and the API's version from the body. */
async function forward(request: Request, path: RegExp, handlers: RequestHandler[]): Promise<Response> {
  const { anthropic_version, ...body } = await request.json();
  if (!anthropic_version || "model" in body) {
    const error = { type: "invalid_request_error", message: "the body needs anthropic_version, and no model" };
    return Response.json({ type: "error", error }, { status: 400 });
  }
  const name = path.exec(request.url)?.[1];
  if (!name) throw new Error(`${request.url} names no model`);
  const model = decodeURIComponent(name);
  const init = { method: "POST", body: JSON.stringify({ ...body, model }), signal: request.signal };
  return await fetchThrough(handlers)(new URL("/v1/messages", request.url), init);
}

export function eventStream(frames: Uint8Array[]): Response {
  return new Response(Buffer.concat(frames), { headers: { "content-type": "application/vnd.amazon.eventstream" } });
}

/** One event of the Messages API, as Bedrock sends it. */
export function chunkFrame(json: string): Uint8Array {
  return frame({ ":message-type": "event", ":event-type": "chunk" }, { bytes: Buffer.from(json).toString("base64") });
}

export function exceptionFrame(type: string, message: string): Uint8Array {
  return frame({ ":message-type": "exception", ":exception-type": type }, { message });
}

/** A message of AWS's event stream: two lengths and their checksum, the headers, the payload, and a checksum of all. */
function frame(headers: Record<string, string>, payload: Fields): Uint8Array {
  const head = Buffer.concat(
    Object.entries(headers).flatMap(([name, value]) => [
      Buffer.from([name.length]),
      Buffer.from(name),
      Buffer.from([STRING_HEADER, 0, value.length]),
      Buffer.from(value),
    ]),
  );
  const bytes = Buffer.concat([Buffer.alloc(12), head, Buffer.from(JSON.stringify(payload)), Buffer.alloc(4)]);
  bytes.writeUInt32BE(bytes.length, 0);
  bytes.writeUInt32BE(head.length, 4);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, 8)), 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, -4)), bytes.length - 4);
  return bytes;
}
