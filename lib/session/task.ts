import type { Definition } from "../core/definitions/definition.ts";
import { executionFailure } from "../core/runs/failure.ts";
import type { Failure } from "../core/runs/history.ts";
import type { Block } from "../core/models/messages.ts";
import type { Profile } from "../core/runs/profile.ts";
import type { JsonSchema } from "../core/schemas/output.ts";
import type { ToolLists } from "../core/permissions/sanitize.ts";
import type { Agent } from "./agent.ts";
import type { Run } from "./run.ts";

/** Work that deputy itself gives to a fresh agent, and whose answer deputy itself reads. */
export interface Task<Value> {
  /** The id that its agent gets, which also names that agent's parent. */
  id: string;
  profile: Profile;
  prompt: string;
  /** A block that stands before the prompt, and that other tasks start with too. */
  opening?: Block;
  /** What the agent is told before the last turn that it may take. */
  lastTurnNote?: string;
  schema: JsonSchema;
  /** The only tools that it has. */
  lists: ToolLists;
  definition?: Definition;
  /** Returns what is wrong with an answer that fits the schema. The agent is asked to correct that. */
  check?(value: Value, agent: Agent): Promise<string[]>;
}

/**
 * Runs a task to a checked value. Anything short of that is a failure. In a run that finishes a killed one, a task that
 * had ended is not run again, and one that had begun goes on.
 */
export async function runTask<Value>(
  { tree, lifecycle }: Pick<Run, "tree" | "lifecycle">,
  { id, profile, prompt, opening, lastTurnNote, schema, lists, definition, check }: Task<Value>,
): Promise<{ value: Value } | { failure: Failure }> {
  const agent = tree.get(id) ?? tree.add(id, { ...profile, schema });
  // A second answer must not erase the first.
  const answerRules = {
    onePerResponse: true,
    lastTurnNote,
    check: check && ((value: unknown) => check(value as Value, agent)),
  };
  const assignment = {
    opening,
    message: prompt,
    waiter: agent.parent!,
    background: false,
    definition,
    lists,
    answerRules,
  };
  const { status, output, failure } = agent.state.ending ?? (await lifecycle.start(agent, assignment))!.ending;
  if (status === "completed" && output) return { value: output.value as Value };
  return { failure: failure ?? executionFailure(status, status) };
}
