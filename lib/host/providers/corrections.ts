/** Some refusals say how to mend the request. This applies the fix, for every kind of provider, and remembers it. */
import { getOrInsert } from "../../core/data.ts";
import { countPromptBytes } from "../../core/models/images.ts";
import type { Message } from "../../core/models/messages.ts";
import type { Corrections, ModelFailure, ModelRequest, Provider, Reply } from "../../core/models/provider.ts";
import { USUAL_BYTES_PER_TOKEN } from "../../core/models/window.ts";

/** With less room for an answer than this, it is the prompt that must get smaller. */
const MIN_OUTPUT_TOKENS = 1024;
/** A refusal inside a stream has no status. */
const REFUSAL_STATUSES = [undefined, 400, 422];

const NAMES_LIMIT = /max\w{0,12}tokens|maximum tokens|completion tokens|output tokens/i;
const OUTPUT_LIMITS = [
  /at most (\d{1,9})/, // OpenAI
  /> (\d{1,9}), which is the maximum/, // Anthropic
  /\[1, ?(\d{1,9})\]/, // DeepSeek, Qwen
  /(?:less than or equal to|<=|model limit of) `?(\d{1,9})/, // Groq, the Responses API, Bedrock
];
const WINDOWS = [
  /maximum context length (?:is|of) (\d{1,9})/, // OpenAI, vLLM, OpenRouter
  /max_model_len[=a-z_]{1,20}(\d{1,9})/, // vLLM
  /context limit: \d{1,9} \+ \d{1,9} > (\d{1,9})/, // Anthropic
];
const PROMPT_SIZES = [
  /(\d{1,9}) in (?:the messages|your prompt)/,
  /has (\d{1,9}) input tokens/,
  /context limit: (\d{1,9})/,
];
const REFUSES_PARAMETER = /instead|unsupported|not supported|deprecated/i;
const ASKS_FOR_NO_REASONING = /reasoning[_.]effort\W{0,3}(?:to|is|must be)?\W{0,3}none/i;

/** What a provider's refusals have said about one model. */
interface Lessons extends Corrections {
  outputLimit?: number;
  window?: { tokens: number; tokensPerByte: number };
}

type SentRequest = ModelRequest & Corrections;

/** What a refusal teaches, if that would change the request that was `sent`. */
type Fix = (message: string, sent: SentRequest) => Lessons | undefined;

const FIXES: Fix[] = [learnOutputLimit, learnWindow, learnLimitName, learnNoReasoning];

/** One request gets each fix at most once. A refused request costs nothing, so all its tries are one attempt. */
export function withCorrections(provider: Provider): Provider {
  const lessonsByModel = new Map<string, Lessons>();
  /** For each message whose state was refused, a copy without it. */
  const stateless = new WeakMap<Message, Message>();

  /** A refusal does not say which signature is stale, so all go. Returns whether there were any. */
  function dropStates(messages: readonly Message[]): boolean {
    const signed = messages.filter(({ state }) => state);
    for (const message of signed) stateless.set(message, { role: message.role, content: message.content });
    return signed.length > 0;
  }

  return {
    async send(request, signal, watcher) {
      const lessons = getOrInsert(lessonsByModel, request.model, (): Lessons => ({}));
      const untried = new Set(FIXES);
      while (true) {
        const messages = request.messages.map((message) => stateless.get(message) ?? message);
        const sent = applyLessons({ ...request, messages }, lessons);
        const outcome = await provider.send(sent, signal, watcher);
        if ("reply" in outcome) return { reply: warnOfLostEffort(outcome.reply, sent) };
        if (!("failure" in outcome) || !isFreeRefusal(outcome.failure)) return outcome;
        const { message, staleThinking } = outcome.failure;
        if (staleThinking && dropStates(messages)) continue;
        const fix = [...untried].find((fix) => fix(message, sent));
        if (!fix) return outcome;
        untried.delete(fix);
        Object.assign(lessons, fix(message, sent));
      }
    },
  };
}

function isFreeRefusal({ status, receivedBytes }: ModelFailure): boolean {
  return REFUSAL_STATUSES.includes(status) && receivedBytes === undefined;
}

function applyLessons(request: ModelRequest, { outputLimit = Infinity, window, ...corrections }: Lessons): SentRequest {
  // The size of the prompt is an estimate, so the answer gets half of what seems to be left.
  const room = window ? (window.tokens - window.tokensPerByte * countBytes(request)) / 2 : Infinity;
  const maxTokens = Math.min(request.maxTokens, outputLimit, Math.max(MIN_OUTPUT_TOKENS, Math.floor(room)));
  return { ...request, ...corrections, maxTokens };
}

function warnOfLostEffort(reply: Reply, { model, effort, disablesReasoning }: SentRequest): Reply {
  if (!effort || !disablesReasoning) return reply;
  return { ...reply, warning: `${model} refused the effort ${effort}, so it runs with reasoning_effort "none"` };
}

function learnOutputLimit(message: string, { maxTokens }: SentRequest): Lessons | undefined {
  const outputLimit = NAMES_LIMIT.test(message) && findNumber(message, OUTPUT_LIMITS);
  return outputLimit && outputLimit < maxTokens ? { outputLimit } : undefined;
}

function learnWindow(message: string, sent: SentRequest): Lessons | undefined {
  const tokens = findNumber(message, WINDOWS);
  if (!tokens) return undefined;
  const bytes = countBytes(sent);
  const prompt = findNumber(message, PROMPT_SIZES) ?? bytes / USUAL_BYTES_PER_TOKEN;
  const room = tokens - prompt;
  if (room < MIN_OUTPUT_TOKENS || room >= sent.maxTokens) return undefined;
  return { window: { tokens, tokensPerByte: prompt / bytes } };
}

function learnLimitName(message: string, { renamesLimit }: SentRequest): Lessons | undefined {
  const isAsked = message.includes("max_completion_tokens") && REFUSES_PARAMETER.test(message);
  return isAsked && !renamesLimit ? { renamesLimit: true } : undefined;
}

function learnNoReasoning(message: string, { disablesReasoning }: SentRequest): Lessons | undefined {
  return ASKS_FOR_NO_REASONING.test(message) && !disablesReasoning ? { disablesReasoning: true } : undefined;
}

function findNumber(message: string, patterns: readonly RegExp[]): number | undefined {
  return patterns.map((pattern) => Number(pattern.exec(message)?.[1])).find((number) => number > 0);
}

function countBytes({ system, tools, messages }: ModelRequest): number {
  return countPromptBytes([system, tools, messages.map(({ content }) => content)]);
}
