import * as v from "npm:valibot@1.6.0";
import type { Document } from "../data.ts";
import type { Script } from "./script.ts";
import { fields, readShape, wholeNumber } from "../documents/shape.ts";

const CALL = v.pipe(
  fields(v.record(v.string(), v.nullable(fields(v.record(v.string(), v.unknown()))))),
  v.check((call) => Object.keys(call).length === 1, "must name one tool, with its input below it"),
);
const FULL_TURN = fields(v.strictObject({
  text: v.optional(v.string()),
  tools: v.optional(v.array(CALL)),
  stop: v.optional(v.string()),
  error: v.optional(wholeNumber(400)),
  delayMs: v.optional(wholeNumber(0)),
  outputTokens: v.optional(wholeNumber(0)),
}));
const TURN = v.lazy((turn) => typeof turn === "object" ? FULL_TURN : v.pipe(v.unknown(), v.transform(String)));

export function parseScript(document: Document): Script {
  return readShape(fields(v.record(v.string(), v.array(TURN))), document);
}
