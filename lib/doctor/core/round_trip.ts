/** The smallest conversation that proves a route: the model calls a tool, gets its result and answers. */
import { isToolUse, text, toolResult } from "../../core/models/messages.ts";
import { findModelFacts, UNKNOWN_MODEL } from "../../core/models/prices.ts";
import { CALL_AS_TEXT, type ModelRequest, type Reply } from "../../core/models/provider.ts";
import { effortFor, type Models, type Route } from "../../core/models/route.ts";
import { cappedEffort } from "../../core/models/lists.ts";
import { fitOutput } from "../../core/models/window.ts";
import { PING } from "./wording.ts";
import { type CheckResult, failed, passed } from "./diagnosis.ts";
import { FIXES } from "./fixes.ts";

/** In tokens, with the result and what a provider adds for tool use. */
const PING_SIZE = { most: 2000, likely: 500 };
const FINISHED_STOPS = ["end_turn", "stop_sequence", "tool_use"];

/** It has the output limit, thinking and effort that a run would send, since a provider may refuse any of them. */
export function openingRequest(
  route: Route,
  models: Models,
  thinkingChoice?: ModelRequest["thinkingChoice"],
): ModelRequest {
  const facts = findModelFacts(models.prices, route.model) ?? UNKNOWN_MODEL;
  return {
    agent: { id: "0", type: "doctor" },
    sequence: 0,
    provider: route.provider,
    model: route.model,
    maxTokens: fitOutput(route.maxTokens, facts.contextWindow, PING_SIZE),
    effort: effortFor(cappedEffort(route, models), facts),
    thinking: facts.adaptiveThinking,
    thinkingChoice,
    system: PING.system,
    tools: [{ name: PING.tool, description: PING.description, input_schema: { type: "object", properties: {} } }],
    messages: [{ role: "user", content: [text(PING.prompt)] }],
  };
}

/** What follows a reply: the request that carries the tool's result, or the result of the check. */
export function afterReply(
  request: ModelRequest,
  { content, stop_reason, state, warning }: Reply,
): ModelRequest | CheckResult {
  if (stop_reason === "max_tokens") return failed(`the reply was cut at ${request.maxTokens} tokens`, FIXES.cutReply);
  if (stop_reason === CALL_AS_TEXT) return failed("the model wrote its tool call as text", FIXES.noToolCall);
  if (!FINISHED_STOPS.includes(stop_reason ?? "")) {
    return failed(
      `the reply ended with the stop reason ${stop_reason}`,
      FIXES.unfinishedReply,
    );
  }
  if (request.sequence > 0) return passed(`called a tool and took its result${warning ? `; ${warning}` : ""}`);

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
