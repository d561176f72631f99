/**
 * The Messages API's typings require many fields that a provider may leave out. These functions add each missing one
 * with the value that means "none", and change nothing that is there.
 */
import { type Fields, isFields } from "../data.ts";
import { addUsage, type ReportedUsage } from "./usage.ts";

const NO_COUNTS = {
  output_tokens: 0,
  input_tokens: null,
  cache_creation_input_tokens: null,
  cache_read_input_tokens: null,
  server_tool_use: null,
  output_tokens_details: null,
  iterations: null,
  fallback_credit: null,
};
const NO_USAGE_FIELDS = {
  ...NO_COUNTS,
  input_tokens: 0,
  cache_creation: null,
  inference_geo: null,
  service_tier: null,
  speed: null,
};
const NO_ENDING = { stop_reason: null, stop_sequence: null, stop_details: null, container: null };
const NO_MESSAGE = { type: "message", role: "assistant", ...NO_ENDING, context_management: null, diagnostics: null };

/** The object under `key` of a stream event, or an empty one if the provider left it out. */
export function readObject(event: Fields, key: string): Fields {
  const value = event[key];
  return isFields(value) ? value : {};
}

/** The added keys come last, so the given ones keep their order. */
function withDefaults(given: Fields, defaults: Fields): Fields {
  return { ...given, ...defaults, ...given };
}

export function completeMessage(message: Fields): Fields {
  const content = Array.isArray(message.content) ? message.content.map(completeBlock) : [];
  return withDefaults({ ...message, content, usage: completeUsage(message.usage, NO_USAGE_FIELDS) }, NO_MESSAGE);
}

/** Completes one event of a streamed response. */
export function completeStreamed(event: Fields): Fields {
  const delta = readObject(event, "delta");
  switch (event.type) {
    case "message_start":
      return { ...event, message: completeMessage(readObject(event, "message")) };
    case "content_block_start":
      return { ...event, content_block: completeBlock(readObject(event, "content_block")) };
    case "content_block_delta":
      return delta.type === "thinking_delta"
        ? { ...event, delta: withDefaults(delta, { estimated_tokens: null }) }
        : event;
    case "message_delta": {
      const usage = completeUsage(event.usage, NO_COUNTS);
      return withDefaults({ ...event, delta: withDefaults(delta, NO_ENDING), usage }, { context_management: null });
    }
    default:
      return event;
  }
}

function completeBlock(block: Fields): Fields {
  if (block.type === "thinking") return withDefaults(block, { signature: "" });
  return block.type === "text" ? withDefaults(block, { citations: null }) : block;
}

function completeUsage(given: unknown, defaults: Fields): Fields {
  const usage = (given ?? {}) as ReportedUsage;
  const { cache_creation, server_tool_use } = addUsage(usage);
  return withDefaults({
    ...usage,
    ...usage.cache_creation && { cache_creation: withDefaults(usage.cache_creation, cache_creation) },
    ...usage.server_tool_use && { server_tool_use: withDefaults(usage.server_tool_use, server_tool_use) },
  }, defaults);
}
