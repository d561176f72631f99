/** What a request is taken to cost when its provider does not say. */
import { Buffer } from "node:buffer";
import { type Need, worstCase } from "./budget.ts";
import type { Lost, ModelFailure, ModelOutcome, Reply } from "./provider.ts";
import {
  addUsage,
  type Nanos,
  NO_USAGE,
  priceUsage,
  promptTokens,
  type ReportedUsage,
  splitUsageByModel,
} from "./usage.ts";

/** Prose and code take more bytes for a token than this, so an estimate errs high. */
const BYTES_PER_TOKEN = 3;
/** The fastest that a model is taken to write. */
export const TOKENS_PER_SECOND = 200;
/** A connection that fails sooner than this, with no word from the provider, is taken never to have reached it. */
const UNREACHED_MS = 1000;

/** A request as it was sent: its `maxTokens` is the one that it was granted. */
export interface Sent extends Need {
  /** Serializes the whole prompt, so it is called only when a count is missing. */
  promptBytes(): number;
}

export interface Bill {
  /** What to charge; absent when nothing is known to have been used. */
  usage?: ReportedUsage;
  /** A complete response lacked a count, so `usage` has an estimate in its place. */
  isEstimate?: boolean;
  /** The most that the request can have cost; absent when `usage` is all of it. */
  ceiling?: Nanos;
}

/** What a request that ended in `outcome` after `elapsedMs` is charged, and what more it may have cost. */
export function billFor(
  sent: Sent,
  outcome: ModelOutcome | Lost | { cancelled: true } | { fault: string },
  elapsedMs: number,
): Bill {
  if ("reply" in outcome) return billForReply(sent, outcome.reply, elapsedMs);
  if ("failure" in outcome) return billForFailure(sent, outcome.failure, elapsedMs);
  // Nobody knows how long a request ran before a kill.
  return { ceiling: computeMaxCost(sent, {}, "lost" in outcome ? Infinity : elapsedMs) };
}

function billForReply(sent: Sent, reply: Reply, elapsedMs: number): Bill {
  const reported = reply.usage ?? {};
  const counted = splitUsageByModel(reported, reply.model).reduce((sum, { usage }) => addUsage(usage, sum), NO_USAGE);
  const isCutOff = reply.stop_reason === "max_tokens";
  const lacksInput = promptTokens(counted) === 0;
  const lacksOutput = counted.output_tokens === 0 && (reply.content.length > 0 || isCutOff);
  if (!lacksInput && !lacksOutput) return { usage: reported };

  const tokensIn = (bytes: number, most: number): number => Math.min(most, Math.ceil(bytes / BYTES_PER_TOKEN));
  const written = tokensIn(Buffer.byteLength(JSON.stringify(reply.content)), sent.maxTokens);
  const output_tokens = counted.output_tokens || (isCutOff ? sent.maxTokens : written);
  const input_tokens = lacksInput ? tokensIn(sent.promptBytes(), sent.promptTokens) : counted.input_tokens;
  return {
    usage: { ...counted, input_tokens, output_tokens },
    isEstimate: true,
    ceiling: computeMaxCost(sent, { ...counted, output_tokens }, lacksOutput ? elapsedMs : 0),
  };
}

function billForFailure(sent: Sent, failure: ModelFailure, elapsedMs: number): Bill {
  if (failure.usage) {
    // A broken stream never reports its output, so each byte that came counts as a token.
    const received = Math.min(failure.receivedBytes ?? 0, sent.maxTokens);
    const usage = { ...failure.usage, output_tokens: Math.max(failure.usage.output_tokens ?? 0, received) };
    return { usage, ceiling: computeMaxCost(sent, usage, elapsedMs) };
  }
  const wasDropped = failure.retryable && failure.status === undefined && elapsedMs >= UNREACHED_MS;
  return failure.abandoned || wasDropped ? { ceiling: computeMaxCost(sent, {}, elapsedMs) } : {};
}

/** The highest possible cost: the counted prompt or its upper bound, plus all the output that fits in `elapsedMs`. */
function computeMaxCost(sent: Sent, known: ReportedUsage, elapsedMs: number): Nanos {
  const usage = addUsage(known);
  const writable = Math.min(sent.maxTokens, Math.ceil(elapsedMs * TOKENS_PER_SECOND / 1000));
  const output_tokens = Math.max(usage.output_tokens, writable);
  return promptTokens(usage) ? priceUsage({ ...usage, output_tokens }, sent.facts) : worstCase(sent, output_tokens);
}
