import { type Fields, isFields } from "../data.ts";

export interface TextBlock {
  type: "text";
  text: string;
}

export interface ImageBlock {
  type: "image";
  source: { type: "base64"; media_type: string; data: string };
}

export interface ToolUse {
  type: "tool_use";
  id: string;
  name: string;
  input: unknown;
}

export interface ToolResult {
  type: "tool_result";
  tool_use_id: string;
  /** A list only when there are images. */
  content: string | (TextBlock | ImageBlock)[];
  is_error?: true;
}

/** A content block of the Messages API. Kinds that deputy does not know are carried unchanged. */
export type Block = TextBlock | ImageBlock | ToolUse | ToolResult | ({ type: string } & Fields);

export interface Message {
  role: "user" | "assistant";
  content: Block[];
  state?: ProviderState;
}

/** What a provider needs back with one of its responses. The session stores it unread, and shows it to nobody. */
export interface ProviderState {
  /** The name of the provider that gave the response. */
  provider: string;
  /** The API that it spoke, which decides the shape of `data`. */
  api: string;
  data: Fields;
}

/** The state in `message`, if it came from this provider over this API. No other may be sent any of it. */
export function readOwnState({ state }: Message, provider: string, api: string): Fields | undefined {
  return state?.provider === provider && state.api === api ? state.data : undefined;
}

export function text(value: string): TextBlock {
  return { type: "text", text: value };
}

/** A text at whose end the provider is asked to keep a cache entry, for other conversations that begin alike. */
export function cacheMarked(value: string): Block {
  return { ...text(value), cache_control: { type: "ephemeral" } };
}

export function isCacheMarked(block: Block): boolean {
  return "cache_control" in block;
}

export function toolResult(id: string, output: string, isError: boolean, images: ImageBlock[] = []): ToolResult {
  // The API allows an error nothing but text.
  const content = images.length && !isError ? [...output.trim() ? [text(output)] : [], ...images] : output;
  return { type: "tool_result", tool_use_id: id, content, ...isError && { is_error: true } };
}

export function resultText({ content }: ToolResult): string {
  return typeof content === "string" ? content : content.filter(isText).map(({ text }) => text).join("\n");
}

export function resultImages({ content }: ToolResult): ImageBlock[] {
  return typeof content === "string" ? [] : content.filter(isImage);
}

export function isImage(block: Block): block is ImageBlock {
  return block.type === "image" && "source" in block && isFields(block.source) && typeof block.source.data === "string";
}

export function isText(block: Block): block is TextBlock {
  return block.type === "text";
}

export function isToolUse(block: Block): block is ToolUse {
  return block.type === "tool_use";
}

export function isToolResult(block: Block): block is ToolResult {
  return block.type === "tool_result";
}

/** Neighbouring text blocks are one passage that citations split; anything between them starts a new line. */
export function joinTextBlocks(blocks: readonly Block[]): string {
  return blocks.map((block, i) => isText(block) ? block.text : blocks[i - 1]?.type === "text" ? "\n" : "").join("")
    .trim();
}

/** Below this size of a prefix that agents share, the cache saves too little to make one wait for another. */
export const MIN_SHARED_CACHE_BYTES = 20_000;
