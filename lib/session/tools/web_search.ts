import { toolError } from "../../core/agents/call.ts";
import type { Fields } from "../../core/data.ts";
import { countPromptBytes } from "../../core/models/images.ts";
import { text } from "../../core/models/messages.ts";
import { NANOS_PER_WEB_SEARCH } from "../../core/models/usage.ts";
import { buildSearchTool, MAX_SEARCHES, readSearchReply, TOKENS_PER_SEARCH } from "../../core/models/web_search.ts";
import type { ToolOutcome } from "../../core/runs/effects.ts";
import { say } from "../../core/text/wording.ts";
import type { RunningAgent } from "../agent.ts";
import type { Prompt } from "../model_client.ts";
import type { Run } from "../run.ts";

const MAX_ANSWER_TOKENS = 8192;

/** The handler of `WebSearch`: a request of its own, on the agent's model and at its cost. */
export async function searchWeb(
  { model, toolbox }: Pick<Run, "model" | "toolbox">,
  agent: RunningAgent,
  input: Fields,
): Promise<ToolOutcome> {
  const route = agent.lastRoute;
  const system = say("searchSystem");
  const question = say("searchQuestion", { query: String(input.query) });
  const tools = [buildSearchTool(input)];
  const prompt: Prompt = {
    route: { ...route, maxTokens: Math.min(route.maxTokens, MAX_ANSWER_TOKENS) },
    system,
    tools,
    messages: [{ role: "user", content: [text(question)] }],
    maxPromptTokens: countPromptBytes([system, tools, question]) + MAX_SEARCHES * TOKENS_PER_SEARCH,
    fees: MAX_SEARCHES * NANOS_PER_WEB_SEARCH,
    turn: agent.state.turns,
    aside: { by: "search", signal: agent.activation.signal, sequence: toolbox.searchCount++ },
  };
  let answer = await model.send(agent, prompt);
  while ("lost" in answer) answer = await model.send(agent, prompt);
  if ("cancelled" in answer) return toolError(say("searchFailed", { cause: say("searchStopped") }));
  const found = "failure" in answer ? { cause: answer.failure.message } : readSearchReply(answer.reply);
  return "cause" in found ? toolError(say("searchFailed", found)) : found;
}
