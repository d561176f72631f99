import { isCacheMarked } from "../core/models/messages.ts";
import { fingerprintPrefix } from "../core/models/thinking.ts";
import type { Outcome } from "../core/runs/effects.ts";
import type { Agent } from "./agent.ts";
import type { EffectClient } from "./effect_client.ts";
import type { Prompt } from "./model_client.ts";

/** A cache entry is readable once its response starts. The session cannot see that, so it waits at most this long. */
const MAX_WAIT_MS = 20_000;

/** When requests share a cached prefix, sends one first to write the cache entry, so that the others can read it. */
export class CacheGate {
  private readonly written = new Set<string>();
  /** For each prefix that is being written, a signal that aborts when the writing request ends. */
  private readonly writing = new Map<string, AbortSignal>();

  constructor(private readonly effects: EffectClient) {}

  /** Sends `prompt` by calling `attempt`, once its turn has come. */
  pass(
    agent: Agent,
    prompt: Prompt,
    signal: AbortSignal,
    attempt: () => Promise<Outcome<"model">>,
  ): Promise<Outcome<"model">> {
    const { route: { provider, model, effort }, system, tools, messages, turn } = prompt;
    const first = messages[0]?.content[0];
    if (turn > 1 || !first || !isCacheMarked(first)) return attempt();
    return this.inTurn(agent, fingerprintPrefix([provider, model, effort, system, tools, first]), signal, attempt);
  }

  private async inTurn(
    agent: Agent,
    key: string,
    signal: AbortSignal,
    attempt: () => Promise<Outcome<"model">>,
  ): Promise<Outcome<"model">> {
    // When the writer fails, the first to wake takes its place.
    for (let write; (write = this.writing.get(key));) {
      const hasTimedOut = await this.effects.sleep(agent, "cache", MAX_WAIT_MS, AbortSignal.any([signal, write]));
      if (signal.aborted) return { cancelled: true };
      if (hasTimedOut) return await attempt();
    }
    if (this.written.has(key)) return await attempt();
    const write = new AbortController();
    this.writing.set(key, write.signal);
    try {
      const outcome = await attempt();
      if ("reply" in outcome) this.written.add(key);
      return outcome;
    } finally {
      this.writing.delete(key);
      write.abort();
    }
  }
}
