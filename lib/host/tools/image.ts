import { GIF } from "npm:image-size@2.0.2/types/gif";
import { JPG } from "npm:image-size@2.0.2/types/jpg";
import { PNG } from "npm:image-size@2.0.2/types/png";
import { WEBP } from "npm:image-size@2.0.2/types/webp";
import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import type { ToolOutcome } from "../../core/runs/effects.ts";
import { MAX_IMAGE_CHARS, MAX_IMAGE_PIXELS } from "../../core/models/images.ts";
import type { ImageBlock } from "../../core/models/messages.ts";
import { say } from "../../core/text/wording.ts";

/** The types that the API takes. */
const FORMATS = { "image/png": PNG, "image/jpeg": JPG, "image/gif": GIF, "image/webp": WEBP };

/** Base64 writes three bytes as four characters. */
const MAX_IMAGE_BYTES = MAX_IMAGE_CHARS / 4 * 3;

/** What `Read` makes of a binary file. */
export async function readImage(path: string): Promise<ToolOutcome> {
  const chunks: Uint8Array[] = [];
  // `end` is inclusive, and one byte past the limit shows that a file is too large.
  for await (const chunk of createReadStream(path, { end: MAX_IMAGE_BYTES })) chunks.push(chunk);
  const found = parseImage(Buffer.concat(chunks));
  if (!found) throw new Error("this is a binary file, and Read shows only text and PNG, JPEG, GIF or WebP images");
  if ("problem" in found) throw new Error(found.problem);
  return { text: found.note, images: [found.image] };
}

/**
 * An image for the model and a note that describes it, or why the API would refuse it. Undefined when `bytes` are of no
 * type that it takes. The type comes from the content, as the API refuses an image that is labelled with another.
 */
export function parseImage(bytes: Uint8Array): { image: ImageBlock; note: string } | { problem: string } | undefined {
  const header = parseHeader(bytes);
  if (!header) return undefined;
  const { type, width, height } = header;
  if (bytes.length > MAX_IMAGE_BYTES) return { problem: say("imageTooLarge", { bytes: MAX_IMAGE_BYTES }) };
  if (Math.max(width, height) > MAX_IMAGE_PIXELS) {
    return { problem: say("imageTooWide", { width, height, pixels: MAX_IMAGE_PIXELS }) };
  }
  return {
    image: { type: "image", source: { type: "base64", media_type: type, data: Buffer.from(bytes).toString("base64") } },
    note: say("imageAttached", header),
  };
}

function parseHeader(bytes: Uint8Array): { type: string; width: number; height: number } | undefined {
  try {
    const [type, format] = Object.entries(FORMATS).find(([, format]) => format.validate(bytes)) ?? [];
    const { width, height } = format?.calculate(bytes) ?? {};
    return type && width && height ? { type, width, height } : undefined;
  } catch {
    // The header is damaged.
    return undefined;
  }
}
