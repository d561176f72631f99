/** What an `Agent` call would start. Sessions and property checks share this code. */
import type { Fields } from "../data.ts";
import type { Config } from "../runs/config.ts";
import type { ToolOutcome } from "../runs/effects.ts";
import { say } from "../text/wording.ts";
import { toolError } from "./call.ts";
import { chooseLane, type Resolved, resolveDispatch, unknownTypeMessage } from "./dispatch.ts";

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
