import type { Fields } from "../core/data.ts";
import type { PromptHook } from "../core/hooks/config.ts";
import { type HookOutcome, jsonIn } from "../core/hooks/verdict.ts";
import { countPromptBytes } from "../core/models/images.ts";
import { joinTextBlocks, text } from "../core/models/messages.ts";
import { resolveRoute } from "../core/models/route.ts";
import type { Outcome } from "../core/runs/effects.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import type { Run } from "./run.ts";

const DEFAULT_MODEL = "haiku";
const MAX_ANSWER_TOKENS = 4096;

/** Puts a `prompt` hook's question to a model, at the agent's cost. `sequence` counts such questions in the run. */
export async function askPromptHook(
  { start, model, effects }: Pick<Run, "start" | "model" | "effects">,
  agent: Agent,
  { hook, input, sequence }: { hook: PromptHook; input: Fields; sequence: number },
  outer?: AbortSignal,
): Promise<Outcome<"hook">> {
  if (outer?.aborted) return { cancelled: true };
  const route = resolveRoute(hook.model ?? DEFAULT_MODEL, undefined, start.config.models);
  const refusal = model.checkRoute(route);
  if (refusal) return { fault: refusal.message };
  const template = hook.prompt.includes("$ARGUMENTS") ? hook.prompt : `${hook.prompt}\n\n$ARGUMENTS`;
  const question = template.replaceAll("$ARGUMENTS", () => JSON.stringify(input));
  const system = say("hookPromptSystem");

  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, ...outer ? [outer] : []]);
  effects.sleep(agent, "hookTimeout", hook.timeoutMs, signal).then(() => over.abort());
  const prompt: Parameters<typeof model.send>[1] = {
    route: { ...route, maxTokens: Math.min(route.maxTokens, MAX_ANSWER_TOKENS) },
    system,
    tools: [],
    messages: [{ role: "user", content: [text(question)] }],
    maxPromptTokens: countPromptBytes([system, question]),
    turn: agent.state.turns,
    aside: { by: "hook", signal, sequence },
  };
  let answer = await model.send(agent, prompt);
  while ("lost" in answer) answer = await model.send(agent, prompt);
  over.abort();
  if ("cancelled" in answer) return outer?.aborted ? answer : { timedOut: true };
  return "failure" in answer
    ? { fault: answer.failure.message }
    : parseAnswer(hook, joinTextBlocks(answer.reply.content));
}

/** The model's answer, as a command would have printed it. */
function parseAnswer({ continueOnBlock, event }: PromptHook, answer: string): HookOutcome | { fault: string } {
  const { ok, reason } = jsonIn(answer.trim().replace(/^```\w*|```$/g, "")) ?? {};
  if (typeof ok !== "boolean") return { fault: say("hookBadJson") };
  const stops = continueOnBlock === false && !event.endsWith("Stop");
  return { code: 0, stdout: JSON.stringify(ok ? {} : { decision: "block", reason, continue: !stops }), stderr: "" };
}
