/** The smallest conversation that proves a route: the model calls a tool, gets its result and answers. */
import { isToolUse, text, toolResult } from "../../core/models/messages.ts";
import { findModelFacts, type PriceTable, UNKNOWN_MODEL } from "../../core/models/prices.ts";
import type { ModelRequest, Reply } from "../../core/models/provider.ts";
import { effortFor, type Route } from "../../core/models/route.ts";
import { PING } from "./wording.ts";
import { type CheckResult, failed, passed } from "./diagnosis.ts";
import { FIXES } from "./fixes.ts";

/** Leaves a model room to think before it calls the tool. */
const MAX_TOKENS = 2048;
const FINISHED_STOPS = ["end_turn", "stop_sequence", "tool_use"];

/** It has the thinking and effort that a run would send, since a gateway may refuse either. */
export function openingRequest(route: Route, prices: PriceTable): ModelRequest {
  const facts = findModelFacts(prices, route.model) ?? UNKNOWN_MODEL;
  return {
    agent: { id: "0", type: "doctor" },
    sequence: 0,
    provider: route.provider,
    model: route.model,
    maxTokens: Math.min(route.maxTokens, MAX_TOKENS),
    effort: effortFor(route.effort, facts),
    thinking: facts.adaptiveThinking,
    system: PING.system,
    tools: [{ name: PING.tool, description: PING.description, input_schema: { type: "object", properties: {} } }],
    messages: [{ role: "user", content: [text(PING.prompt)] }],
  };
}

/** What follows a reply: the request that carries the tool's result, or the result of the check. */
export function afterReply(request: ModelRequest, { content, stop_reason, state }: Reply): ModelRequest | CheckResult {
  if (stop_reason === "max_tokens") return failed(`the reply was cut at ${request.maxTokens} tokens`, FIXES.cutReply);
  if (!FINISHED_STOPS.includes(stop_reason ?? "")) {
    return failed(`the reply ended with the stop reason ${stop_reason}`, FIXES.unfinishedReply);
  }
  if (request.sequence > 0) return passed("called a tool and took its result");

  const calls = content.filter(isToolUse);
  if (!calls.some(({ name }) => name === PING.tool)) {
    return failed("the model answered, but did not call the tool", FIXES.noToolCall);
  }
  const results = calls.map(({ id }) => toolResult(id, PING.result, false));
  return {
    ...request,
    sequence: 1,
    messages: [...request.messages, { role: "assistant", content, ...state && { state } }, {
      role: "user",
      content: results,
    }],
  };
}
