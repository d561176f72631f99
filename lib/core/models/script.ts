import { type Fields, lookUp } from "../data.ts";
import { type Block, isToolResult, resultText, text } from "./messages.ts";
import type { ModelOutcome, ModelRequest } from "./provider.ts";

/** One scripted response. A string is short for `{text}`. */
export type Turn = string | {
  text?: string;
  /** Each entry maps one tool's name to its input. */
  tools?: Record<string, Fields | null>[];
  /** A `stop_reason` other than the natural one. */
  stop?: string;
  /** An HTTP status to fail with. */
  error?: number;
  delayMs?: number;
  outputTokens?: number;
};

/** Turns by agent id, by agent type, or under `main`. Each agent takes its list from the start. */
export type Script = Record<string, Turn[]>;

/** The answer to every request for a summary, which takes none of a script's turns. */
const SCRIPTED_SUMMARY = "A scripted summary of the earlier turns.";

const MAX_CAUSE_CHARS = 300;

export function isRetryableStatus(status: number): boolean {
  return status === 408 || status === 409 || status === 429 || status >= 500;
}

/** The scripted answer to a request. Usage is made up at four characters a token, with earlier messages cached. */
export function scriptedOutcome(
  script: Script,
  request: ModelRequest,
): { outcome: ModelOutcome; delayMs: number } {
  const { agent: { id, type }, sequence } = request;
  const turns = lookUp(script, id) ?? lookUp(script, type) ?? (id === "0" ? script.main : undefined);
  const given = request.toolChoice === "none" ? SCRIPTED_SUMMARY : turns?.[sequence];
  if (given === undefined) {
    const message = `the script has no turn ${sequence + 1} for ${type} (agent ${id})${
      likelyCause(script, turns, request)
    }`;
    return { outcome: { failure: { message, retryable: false } }, delayMs: 0 };
  }
  const turn = typeof given === "string" ? { text: given } : given;
  const { error: status, delayMs = 0 } = turn;
  if (status) {
    const failure = {
      message: `scripted HTTP ${status}`,
      status,
      retryable: isRetryableStatus(status),
      retryAfterMs: 0,
    };
    return { outcome: { failure }, delayMs };
  }
  const serial = `${id.replaceAll(".", "_")}_${request.messages.length}_${sequence}`;
  const calls = (turn.tools ?? []).flatMap(Object.entries).map(([name, input], i): Block => (
    { type: "tool_use", id: `toolu_${serial}_${i}`, name, input: input ?? {} }
  ));
  const content = [...turn.text === undefined ? [] : [text(turn.text)], ...calls];
  const wanted = turn.outputTokens ?? estimateTokens(content);
  const stop_reason = wanted > request.maxTokens ? "max_tokens" : turn.stop ?? (calls.length ? "tool_use" : "end_turn");
  const prompt = [request.tools, ...request.messages].reduce(
    (sum, part) => sum + estimateTokens(part),
    request.system.length >> 2,
  );
  const fresh = sequence ? request.messages.slice(-2).reduce((sum, part) => sum + estimateTokens(part), 0) : prompt;
  const usage = {
    input_tokens: 0,
    cache_creation_input_tokens: fresh,
    cache_read_input_tokens: prompt - fresh,
    output_tokens: Math.min(wanted, request.maxTokens),
  };
  return { outcome: { reply: { id: `msg_${serial}`, model: request.model, content, stop_reason, usage } }, delayMs };
}

/** A script usually runs out because a key is misspelled, or because a call that should have ended the agent failed. */
function likelyCause(script: Script, turns: Turn[] | undefined, { messages }: ModelRequest): string {
  if (!turns) return `; its keys are: ${Object.keys(script).join(", ") || "none"}`;
  const failed = messages.at(-1)?.content.filter(isToolResult).find((result) => result.is_error);
  if (!failed) return "";
  return `, after a call failed: ${resultText(failed).replace(/\s+/g, " ").slice(0, MAX_CAUSE_CHARS)}`;
}

const sizes = new WeakMap<object, number>();

function estimateTokens(part: object): number {
  const size = sizes.get(part) ?? Math.ceil(JSON.stringify(part).length / 4);
  sizes.set(part, size);
  return size;
}
