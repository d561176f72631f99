/** The agents of one workflow: each `agent()` call, from the rules through the queue to its ending. */
import { tell } from "../core/wording.ts";
import { failedEnding } from "../../core/runs/failure.ts";
import { cacheMarked } from "../../core/models/messages.ts";
import { planAgent } from "./plan_agent.ts";
import { childProfile } from "../../core/agents/profile.ts";
import { say } from "../../core/text/wording.ts";
import { DEFAULT_TYPE, makeCallKey, resolveAgentType } from "../core/agent_call.ts";
import type { WorkflowProgress } from "./progress.ts";
import type { NamedJobCall } from "../../session/job.ts";
import type { Run } from "../../session/run.ts";
import type { Agent } from "../../session/agent.ts";
import { SharedPrefixes } from "../core/shared_prefix.ts";
import { FailedCalls, refusesEveryAgent, showToScript } from "../core/failures.ts";
import type { Ending, Failure } from "../../core/runs/history.ts";
import type { Profile } from "../../core/runs/profile.ts";
import { asString, type Fields, getOrInsert, quote } from "../../core/data.ts";

/**
 * Takes the place of `deputy.maxSpawns`, unless that was set.
 *
 * @limit Workflows: A script may start {value} agents (`deputy.maxSpawns`).
 */
const MAX_AGENTS = 1000;

/** One `agent()` call. */
interface Step {
  prompt: string;
  options: Fields;
  about: NonNullable<Profile["step"]>;
}

/** `id` is absent for a call that was refused before it had an agent. */
type Ended = { id?: string; ending: Ending };

export class WorkflowAgents {
  readonly failures = new FailedCalls();
  private readonly prefixes = new SharedPrefixes();
  private readonly calls: Promise<unknown>[] = [];
  /** The agents of the killed run that this one finishes, which wait for the script to ask for them again. */
  private readonly unclaimed = new Map<string, Agent[]>();
  private readonly waiting: (() => void)[] = [];
  private freeSlots: number;
  private callCount = 0;
  private stopCause?: Failure;

  constructor(
    private readonly run: Run,
    private readonly call: NamedJobCall,
    private readonly progress: WorkflowProgress,
  ) {
    const { concurrent, concurrentInJob = concurrent, live } = run.start.config.limits;
    this.freeSlots = Math.min(concurrent, concurrentInJob, live);
    for (const agent of call.callId ? [] : run.tree.all()) {
      const { step } = agent.profile;
      const tookPart = agent.isRunning() || agent.unfinished?.state.ending;
      if (step && tookPart) getOrInsert(this.unclaimed, step.key, () => []).push(agent);
    }
  }

  /** The host's side of `agent()`. */
  ask(prompt: string, options: Fields): Promise<{ value: unknown } | { error: string }> {
    const key = makeCallKey(prompt, options);
    const about = { key, ...this.progress.describe(options) };
    const excuse = this.failures.begin(key);
    const answer = this.carryOut({ prompt, options, about }).then(({ id, ending }) => {
      if (!ending.failure) excuse();
      else if (options.optional !== true && ending.failure !== this.stopCause) {
        const name = about.label ?? asString(options.agentType) ?? quote(prompt, 40);
        this.failures.add(key, {
          agent: ["agent", id, `(${name})`].filter(Boolean).join(" "),
          reason: ending.failure.message,
        });
      }
      return showToScript(ending, options.schema != null);
    });
    this.calls.push(answer);
    return answer;
  }

  /** Stops the agents that run, and starts no more. */
  stop(cause: Failure): void {
    const { scheduler } = this.run;
    this.stopCause = cause;
    for (const child of scheduler.runningUnder(this.call.caller)) {
      if (child.profile.step) scheduler.stop(child, "stopped", cause);
    }
  }

  /** Waits for every agent. One of a killed run that the script did not ask for again has run all the same, and counts. */
  async finish(): Promise<void> {
    await Promise.all(this.calls);
    for (const [key, agents] of this.unclaimed) {
      for (const agent of agents) {
        const { failure } = await awaitEnding(agent);
        if (failure) this.failures.add(key, { agent: `agent ${agent.id}`, reason: failure.message });
      }
    }
  }

  private async carryOut(step: Step): Promise<Ended> {
    const earlier = this.unclaimed.get(step.about.key)?.shift();
    if (earlier) return { id: earlier.id, ending: await awaitEnding(earlier) };
    const refusal = this.countAgent(step);
    if (refusal) return refuse(refusal);
    const findOpening = this.notePrompt(step);
    // The number is taken before anything is awaited, so that ids follow the order of the calls.
    const id = this.call.caller.takeChildId();

    if (this.freeSlots-- <= 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      const ended = this.findInterruption() ?? await this.start(id, step, findOpening);
      const { failure } = ended.ending;
      if (failure && refusesEveryAgent(failure)) this.run.scheduler.halt(failure);
      return ended;
    } finally {
      this.freeSlots++;
      this.waiting.shift()?.();
    }
  }

  /** Why there can be no agent for this call, whatever it asks for. */
  private countAgent({ prompt }: Step): string | undefined {
    const { start: { config: { limits, origins } }, spawner } = this.run;
    if (!prompt.trim()) return tell("noPrompt");
    if (this.call.caller.depth >= limits.depth) return tell("tooDeep");
    if (!limits.live) return say("tooManyLive", { limit: 0 });
    return spawner.countSpawn(origins["deputy.maxSpawns"] ? limits.spawns : MAX_AGENTS);
  }

  /** An agent in a worktree has a system prompt of its own, so it shares nothing. */
  private notePrompt({ prompt, options }: Step): () => string | undefined {
    const { config } = this.run.start;
    const dispatch = resolveAgentType(String(options.agentType || DEFAULT_TYPE), config.definitions);
    if ("error" in dispatch || options.isolation === "worktree" || dispatch.definition?.isolation) {
      return () => undefined;
    }
    const { persona, instructions } = childProfile(dispatch, { id: "" }, this.call.caller.profile, config);
    const setUp = makeCallKey("", { ...options, optional: undefined });
    return this.prefixes.add(tell("task") + prompt, setUp, persona.length + instructions.length);
  }

  private findInterruption(): Ended | undefined {
    const failure = this.stopCause ?? this.call.caller.activation.state.interruption?.failure;
    return failure && { ending: { status: "stopped", text: "", failure } };
  }

  private async start(id: string, step: Step, findOpening: () => string | undefined): Promise<Ended> {
    const { tree, scheduler, lifecycle } = this.run;
    const { caller, callId } = this.call;
    const planned = await planAgent(this.run, this.call, { id, ...step, number: ++this.callCount });
    if ("error" in planned) return refuse(planned.error);
    // Other children of the run count against `deputy.maxLiveAgents` too.
    while (scheduler.isFull && scheduler.runningUnder(caller).length) {
      await Promise.race(scheduler.runningUnder(caller).map(({ activation }) => activation.done));
    }
    const interrupted = this.findInterruption();
    if (interrupted) return interrupted;

    const { profile, definition, prompt } = planned;
    const task = tell("task") + prompt;
    // An approver may have rewritten the prompt.
    const opening = prompt === step.prompt ? findOpening() : undefined;
    const agent = tree.add(id, profile);
    this.progress.reportAgent(agent, "start");
    const finished = await lifecycle.start(agent, {
      opening: opening ? cacheMarked(opening) : undefined,
      message: task.slice(opening?.length ?? 0),
      waiter: caller,
      background: false,
      callId,
      description: step.about.label,
      definition,
    });
    const ending = finished?.ending ?? await awaitEnding(agent);
    this.progress.reportAgent(agent, ending.failure ? "error" : "done");
    return { id, ending };
  }
}

function refuse(message: string): Ended {
  return { ending: { ...failedEnding("refused", message), refused: true } };
}

/** The ending of an agent that has been started, whether or not it still runs. */
async function awaitEnding(agent: Agent): Promise<Ending> {
  return await agent.activation?.done ?? agent.state.ending ?? failedEnding("stopped", say("mayHaveHappened"));
}
