import { executionFailure } from "../core/runs/failure.ts";
import { say } from "../core/text/wording.ts";
import type { RunningAgent } from "./agent.ts";
import type { Run } from "./run.ts";

type Parts = Pick<Run, "scheduler" | "hooks" | "reporter">;

/** Returns what the hooks have to say to the model. */
export async function fireSessionStart(
  { scheduler, hooks, reporter }: Parts,
  main: RunningAgent,
  source: "startup" | "resume" | "clear",
): Promise<string[]> {
  const firing = { subject: source, fields: { source }, signal: main.activation.signal };
  const { halt, block, context } = await hooks.fire(main, "SessionStart", firing);
  if (halt) scheduler.halt(executionFailure("hook_stopped", halt));
  else if (block) reporter.warn(say("hookCannotBlock", { reason: block }));
  return context;
}

export async function fireSessionEnd(
  { hooks, reporter }: Parts,
  main: RunningAgent,
  reason: "clear" | "other",
): Promise<void> {
  const { block } = await hooks.fire(main, "SessionEnd", { subject: reason, fields: { reason } });
  if (block) reporter.warn(say("hookCannotBlock", { reason: block }));
}
