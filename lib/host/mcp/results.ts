/** Turns what a server returns into what a model is given. */
import type { CallToolResult, ReadResourceResult } from "npm:@modelcontextprotocol/client@2.6.0";
import { Buffer } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { isEmpty, isFields, isTooDeep, MAX_MESSAGE_NESTING, TOO_DEEP } from "../../core/data.ts";
import type { ImageBlock } from "../../core/models/messages.ts";
import type { ToolOutcome } from "../../core/runs/effects.ts";
import { valueInJson } from "../../core/schemas/repair.ts";
import type { Redactor } from "../../core/secrets/redactor.ts";
import { decode } from "../../core/text/decode.ts";
import { say } from "../../core/text/wording.ts";
import { cutMiddle } from "../capture.ts";

/** @limit MCP: A result is cut to {value}. */
const MAX_RESULT_CHARS = 100_000;

type Part = CallToolResult["content"][number];

export async function convertMcpResult(
  { content = [], structuredContent, isError }: CallToolResult,
  redactor: Redactor,
): Promise<ToolOutcome> {
  if (isTooDeep(structuredContent, MAX_MESSAGE_NESTING)) throw new Error(`the result is ${TOO_DEEP}`);
  const parts = await Promise.all(content.map((part) => shownAs(part, !isError)));
  const texts = parts.map(({ note }) => note).filter((text, _, all) => text || all.length > 1);
  if (structuredContent !== undefined && !isRepeated(structuredContent, content)) {
    texts.push(...texts.length ? [say("structuredFollows")] : [], JSON.stringify(structuredContent));
  }
  const images = parts.flatMap(({ image }) => image ?? []);
  const text = cutMiddle(redactor.redact(texts.join("\n")), MAX_RESULT_CHARS);
  return { text, ...isError && { isError }, ...images.length > 0 && { images } };
}

export function resourceResult({ contents }: ReadResourceResult): CallToolResult {
  return { content: contents.map((resource) => ({ type: "resource", resource })) };
}

async function shownAs(part: Part, takesImages: boolean): Promise<{ note: string; image?: ImageBlock }> {
  if (part.type === "text") return { note: part.text };
  if (part.type === "resource_link") return { note: part.uri };
  if (part.type === "audio") return { note: say("notPassedOn", { type: part.type }) };
  const source = part.type === "image" ? { blob: part.data, mimeType: part.mimeType } : part.resource;
  if ("text" in source) return { note: source.text };
  const bytes = Buffer.from(source.blob, "base64");
  if (source.mimeType?.startsWith("text/")) return { note: decode(bytes) };
  const found = takesImages ? (await import("../tools/image.ts")).parseImage(bytes) : undefined;
  if (!found) return { note: say("notPassedOn", { type: part.type }) };
  return "problem" in found ? { note: say("imageLeftOut", found) } : found;
}

/** Whether the content says all that `structured` does: as its JSON, or as the value of its only field. */
function isRepeated(structured: unknown, content: readonly Part[]): boolean {
  if (!content.length) return false;
  const values = isFields(structured) ? Object.values(structured) : [];
  const forms = [structured, ...values.length === 1 ? values : []];
  const said = [content, ...content.flatMap((part) => part.type === "text" ? [part.text, valueInJson(part.text)] : [])];
  return isEmpty(structured) || forms.some((form) => said.some((other) => isDeepStrictEqual(form, other)));
}
