/** Rate limits for the simulation, and what must hold under them. */
import assert from "node:assert/strict";
import type { ModelFailure } from "../../core/models/provider.ts";
import { Dice } from "./dice.ts";
import type { Trace } from "./invariants.ts";
import type { Performed } from "./world.ts";

/** A stretch of time in which the provider takes only `capacity` requests at once, and answers the rest with a 429. */
export interface Storm {
  from: number;
  until: number;
  capacity: number;
  retryAfterMs?: number;
}

const MESSAGE = "a storm of 429s";

/** Some seeds have a storm. It always lets some requests through, or else ends within one request's retries. */
export function drawStorm(seed: number): Storm | undefined {
  const dice = new Dice(`storm ${seed}`);
  if (dice.chance(0.7)) return undefined;
  const from = dice.pick(0, dice.between(0, 3000));
  const capacity = dice.between(0, 3);
  if (capacity) return { from, until: from + 60_000, capacity, retryAfterMs: dice.pick(undefined, 0, 50, 2000) };
  const lengthMs = dice.between(100, 20_000);
  return { from, until: from + lengthMs, capacity, retryAfterMs: Math.ceil(lengthMs / 2) };
}

/** The 429 that a request gets at `now`, if it gets one. */
export function refusalIn(storm: Storm, now: number, performed: readonly Performed[]): ModelFailure | undefined {
  if (now < storm.from || now >= storm.until) return undefined;
  const served = performed.filter((effect) => effect.request.kind === "model" && effect.to > now && !isRefused(effect));
  if (served.length < storm.capacity) return undefined;
  return { message: MESSAGE, status: 429, retryable: true, retryAfterMs: storm.retryAfterMs };
}

export function isRefused(effect: Performed): boolean {
  return getModelFailure(effect)?.message === MESSAGE;
}

/** Nobody fails for a rate limit that lifts, and nobody sends a request during a pause. */
export function checkPace({ start, result, history, performed }: Trace): void {
  // Other failures use up retries too.
  if (performed.some((effect) => getModelFailure(effect) && !isRefused(effect))) return;
  const refused = performed.filter(isRefused);
  const pauses = refused.map((effect) => ({
    from: effect.to,
    to: effect.to + (getModelFailure(effect)?.retryAfterMs ?? 0),
  }));
  if (pauses.some(({ to }) => to > start.options.timeoutSeconds * 1000)) return;

  assert.ok(!JSON.stringify([result, history.agents]).includes(MESSAGE), "an agent failed for a rate limit that lifts");
  for (const { key, from } of performed.filter(({ request }) => request.kind === "model")) {
    assert.ok(!pauses.some((pause) => pause.from < from && from < pause.to), `${key} was sent during a pause`);
  }
}

function getModelFailure({ request, outcome }: Performed): ModelFailure | undefined {
  return request.kind === "model" && "failure" in outcome ? outcome.failure : undefined;
}
