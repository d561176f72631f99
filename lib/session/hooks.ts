import type { Fields } from "../core/data.ts";
import type { Hook, HookEvent } from "../core/hooks/config.ts";
import { matches } from "../core/hooks/matcher.ts";
import { type HookVerdict, joinVerdicts, readHook } from "../core/hooks/verdict.ts";
import { childMode, type Mode } from "../core/permissions/mode.ts";
import type { Start } from "../core/start.ts";
import type { Agent } from "./agent.ts";
import { GRACE_MS, type Run } from "./run.ts";

export function transcriptPath({ folder }: Start, agentId: string): string {
  return `${folder}/agents/${agentId}.jsonl`;
}

/** Worked out anew each time, so that today's flags bind an agent that an earlier run spawned. */
export function modeOf(run: Run, agent: Agent): Mode {
  if (agent.parent) return childMode(modeOf(run, agent.parent), agent.profile.mode);
  return run.start.options.permissionMode ?? childMode(run.config.policy.defaultMode ?? "default", agent.profile.mode);
}

export interface Firing {
  /** What matchers are tried on. Without one, every hook of the event runs. */
  subject?: string;
  fields?: Fields;
  /** Names the tool call that this belongs to. */
  step?: string;
  /** Without one, the hooks run even when the agent has been stopped. */
  signal?: AbortSignal;
}

/** Runs the hooks of one event side by side, and joins their answers. */
export async function fireHooks(run: Run, agent: Agent, event: HookEvent, firing: Firing): Promise<HookVerdict> {
  const hooks = hooksFor(run, agent, event, firing.subject);
  if (!hooks.length) return joinVerdicts([]);
  // Until a child is admitted, the worktree that it once had may not exist.
  const cwd = agent.worktree && !agent.activation?.admitted ? run.start.cwd : run.workspaceOf(agent);
  const input = {
    session_id: run.start.sessionId,
    transcript_path: transcriptPath(run.start, "0"),
    cwd,
    hook_event_name: event,
    permission_mode: modeOf(run, agent),
    model: agent.profile.route.model,
    ...agent.parent && { agent_id: agent.id, agent_type: agent.profile.type },
    ...firing.fields,
  };
  const signal = firing.signal ?? (run.halted ? undefined : run.grace.signal);
  const verdict = joinVerdicts(
    await Promise.all(hooks.map(async (configured, i) => {
      const hook = run.halted ? { ...configured, timeoutMs: Math.min(configured.timeoutMs, GRACE_MS) } : configured;
      const step = `${firing.step ? `${firing.step}.` : ""}${event}.${i + 1}`;
      const outcome = await run.ask(agent, step, { kind: "hook", hook, input, cwd }, signal);
      const ended = "fault" in outcome ? { code: 1, stdout: "", stderr: outcome.fault } : outcome;
      return readHook(hook, ended, run.config.policy.hooksFailOpen, run.say);
    })),
  );
  for (const warning of verdict.warnings) run.report.warn(warning);
  return verdict;
}

function hooksFor(run: Run, agent: Agent, event: HookEvent, subject: string | undefined): Hook[] {
  const fits = (hook: Hook): boolean =>
    hook.event === event && (subject === undefined || matches(hook.matcher, subject));
  // In a child's frontmatter, `Stop` means that child's ending.
  const own = agent.profile.hooks.map((hook): Hook =>
    agent.parent && hook.event === "Stop" ? { ...hook, event: "SubagentStop" } : hook
  );
  const hooks = [...run.config.policy.hooks, ...own].filter(fits);
  const isSame = (a: Hook, b: Hook): boolean =>
    a.run === b.run && a.projectDir === b.projectDir && a.pluginDir === b.pluginDir;
  return hooks.filter((hook, i) => hooks.findIndex((other) => isSame(hook, other)) === i);
}

/** Asks the `Stop` or `SubagentStop` hooks whether an agent may end. */
export function fireStop(run: Run, agent: Agent, lastMessage: string, wasBlocked: boolean): Promise<HookVerdict> {
  const fields = { stop_hook_active: wasBlocked, last_assistant_message: lastMessage };
  if (!agent.parent) return fireHooks(run, agent, "Stop", { fields, signal: agent.activation?.signal });
  const path = transcriptPath(run.start, agent.id);
  return fireHooks(run, agent, "SubagentStop", {
    subject: agent.profile.type,
    fields: { ...fields, agent_transcript_path: path },
  });
}

/** What hooks had to say, as the model reads it. */
export function feedbackOf(run: Run, texts: readonly (string | undefined)[]): string[] {
  return texts.flatMap((text) => text ? run.say("hookFeedback", { text }) : []);
}
