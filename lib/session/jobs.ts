import type { ToolOutcome } from "../core/runs/effects.ts";
import { failedEnding } from "../core/runs/failure.ts";
import type { Ending } from "../core/runs/history.ts";
import { text } from "../core/models/messages.ts";
import { mainDefinition } from "../core/agents/named.ts";
import { mainProfile, type Profile } from "../core/agents/profile.ts";
import { isFirstRun, type Job, type Start } from "../core/runs/start.ts";
import type { UserPrompt } from "../core/runs/streamed.ts";
import { say } from "../core/text/wording.ts";
import { envelope } from "./children/control.ts";
import { type CommandParts, expandPrompt } from "./commands.ts";
import { feedbackOf } from "./hooks.ts";
import { judge } from "../eval/session/judge.ts";
import type { JobEnding } from "./result.ts";
import type { Run } from "./run.ts";

/** All that differs from one kind of job to the next. The root is agent 0. */
export interface JobPlan {
  /** What the root is in this run. Absent when the job only operates on a child, and the root stays as it was. */
  rootProfile?: Profile;
  /** Whether the root takes turns of a model. */
  rootHasModel: boolean;
  /** Whether the session's MCP servers are started. */
  usesServers: boolean;
  /** `context` is what the `SessionStart` hooks had to say. */
  perform(run: Run, context: string[]): Promise<JobEnding>;
}

export function planOf(start: Start): JobPlan {
  const { job, options, config } = start;
  const profile = (): Profile => mainProfile(mainDefinition(start), options, config);
  switch (job.kind) {
    case "prompt":
      return {
        rootProfile: profile(),
        rootHasModel: true,
        usesServers: true,
        perform: async (run, context) => ({ ending: await converse(run, job, context) }),
      };
    case "review":
      return {
        rootProfile: { ...profile(), type: "review" },
        rootHasModel: false,
        usesServers: false,
        perform: async (run) => (await run.effects.reviewCode()).review(run, job),
      };
    case "judge":
      return {
        rootProfile: { ...profile(), type: "judge" },
        rootHasModel: false,
        usesServers: false,
        perform: async (run) => ({ ending: await judge(run, job.briefs) }),
      };
    case "send":
      return { rootHasModel: false, usesServers: true, perform: async (run) => ({ ending: await send(run, job) }) };
    case "release":
      return { rootHasModel: false, usesServers: false, perform: async (run) => ({ ending: await release(run, job) }) };
  }
}

/** Gives the main agent its prompt, if the `UserPromptSubmit` hooks allow, and lets it work. */
export async function converse(
  run: CommandParts & Pick<Run, "scheduler" | "hooks" | "spawner" | "work">,
  { prompt, command, blocks, isDeferred }: UserPrompt,
  context: string[],
): Promise<Ending> {
  const { start, tree: { main }, scheduler, hooks, spawner } = run;
  const activation = main.activation!;
  if (main.unfinished?.state.ending) return main.unfinished.state.ending;
  if (activation.state.admitted) spawner.resumeAll();
  else {
    const submitted = await hooks.fire(main, "UserPromptSubmit", { fields: { prompt }, signal: activation.signal });
    const refusal = submitted.block ?? submitted.halt;
    if (refusal) return failedEnding("refused", refusal);
    // Hooks that were cut short have not let the prompt pass.
    if (activation.state.interruption) return { ...activation.state.interruption, text: "" };
    const task: ToolOutcome = command ? await expandPrompt(run, command) : { text: blocks ? "" : prompt };
    if (task.isError) return failedEnding("command_failed", task.text);
    const isFirst = isFirstRun(start) && !main.conversation.messages.length && !main.state.inbox.length;
    const opening = isFirst ? mainDefinition(start)?.initialPrompt ?? "" : "";
    const texts = [opening, task.text].filter((part) => part.trim()).map(text);
    const feedback = feedbackOf([...context, ...submitted.context]).map(text);
    scheduler.post(main, ...texts, ...blocks ?? [], ...feedback, ...task.images ?? []);
    activation.admit();
    if (isDeferred) return { status: "completed", text: "" };
  }
  return (await run.work(main)).ending;
}

/** `tasks send` on a finished session. The report also waits in the parent's inbox for its next run. */
async function send(
  { tree, lifecycle, spawner, control }: Pick<Run, "tree" | "lifecycle" | "spawner" | "control">,
  { agent: id, message }: Job & { kind: "send" },
): Promise<Ending> {
  const child = tree.get(id);
  if (!child?.parent) return failedEnding("refused", say("noSuchAgent", { id }));
  if (child.state.ending) return child.state.ending;
  if (child.state.activation) spawner.resumeAll();
  else {
    const obstacle = control.obstacleTo(child);
    if (obstacle) return failedEnding("refused", obstacle);
    lifecycle.start(child, { message: envelope("operator", message), waiter: child.parent, background: true });
  }
  return await child.activation!.done;
}

/** `tasks release` on a finished session. */
async function release({ control }: Pick<Run, "control">, job: Job & { kind: "release" }): Promise<Ending> {
  const { text, isError } = await control.release("operator", job.agent);
  return isError ? failedEnding("refused", text) : { status: "completed", text };
}
