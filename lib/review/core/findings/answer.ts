import { toJsonSchema } from "npm:@valibot/to-json-schema@1.8.1";
import * as v from "npm:valibot@1.6.0";
import type { Fields } from "../../../core/data.ts";
import { tell } from "../briefs/wording.ts";
import { REPORTED } from "./findings.ts";

const ANSWER = v.strictObject({
  approve: v.boolean(),
  findings: v.array(v.strictObject(REPORTED.entries)),
  fixed: v.optional(v.pipe(v.array(v.string()), v.description(tell("fixedField")))),
});

/** What one reviewer says of one part. */
export type Answer = v.InferOutput<typeof ANSWER>;

export const VERDICT_SCHEMA: Fields = toWireSchema(ANSWER);

/** The JSON Schema that a model is given for a shape. */
export function toWireSchema(shape: v.GenericSchema): Fields {
  const { $schema: _, ...schema } = toJsonSchema(shape);
  return schema;
}
