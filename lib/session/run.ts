import type { EffectPort } from "../core/runs/effects.ts";
import type { Start } from "../core/runs/start.ts";
import type { RunningAgent } from "./agent.ts";
import { AgentTree } from "./agent_tree.ts";
import type { AnswerRules } from "./answers.ts";
import { Control } from "./children/control.ts";
import { Lifecycle } from "./children/lifecycle.ts";
import { Spawner } from "./children/spawn.ts";
import { Compactor } from "./compactor.ts";
import { EffectClient } from "./effect_client.ts";
import { Fallbacks } from "./fallbacks.ts";
import { Hooks } from "./hooks.ts";
import type { LoadKind, NamedJobCall } from "./job.ts";
import { Ledger } from "./ledger.ts";
import { Loop, type Worked } from "./loop.ts";
import { ModelClient } from "./model_client.ts";
import { Reporter } from "./reporter.ts";
import type { JobEnding } from "./result.ts";
import { Scheduler } from "./scheduler.ts";
import { TimeLimit } from "./time_limit.ts";
import { Batches } from "./tools/batch.ts";
import { Permissions } from "./tools/permissions.ts";
import { Pipeline } from "./tools/pipeline.ts";
import { Toolbox } from "./tools/toolbox.ts";
import { Turns } from "./turns.ts";

/**
 * The parts of one run, put together. Each part names the others that it needs with `Pick<Run, …>`. A part needs only
 * those listed above it, with four exceptions: a `prompt` hook asks `model`, a child runs the agent loop through `work`, a
 * `Skill` call makes tool calls of its own through `pipeline`, and a named job has the whole run.
 */
export class Run {
  readonly effects: EffectClient;
  readonly tree: AgentTree;
  readonly timeLimit: TimeLimit;
  readonly scheduler: Scheduler;
  readonly ledger: Ledger;
  readonly reporter: Reporter;
  readonly permissions: Permissions;
  readonly hooks: Hooks;
  readonly toolbox: Toolbox;
  readonly fallbacks: Fallbacks;
  readonly model: ModelClient;
  readonly compactor: Compactor;
  readonly turns: Turns;
  readonly lifecycle: Lifecycle;
  readonly spawner: Spawner;
  readonly control: Control;
  readonly pipeline: Pipeline;
  readonly batches: Batches;

  constructor(readonly start: Start, port: EffectPort, private readonly loadKind: LoadKind) {
    this.effects = new EffectClient(port);
    this.tree = new AgentTree(start, port);
    this.timeLimit = new TimeLimit(start.options.timeoutSeconds, this.effects, this.tree);
    this.scheduler = new Scheduler(start.config.limits, this.effects, this.timeLimit);
    this.ledger = new Ledger(start.config.models, port, start.carried);
    this.reporter = new Reporter(start, port, this.ledger);
    this.permissions = new Permissions(this);
    this.hooks = new Hooks(this);
    this.toolbox = new Toolbox(this);
    this.fallbacks = new Fallbacks(this);
    this.model = new ModelClient(this);
    this.compactor = new Compactor(this);
    this.turns = new Turns(this);
    this.lifecycle = new Lifecycle(this);
    this.spawner = new Spawner(this);
    this.control = new Control(this);
    this.pipeline = new Pipeline(this);
    this.batches = new Batches(this);
  }

  async performNamedJob(call: NamedJobCall): Promise<JobEnding> {
    const kind = await this.effects.load(() => this.loadKind(call.job.kind));
    if (!kind.performNamed) throw new Error(`there are no named jobs of the kind ${call.job.kind}`);
    return await kind.performNamed(this, call);
  }

  /** Runs the agent loop for an agent that has been activated. */
  work(agent: RunningAgent, answerRules?: AnswerRules): Promise<Worked> {
    return new Loop(this, agent, answerRules).work();
  }
}
