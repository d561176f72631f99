/**
 * This folder is the session: what agents do, from a run's start to its result. It is deterministic. All its
 * input and output passes through its `EffectPort`, so the same engine can run it again from a journal.
 */
import { mainProfile } from "../core/agents/profile.ts";
import type { Profile } from "../core/runs/profile.ts";
import type { Agent, RunningAgent } from "./agent.ts";
import { MAIN_ID } from "../core/runs/agent_state.ts";
import type { EffectPort, Input, ToolOutcome } from "../core/runs/effects.ts";
import { EXIT, type Result } from "../core/runs/events.ts";
import { executionFailure, limitFailure } from "../core/runs/failure.ts";
import { text } from "../core/models/messages.ts";
import { mainDefinition } from "../core/agents/named.ts";
import { isFirstRun, type Start } from "../core/runs/start.ts";
import { say } from "../core/text/wording.ts";
import { GRACE_MS } from "./hooks.ts";
import { reportInit } from "./init_event.ts";
import type { LoadKind, SessionJob } from "./job.ts";
import { buildRunResult, type JobEnding, missingRequirement } from "./result.ts";
import { Run } from "./run.ts";
import { fireSessionEnd, fireSessionStart } from "./session_hooks.ts";
import type { PromptQueue } from "./streamed/prompt_queue.ts";

export async function runSession(
  start: Start,
  port: EffectPort,
  loadKind: LoadKind,
  kind: SessionJob,
): Promise<Result> {
  // A copy, since a program may change the run's options and permissions.
  const run = new Run({ ...start }, port, loadKind);
  const streamed = start.job.streamed ? await port.load(() => import("./streamed/prompt_queue.ts")) : undefined;
  const session = new Session(run, kind, streamed && new streamed.PromptQueue(run));
  port.onInput((input) => session.receive(input));
  return await session.toEnd();
}

class Session {
  /** Aborts the run's own timers once it has its result. */
  private readonly over = new AbortController();

  constructor(private readonly run: Run, private readonly kind: SessionJob, private readonly prompts?: PromptQueue) {}

  async toEnd(): Promise<Result> {
    const { tree, scheduler, hooks, reporter } = this.run;
    const rootProfile = this.chooseRootProfile();
    // The main agent keeps its conversation from an earlier run, but takes its profile from this run's flags.
    if (rootProfile) tree.get(MAIN_ID)?.update({ profile: rootProfile });
    const root = tree.get(MAIN_ID) ?? tree.add(MAIN_ID, rootProfile!);
    const main = scheduler.begin(root, undefined, root.state.activation ?? {});
    this.haltAtTimeLimit();
    this.endGraceAfterHalt();

    const job = await this.doJob(main);
    const cause = scheduler.halted ?? job.ending.failure;
    scheduler.close(main);
    if (rootProfile) {
      const status = cause && job.ending.status === "completed" ? "stopped" : job.ending.status;
      main.update({ status, ending: { ...job.ending, status, failure: cause } });
    }
    const failure = cause ?? job.unmet ?? missingRequirement(this.run);
    await this.listRefusedHosts(main);
    await fireSessionEnd(this.run, main, "other");

    this.run.timeLimit.pause();
    this.over.abort();
    hooks.endBackground();
    scheduler.end(main);
    reporter.progress("settled", main);
    return buildRunResult(this.run, job, failure);
  }

  receive(input: Input): void {
    const { scheduler, hooks, control, reporter } = this.run;
    const answer = async (ticket: string, outcome: Promise<ToolOutcome>): Promise<void> => {
      const { text, isError = false } = await outcome;
      reporter.notice({ kind: "answer", ticket, text, isError });
    };
    if (this.over.signal.aborted) return;
    if (["signal", "fault", "resume"].includes(input.type)) this.prompts?.abandon();
    switch (input.type) {
      case "prompt":
      case "control":
      case "close":
        return this.prompts?.receive(input);
      case "signal":
        if (scheduler.halted) return hooks.endGrace();
        return scheduler.halt({
          ...executionFailure("signal", say("signal", { signal: input.signal })),
          exitCode: EXIT[input.signal],
        });
      case "fault":
        return scheduler.halt(executionFailure("fault", input.message));
      case "resume":
        return this.reportDeadCommands();
      case "background":
        return control.moveToBackground();
      case "send":
        return void answer(input.ticket, control.send("operator", input.agent, input.message ?? ""));
      case "stop":
        return void answer(input.ticket, control.stop("operator", input.agent));
      case "release":
        return void answer(input.ticket, control.release("operator", input.agent));
    }
  }

  /** Undefined when agent 0 keeps its profile from the session's last run. */
  private chooseRootProfile(): Profile | undefined {
    const { start } = this.run;
    if (this.kind.root === "unchanged") return undefined;
    const profile = mainProfile(mainDefinition(start), start.options, start.config);
    return this.kind.root === "main" ? profile : { ...profile, type: start.job.kind };
  }

  private async doJob(main: RunningAgent): Promise<JobEnding> {
    const { start, scheduler, toolbox, reporter } = this.run;
    const [rootHasModel, usesServers] = [this.kind.root === "main", this.kind.tools === "all"];
    await toolbox.open(usesServers ? start.config.mcpServers : []);
    if (rootHasModel) {
      const inline = await toolbox.mount(main, main.profile.servers);
      // A resumed agent keeps the deferred tools that it had loaded.
      if (!main.activation.state.admitted) toolbox.equip(main, inline, mainDefinition(start));
    }
    // A streamed run reports it with each prompt, since its program may change the model or the mode.
    if (!this.prompts) reportInit(this.run);
    reporter.progress("started", main);
    const name = start.options.requireServers?.find((name) => usesServers && !toolbox.isConnected(name));
    if (name) scheduler.halt(executionFailure("required_mcp_missing", say("requiredServer", { name })));
    this.reportDeadCommands();

    const source = isFirstRun(start) ? "startup" : "resume";
    const context = main.activation.state.admitted ? [] : await fireSessionStart(this.run, main, source);
    if (this.prompts) return await this.prompts.answerAll(main, context);
    if (rootHasModel) return await this.kind.perform(this.run, start.job, context, main);
    main.activation.admit();
    scheduler.close(main);
    return await scheduler.waitFor(main, () => this.kind.perform(this.run, start.job, context, main));
  }

  /** Adds the hosts that background commands were refused. */
  private async listRefusedHosts(main: Agent): Promise<void> {
    const { start, tree, effects, ledger, reporter } = this.run;
    if (!start.config.policy.sandbox?.network) return;
    if (!tree.all().some(({ state }) => state.backgroundCommands.length)) return;
    const outcome = await effects.perform(main, "refusedHosts", { kind: "refusedHosts" });
    for (const host of "hosts" in outcome ? outcome.hosts : []) {
      if (!ledger.refusedHosts.has(host)) reporter.refusedHost(host);
    }
  }

  /** Background commands die with the process that started them. */
  private reportDeadCommands(): void {
    const { tree, scheduler } = this.run;
    for (const agent of tree.all().filter(({ state }) => state.backgroundCommands.length)) {
      const notes = agent.state.backgroundCommands.map((command) => text(say("backgroundCommandDied", { command })));
      scheduler.post(agent, ...notes);
      agent.update({ backgroundCommands: [] });
    }
  }

  private async haltAtTimeLimit(): Promise<void> {
    const { start: { options }, timeLimit, scheduler } = this.run;
    timeLimit.count();
    await timeLimit.whenReached;
    scheduler.halt(limitFailure("error_timeout", "timeout", say("timeout", { seconds: options.timeoutSeconds })));
    this.prompts?.abandon();
  }

  private async endGraceAfterHalt(): Promise<void> {
    const { tree, effects, scheduler, hooks } = this.run;
    await scheduler.whenHalted;
    if (this.over.signal.aborted) return;
    await effects.sleep(tree.main, "grace", GRACE_MS, this.over.signal);
    hooks.endGrace();
  }
}
