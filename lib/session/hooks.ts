import { MAIN_ID } from "../core/agents/agent_state.ts";
import type { Fields } from "../core/data.ts";
import type { HookEvent } from "../core/hooks/config.ts";
import { hooksFor } from "../core/hooks/select.ts";
import { type HookVerdict, joinVerdicts, readHook } from "../core/hooks/verdict.ts";
import { modeOf } from "../core/permissions/agent_scope.ts";
import type { Call } from "../core/permissions/decide.ts";
import { transcriptPath } from "../core/runs/start.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import type { Run } from "./run.ts";

/** How long a closing hook may hold up a run that has been halted. */
export const GRACE_MS = 5000;

export interface Firing {
  /** What matchers are tried on. Without one, every hook of the event runs. */
  subject?: string;
  fields?: Fields;
  /** The tool call that each hook's `if` is tried on. */
  call?: Call;
  /** Names the tool call that this belongs to. */
  step?: string;
  /** Without one, the hooks run even when the agent has been stopped. These are the closing hooks. */
  signal?: AbortSignal;
}

/** Runs the hooks that bind an agent. */
export class Hooks {
  private readonly grace = new AbortController();

  constructor(
    private readonly run: Pick<Run, "start" | "tree" | "effects" | "scheduler" | "reporter" | "permissions">,
  ) {}

  /** Aborts the closing hooks that were under way when the run was halted. */
  endGrace(): void {
    this.grace.abort();
  }

  /** Runs the hooks of one event side by side, and joins their answers. */
  async fire(agent: Agent, event: HookEvent, firing: Firing): Promise<HookVerdict> {
    const { start, tree, effects, scheduler: { halted }, reporter } = this.run;
    const { policy } = start.config;
    const bound = { settings: policy.hooks, frontmatter: agent.profile.hooks, isChild: !!agent.parent };
    const hooks = hooksFor(bound, event, firing.subject);
    if (!hooks.length) return joinVerdicts([]);
    // Until a child is admitted, the worktree that it once had may not exist.
    const cwd = agent.state.worktree && !agent.state.activation?.admitted ? start.cwd : tree.workspaceOf(agent);
    const input = {
      session_id: start.sessionId,
      transcript_path: transcriptPath(start, MAIN_ID),
      cwd,
      hook_event_name: event,
      permission_mode: modeOf(agent.lineage, start),
      model: agent.profile.route.model,
      ...agent.parent && { agent_id: agent.id, agent_type: agent.profile.type },
      ...firing.fields,
    };
    const signal = firing.signal ?? (halted ? undefined : this.grace.signal);
    const prefix = `${firing.step ? `${firing.step}.` : ""}${event}`;
    const coverageOf = firing.call && hooks.some((hook) => hook.if)
      ? await this.run.permissions.coverage(agent, firing.call, prefix)
      : undefined;
    const verdicts = hooks.map(async (configured, i) => {
      const coverage = configured.if ? coverageOf?.(configured.if) ?? "part" : "all";
      if (coverage === "none") return joinVerdicts([]);
      const hook = halted ? { ...configured, timeoutMs: Math.min(configured.timeoutMs, GRACE_MS) } : configured;
      const step = `${prefix}.${i + 1}`;
      const outcome = await effects.perform(agent, step, { kind: "hook", hook, input, cwd }, signal);
      const verdict = readHook(hook, outcome, policy.hooksFailOpen);
      // An allow for `git status` must not carry `git status && rm -r .` with it.
      const overreaches = coverage === "part" && verdict.permission?.behavior === "allow";
      return overreaches ? { ...verdict, permission: undefined } : verdict;
    });
    const verdict = joinVerdicts(await Promise.all(verdicts));
    for (const warning of verdict.warnings) reporter.warn(warning);
    return verdict;
  }

  /** Asks the `Stop` or `SubagentStop` hooks whether an agent may end. */
  fireStop(agent: Agent, lastMessage: string, wasBlocked: boolean): Promise<HookVerdict> {
    const fields = { stop_hook_active: wasBlocked, last_assistant_message: lastMessage };
    if (!agent.parent) return this.fire(agent, "Stop", { fields, signal: agent.activation?.signal });
    return this.fire(agent, "SubagentStop", {
      subject: agent.profile.type,
      fields: { ...fields, agent_transcript_path: transcriptPath(this.run.start, agent.id) },
    });
  }
}

/** What hooks had to say, as the model reads it. */
export function feedbackOf(texts: readonly (string | undefined)[]): string[] {
  return texts.flatMap((text) => text ? say("hookFeedback", { text }) : []);
}
