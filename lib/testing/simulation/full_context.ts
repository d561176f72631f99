/** A provider whose context window is far smaller than deputy believes, and what must hold when it fills. */
import assert from "node:assert/strict";
import type { ModelOutcome, ModelRequest } from "../../core/models/provider.ts";
import { Dice } from "./dice.ts";
import type { Trace } from "./invariants.ts";

const TOO_LONG = "the context window is full";
/** A reviewer's first message holds its instructions, which no summary can shorten. */
const BRIEF_CHARS = 3000;

/** The refusal of a request whose messages are more than this seed's provider takes. Half of the seeds have no limit. */
export function simulateOverflow(seed: number, { messages }: ModelRequest): ModelOutcome | undefined {
  const maxChars = new Dice(`window ${seed}`).pick(undefined, undefined, 3000, 8000);
  const sent = JSON.stringify(messages);
  const allowance = sent.includes("<change-under-review>") ? BRIEF_CHARS : 0;
  if (maxChars === undefined || sent.length <= maxChars + allowance) return undefined;
  return { failure: { message: TOO_LONG, status: 400, retryable: false, tooLong: true } };
}

/** Nobody dies of a full context, unless a `PreCompact` hook forbade the summary. */
export function checkFullContexts({ result, performed }: Trace): void {
  const forbade = (id: string): boolean =>
    performed.some(({ key, outcome }) =>
      key.startsWith(`${id}:`) && key.includes("PreCompact") && "code" in outcome && outcome.code === 2
    );
  for (const { agent_id: id, error } of result.agents) {
    const cause = id === "0" ? error ?? result.errors?.[0] : error;
    // A review fails with the cause of its reviewer, whose own row is checked.
    const isPassedOn = id === "0" && result.terminal_reason !== "api_error";
    assert.ok(!cause?.includes(TOO_LONG) || isPassedOn || forbade(id), `${id} died of a full context`);
  }
}
