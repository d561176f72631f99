import type { AgentProgress } from "./events.ts";
import type { AgentHistory, AgentState, RunState } from "./history.ts";
import { type Nanos, NANOS_PER_USD } from "../models/usage.ts";
import type { SavedAgent } from "./profile.ts";

export const MAIN_ID = "0";

/** An agent that has done nothing in this run. */
export const IDLE: RunState = {
  activation: null,
  ending: null,
  turns: 0,
  requests: 0,
  shellDir: null,
  backgroundCommands: [],
  flags: [],
  keptWorktree: null,
};

/** The state in which a run that starts at logical time `now` finds an agent of an earlier one. */
export function restoredState(saved: SavedAgent, now: number): AgentState {
  const { id: _id, history: _history, idleLeftMs, unfinished, ...lasting } = saved;
  return { ...lasting, ...IDLE, ...unfinished?.state, releaseAt: idleLeftMs === undefined ? null : now + idleLeftMs };
}

/** A released agent takes no more messages. */
export function isReleased({ activation, releaseAt }: AgentState, now: number): boolean {
  return !activation && releaseAt !== null && now >= releaseAt;
}

export function describeAgentProgress(
  id: string,
  { profile, activation, status, turns }: AgentState,
  cost: Nanos,
): AgentProgress {
  return {
    id,
    type: profile.type,
    ...profile.step && { label: profile.step.label, phase: profile.step.phase },
    model: profile.route.model,
    status: activation ? "running" : status,
    turns,
    costUsd: cost / NANOS_PER_USD,
  };
}

export function readAgentProgress({ id, state, charges }: AgentHistory): AgentProgress {
  return describeAgentProgress(id, state, charges.reduce((sum, { cost }) => sum + cost, 0));
}

/** Empty for the main agent. */
export function getParentId(id: string): string {
  return id.split(".").slice(0, -1).join(".");
}

/** Orders agents as a tree is read: `0.2` before `0.2.1` before `0.10`. */
export function byId(a: { id: string }, b: { id: string }): number {
  const [left, right] = [a.id.split("."), b.id.split(".")];
  const at = left.findIndex((step, i) => step !== right[i]);
  return at < 0 ? left.length - right.length : Number(left[at]) - Number(right[at] ?? 0);
}
