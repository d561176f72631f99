import { buildHookInput } from "../core/agents/hook_input.ts";
import type { Fields } from "../core/data.ts";
import type { CommandHook, Hook, HookEvent } from "../core/hooks/config.ts";
import { describeHookResponse } from "../core/runs/hook_events.ts";
import { isEnabled } from "../core/agents/hook_limits.ts";
import { text } from "../core/models/messages.ts";
import type { Outcome } from "../core/runs/effects.ts";
import { askPromptHook } from "./prompt_hook.ts";
import { hooksFor, identifyHook } from "../core/hooks/select.ts";
import { type HookVerdict, joinVerdicts, readHook } from "../core/hooks/verdict.ts";
import { resolveAgentMode } from "../core/agents/agent_scope.ts";
import type { Call } from "../core/permissions/decide.ts";
import { transcriptPath } from "../core/runs/start.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import type { Run } from "./run.ts";

/** How long a closing hook may hold up a run that has been halted. */
export const GRACE_MS = 5000;

type HookRun = { hook: Hook; input: Fields; cwd: string };
type Running = Promise<Outcome<"hook">>;

export interface Firing {
  /** What matchers are tried on. Without one, every hook of the event runs. */
  subject?: string;
  /** A function is called only if there is a hook to run. */
  fields?: Fields | (() => Fields);
  /** The tool call that each hook's `if` is tried on. */
  call?: Call;
  /** Names the tool call that this belongs to. */
  step?: string;
  /** Without one, the hooks run even when the agent has been stopped. These are the closing hooks. */
  signal?: AbortSignal;
}

const NO_VERDICT = joinVerdicts([]);

/** Runs the hooks that bind an agent. */
export class Hooks {
  private readonly grace = new AbortController();
  private readonly background = new AbortController();
  /** The identities of the `once` hooks that have run. */
  private readonly spent = new Set<string>();
  /** What background and `PostToolBatch` hooks have said since each agent's last tool result. */
  private readonly late = new Map<Agent, string[]>();
  private promptCount = 0;

  constructor(
    private readonly run: Pick<Run, "start" | "tree" | "effects" | "scheduler" | "reporter" | "permissions" | "model">,
  ) {}

  /** Aborts the closing hooks that were under way when the run was halted. */
  endGrace(): void {
    this.grace.abort();
  }

  /** Kills the hooks that nothing waits for. */
  endBackground(): void {
    this.background.abort();
  }

  addLateContext(agent: Agent, context: readonly string[]): void {
    this.late.set(agent, [...this.takeLateContext(agent), ...context]);
  }

  takeLateContext(agent: Agent): string[] {
    return this.late.get(agent)?.splice(0) ?? [];
  }

  private mayRun(hook: Hook): boolean {
    const { policy } = this.run.start.config;
    const setting = policy.onlyManagedHooks;
    if (!setting || isEnabled(hook, policy)) return !this.spent.has(identifyHook(hook));
    const { event, origin } = hook;
    this.run.reporter.warn(say("hookDisabled", { event, origin, setting }));
    return false;
  }

  private async finishInBackground(agent: Agent, hook: CommandHook, running: Running): Promise<void> {
    const { tree, scheduler, reporter } = this.run;
    const outcome = await running;
    if (this.background.signal.aborted) return;
    const { block, context, warnings } = readHook({ ...hook, onFailure: "continue" }, outcome, true);
    const wakes = hook.background === "rewake" && "code" in outcome && outcome.code === 2;
    const reader = wakes && [agent, tree.main].find((one) => scheduler.isOpen(one));
    if (reader) scheduler.post(reader, ...renderHookFeedback([block]).map(text));
    else if (block) reporter.warn(block);
    for (const warning of warnings) reporter.warn(warning);
    this.addLateContext(agent, context);
  }

  /** Under `--include-hook-events`, reports that a hook has started, and later how it ended. */
  private announced(agent: Agent, { event }: Hook, { subject }: Firing, running: Running): Running {
    const { start, reporter } = this.run;
    if (!start.options.includeHookEvents) return running;
    const about = {
      hook_id: reporter.nextStamp().uuid,
      hook_name: subject ? `${event}:${subject}` : event,
      hook_event: event,
      agent_id: agent.id,
    };
    reporter.system("hook_started", about);
    return running.then((outcome) => {
      reporter.system("hook_response", { ...about, ...describeHookResponse(outcome) });
      return outcome;
    });
  }

  /** Starts a hook that is waited for. A `prompt` hook asks a model, and the host runs every other type. */
  private begin(agent: Agent, step: string, { hook, input, cwd }: HookRun, signal?: AbortSignal): Running {
    if (hook.type === "unsupported") return Promise.resolve({ fault: say("hookUnsupported", { what: hook.feature }) });
    if (hook.type !== "prompt") {
      return this.run.effects.perform(agent, step, { kind: "hook", hook, input, cwd }, signal);
    }
    return askPromptHook(this.run, agent, { hook, input, sequence: this.promptCount++ }, signal);
  }

  /** Runs the hooks of one event side by side, and joins their answers. */
  async fire(agent: Agent, event: HookEvent, firing: Firing): Promise<HookVerdict> {
    const { start, tree, effects, scheduler: { halted }, reporter } = this.run;
    const { policy } = start.config;
    const bound = { settings: policy.hooks, frontmatter: agent.profile.hooks, isChild: !!agent.parent };
    const hooks = hooksFor(bound, event, firing.subject).filter((hook) => this.mayRun(hook));
    if (!hooks.length) return NO_VERDICT;
    // Until a child is admitted, the worktree that it once had may not exist.
    const cwd = agent.state.worktree && !agent.state.activation?.admitted ? start.cwd : tree.getWorkspace(agent);
    const { id, profile, parent, lineage } = agent;
    const caller = { id, profile, isChild: !!parent, mode: resolveAgentMode(lineage, start), cwd };
    const session = { sessionId: reporter.sessionId, folder: start.folder };
    const fields = typeof firing.fields === "function" ? firing.fields() : firing.fields;
    const input = { ...buildHookInput(event, session, caller), ...fields };
    const signal = firing.signal ?? (halted ? undefined : this.grace.signal);
    const prefix = `${firing.step ? `${firing.step}.` : ""}${event}`;
    const measureRule = firing.call && hooks.some((hook) => hook.if)
      ? await this.run.permissions.coverage(agent, firing.call, prefix)
      : undefined;
    const verdicts = hooks.map(async (configured, i) => {
      const coverage = configured.if ? measureRule?.(configured.if) ?? "part" : "all";
      if (coverage === "none") return NO_VERDICT;
      const hook = halted ? { ...configured, timeoutMs: Math.min(configured.timeoutMs, GRACE_MS) } : configured;
      const step = `${prefix}.${i + 1}`;
      if (hook.type === "command" && hook.background) {
        if (hook.once) this.spent.add(identifyHook(hook));
        const running = effects.perform(agent, step, { kind: "hook", hook, input, cwd }, this.background.signal);
        this.finishInBackground(agent, hook, this.announced(agent, hook, firing, running));
        return NO_VERDICT;
      }
      const running = this.begin(agent, step, { hook, input, cwd }, signal);
      const outcome = await this.announced(agent, hook, firing, running);
      const verdict = readHook(hook, outcome, policy.hooksFailOpen);
      if (hook.once && "code" in outcome && outcome.code === 0 && !verdict.block) this.spent.add(identifyHook(hook));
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
export function renderHookFeedback(texts: readonly (string | undefined)[]): string[] {
  return texts.flatMap((text) => text ? say("hookFeedback", { text }) : []);
}
