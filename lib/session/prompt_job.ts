import { findNamedJob } from "../core/agents/named_jobs.ts";
import { MissingOperand } from "../core/bad_input.ts";
import { childRoute } from "../core/models/route.ts";
import type { ToolOutcome } from "../core/runs/effects.ts";
import { failedEnding } from "../core/runs/failure.ts";
import { text } from "../core/models/messages.ts";
import { mainDefinition } from "../core/agents/named.ts";
import type { Job, RunPlan } from "../core/runs/job.ts";
import { isFirstRun } from "../core/runs/start.ts";
import type { UserPrompt } from "../core/runs/streamed.ts";
import { say } from "../core/text/wording.ts";
import { defuse } from "../core/text/defuse.ts";
import type { RunningAgent } from "./agent.ts";
import { type CommandParts, expandPrompt } from "./commands.ts";
import { renderHookFeedback } from "./hooks.ts";
import type { SessionJob } from "./job.ts";
import type { JobEnding } from "./result.ts";
import type { Run } from "./run.ts";

/** With `streamed`, `prompt` is empty. */
export interface PromptJob extends Job {
  kind: "prompt";
  prompt: string;
}

/** `deputy -p`: the main agent works on a prompt. */
export const PROMPT_JOB: SessionJob<PromptJob> = {
  root: "main",
  tools: "all",
  listRoutes(plan, main) {
    requirePrompt(plan);
    const model = plan.job.command?.model;
    return model ? [main, childRoute(model, undefined, main, plan.config.models)] : [main];
  },
  perform: (run, job, context, main) => converse(run, main, job, context),
};

/** Gives the main agent its prompt, if the `UserPromptSubmit` hooks allow, and lets it work. */
export async function converse(
  run: CommandParts & Pick<Run, "scheduler" | "hooks" | "spawner" | "work" | "performNamedJob">,
  main: RunningAgent,
  { prompt, command, blocks, isDeferred }: UserPrompt,
  context: string[],
): Promise<JobEnding> {
  const { start, scheduler, hooks, spawner } = run;
  const { activation } = main;
  const job = command?.jobKind ? findNamedJob(start.config, command, start.cwd) : undefined;
  if (!job && main.unfinished?.state.ending) return { ending: main.unfinished.state.ending };
  if (activation.state.admitted) spawner.resumeAll();
  else {
    const submitted = await hooks.fire(main, "UserPromptSubmit", { fields: { prompt }, signal: activation.signal });
    const refusal = submitted.block ?? submitted.halt;
    if (refusal) return { ending: failedEnding("refused", refusal) };
    // Hooks that were cut short have not let the prompt pass.
    if (activation.state.interruption) return { ending: { ...activation.state.interruption, text: "" } };
    const task: ToolOutcome = command && !job
      ? await expandPrompt(run, main, command)
      : { text: blocks || job ? "" : prompt };
    if (task.isError) return { ending: failedEnding("command_failed", task.text) };
    const isFirst = isFirstRun(start) && !main.conversation.messages.length && !main.state.inbox.length;
    const opening = isFirst ? mainDefinition(start)?.initialPrompt ?? "" : "";
    const texts = [opening, task.text].filter((part) => part.trim()).map(text);
    const feedback = renderHookFeedback([...context, ...submitted.context]).map(text);
    scheduler.post(main, ...texts, ...blocks ?? [], ...feedback, ...task.images ?? []);
    activation.admit();
    if (isDeferred && !job) return { ending: { status: "completed", text: "" } };
  }
  if (!command || !job) return { ending: (await run.work(main)).ending };

  const args = [command.args, command.piped].filter(Boolean).join("\n\n") || undefined;
  const ended = await run.performNamedJob({ job, args, caller: main });
  // No model took part, and a later prompt may be about the outcome.
  const outcome = defuse(ended.ending.failure?.message ?? ended.ending.text).text;
  scheduler.post(main, text(say("namedJobEnded", { name: job.name, outcome })));
  return ended;
}

/** The main agent's `initialPrompt` can stand in for a prompt, but only in a session's first job. */
function requirePrompt(plan: RunPlan<PromptJob>): void {
  const { job, earlier } = plan;
  if (job.streamed || job.prompt.trim()) return;
  if (mainDefinition(plan)?.initialPrompt && earlier.every(({ unfinished }) => unfinished)) return;
  throw new MissingOperand("there is no prompt: give it as an argument, or on stdin");
}

export function isPrompt(job: Job): job is PromptJob {
  return job.kind === "prompt";
}
