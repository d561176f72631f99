import { isCacheMarked } from "../core/models/messages.ts";
import { fingerprintOf } from "../core/models/thinking.ts";
import type { Outcome } from "../core/runs/effects.ts";
import type { Agent } from "./agent.ts";
import type { EffectClient } from "./effect_client.ts";
import type { Prompt } from "./model_client.ts";

/** An entry can be read once its response has begun, which the session does not see. By now it usually has. */
const MAX_WAIT_MS = 20_000;

/** Of the first requests that share a marked prefix, lets one write the cache entry before the others go to read it. */
export class CacheGate {
  private readonly written = new Set<string>();
  /** For each prefix that is being written, how to wake those that wait for it. */
  private readonly writing = new Map<string, (() => void)[]>();

  constructor(private readonly effects: EffectClient) {}

  /** Sends `prompt` by calling `attempt`, once its turn has come. */
  pass(agent: Agent, prompt: Prompt, attempt: () => Promise<Outcome<"model">>): Promise<Outcome<"model">> {
    const { route: { provider, model, effort }, system, tools, messages, turn } = prompt;
    const first = messages[0]?.content[0];
    if (turn > 1 || !first || !isCacheMarked(first)) return attempt();
    return this.inTurn(agent, fingerprintOf([provider, model, effort, system, tools, first]), attempt);
  }

  private async inTurn(agent: Agent, key: string, attempt: () => Promise<Outcome<"model">>): Promise<Outcome<"model">> {
    // When the writer fails, the first to wake takes its place.
    while (this.writing.has(key)) {
      const hasTimedOut = await this.wait(agent, this.writing.get(key)!);
      if (agent.activation!.signal.aborted) return { cancelled: true };
      if (hasTimedOut) return await attempt();
    }
    if (this.written.has(key)) return await attempt();
    const waiters: (() => void)[] = [];
    this.writing.set(key, waiters);
    try {
      const outcome = await attempt();
      if ("reply" in outcome) this.written.add(key);
      return outcome;
    } finally {
      this.writing.delete(key);
      for (const wake of waiters) wake();
    }
  }

  private async wait(agent: Agent, waiters: (() => void)[]): Promise<boolean> {
    const { signal } = agent.activation!;
    const waiting = new AbortController();
    const wake = (): void => waiting.abort();
    waiters.push(wake);
    signal.addEventListener("abort", wake);
    const hasTimedOut = await this.effects.sleep(agent, "cache", MAX_WAIT_MS, waiting.signal);
    signal.removeEventListener("abort", wake);
    return hasTimedOut;
  }
}
