/** What an `Agent` call would start. A session and a property both ask here. */
import type { Fields } from "../data.ts";
import type { Profile } from "../runs/profile.ts";
import { namesOfModel } from "./agent_rules.ts";
import type { Call } from "../permissions/decide.ts";
import type { Mode } from "../permissions/mode.ts";
import type { Config } from "../runs/config.ts";
import type { ToolOutcome } from "../runs/effects.ts";
import { say } from "../text/wording.ts";
import { toolError } from "./call.ts";
import { chooseLane, type Resolved, resolveDispatch, unknownTypeMessage } from "./dispatch.ts";
import { childProfile } from "./profile.ts";

export interface SpawnPlan {
  dispatch: Resolved;
  background: boolean;
  isolated: boolean;
}

/** What the call's input would start and in which lane, or why it cannot. */
export function planSpawn(input: Fields, { definitions, features }: Config): SpawnPlan | ToolOutcome {
  const type = String(input.subagent_type ?? "");
  const dispatch = resolveDispatch(type, definitions);
  if (dispatch.kind === "unknown") return toolError(unknownTypeMessage(type, dispatch));
  const isolated = input.isolation === "worktree";
  const background = typeof input.run_in_background === "boolean" ? input.run_in_background : undefined;
  const lane = chooseLane(dispatch.definition, { background, isolated }, features);
  if ("lane" in lane) return { dispatch, background: lane.lane === "background", isolated };
  const phrase = lane.refused === "worktree" ? "ephemeralWorktree" : "ephemeralBackground";
  return toolError(say(phrase, { type: dispatch.type }));
}

/** Rules see the model that a child would get, whether the call, its definition or its parent supplies it. */
export function withModelNames(call: Call, caller: { id: string; profile: Profile }, mode: Mode, config: Config): Call {
  if (call.tool !== "Agent") return call;
  const dispatch = resolveDispatch(call.subject, config.definitions);
  if (dispatch.kind === "unknown") return call;
  const spawn = { id: caller.id, model: call.input.model as string | undefined, parentMode: mode };
  const { route } = childProfile(dispatch, spawn, caller.profile, config);
  return { ...call, modelNames: namesOfModel(route.model, config.models) };
}
