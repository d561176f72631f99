/** Images in a conversation: what they count for, and how many a request may hold. */
import { Buffer } from "node:buffer";
import { say } from "../text/wording.ts";
import { type Block, type ImageBlock, isImage, isToolResult, type Message, text } from "./messages.ts";

/** The API's limits for one image: the length of its base64 text, and its longer side. */
export const MAX_IMAGE_CHARS = 5 * 1024 * 1024;
export const MAX_IMAGE_PIXELS = 8000;
/** With more images than this in a request, the API allows each only 2,000 pixels a side. */
const MAX_IMAGES = 20;
/** Leaves room for the text in the smallest request that a provider allows, which is Bedrock's 20 MB. */
const MAX_TOTAL_IMAGE_CHARS = 15 * 1024 * 1024;
/**
 * An image is billed by its area, after scaling down, and not by its bytes. As text, this many bytes are usually the
 * 1,600 tokens of a large image, and at most more than the 4,800 of the largest.
 */
const IMAGE_BYTES = 5600;

/** These are about the credential or the load, even if the message names a model such as `llama-vision`. */
const UNRELATED_STATUSES = [401, 403, 429, 503, 529];

/** The size of a part of a prompt as JSON, with each image counted as the text that would cost as much. */
export function countPromptBytes(value: unknown): number {
  let images = 0;
  const json = JSON.stringify(value, (_, inner) => inner && isImage(inner) && ++images ? 0 : inner);
  return Buffer.byteLength(json) + images * IMAGE_BYTES;
}

/** A copy of `messages` with a note in place of the oldest images, if one request cannot hold them all. */
export function withinImageLimits(messages: readonly Message[]): Message[] | undefined {
  const images = messages.flatMap(imagesIn);
  if (latestThatFit(images, 1) === images.length) return undefined;
  // Each rewrite loses the cached prefix, so drop half at once, but keep all of the last message's that fit.
  const kept = Math.max(latestThatFit(images, 0.5), latestThatFit(messages.slice(-1).flatMap(imagesIn), 1));
  return withoutImages(messages, say("imageElided"), images.length - kept);
}

/** A copy of `messages` with `note` in place of the first `count` images; undefined when there are none. */
export function withoutImages(messages: readonly Message[], note: string, count = Infinity): Message[] | undefined {
  let removed = 0;
  const replace = <B extends Block>(block: B): B | ReturnType<typeof text> => {
    if (isImage(block) && removed++ < count) return text(note);
    if (!isToolResult(block) || typeof block.content === "string") return block;
    return { ...block, content: block.content.map(replace) };
  };
  const result = messages.map((message) =>
    removed < count && hasImage(message) ? { ...message, content: message.content.map(replace) } : message
  );
  return removed ? result : undefined;
}

export function hasImage(message: Message): boolean {
  return imagesIn(message).length > 0;
}

function imagesIn({ content }: Message): ImageBlock[] {
  return content.flatMap((block): Block[] =>
    isToolResult(block) && typeof block.content !== "string" ? block.content : [block]
  ).filter(isImage);
}

/** How many of the last `images` fit into `share` of a request's limits. */
function latestThatFit(images: readonly ImageBlock[], share: number): number {
  let room = share * MAX_TOTAL_IMAGE_CHARS;
  const lastLeftOut = images.findLastIndex(({ source }) => (room -= source.data.length) < 0);
  return Math.min(share * MAX_IMAGES, images.length - 1 - lastLeftOut);
}

/** Whether a provider's refusal is about an image: a damaged one, or any at all for a model that reads only text. */
export function refusesImages({ status, message }: { status?: number; message: string }): boolean {
  if (status === undefined || UNRELATED_STATUSES.includes(status)) return false;
  return status === 413 || /image|\bvision|multi-?modal/i.test(message);
}
