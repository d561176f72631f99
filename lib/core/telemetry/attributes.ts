/** What a span says, in the names of OpenTelemetry's GenAI conventions. Names that start with `deputy.` are its own. */
import { lookUp } from "../data.ts";
import type { ProviderKind } from "../models/provider_settings.ts";
import { type Nanos, NANOS_PER_USD, promptTokens, type Usage } from "../models/usage.ts";
import type { Outcome } from "../runs/effects.ts";
import type { Result } from "../runs/events.ts";
import type { Start } from "../runs/start.ts";

export type Attributes = Record<string, string | number | boolean | string[] | undefined>;

const PROVIDER_NAMES: Record<ProviderKind, string> = {
  anthropic: "anthropic",
  bedrock: "aws.bedrock",
  vertex: "gcp.vertex_ai",
  foundry: "azure.ai.inference",
  openai: "openai",
};

/** `kinds` has the kind of each provider, by its name in a route. */
export function providerName(provider: string, kinds: Record<string, ProviderKind>): string {
  return PROVIDER_NAMES[lookUp(kinds, provider) ?? "anthropic"];
}

/** The conventions count cached tokens as input, which the Messages API does not. */
export function billAttributes(usage: Usage, cost: Nanos): Attributes {
  return {
    "gen_ai.usage.input_tokens": promptTokens(usage),
    "gen_ai.usage.output_tokens": usage.output_tokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cache_read_input_tokens,
    "gen_ai.usage.cache_creation.input_tokens": usage.cache_creation_input_tokens,
    "deputy.cost_usd": cost / NANOS_PER_USD,
  };
}

/** A failure's message is left out, since a provider may quote the request in it. */
export function outcomeAttributes(outcome: Outcome<"model">): Attributes {
  if ("failure" in outcome) return { "error.type": String(outcome.failure.status ?? "request_failed") };
  if ("lost" in outcome) return { "error.type": "lost" };
  if (!("reply" in outcome)) return { "error.type": "cancelled" in outcome ? "cancelled" : "fault" };
  const { id, model, stop_reason } = outcome.reply;
  return {
    "gen_ai.response.id": id,
    "gen_ai.response.model": model,
    "gen_ai.response.finish_reasons": stop_reason ? [stop_reason] : undefined,
  };
}

/** What the root span says about the whole run. A review that blocks has done its job, and is no error. */
export function runAttributes(start: Start, result: Result): Attributes {
  const hasFailed = result.subtype !== "success";
  return {
    "deputy.run.number": start.run,
    "deputy.run.job": start.job.kind,
    "deputy.run.scripted": start.scripted,
    "deputy.run.exit_code": result.exit_code,
    "deputy.run.total_cost_usd": result.total_cost_usd,
    "error.type": hasFailed ? result.terminal_reason : undefined,
  };
}
