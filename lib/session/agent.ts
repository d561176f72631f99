import { IDLE, restoredState } from "../core/runs/agent_state.ts";
import type { EffectPort } from "../core/runs/effects.ts";
import type { ActivationState, AgentState } from "../core/runs/history.ts";
import type { Lineage } from "../core/agents/agent_scope.ts";
import type { Profile, SavedAgent, UnfinishedAgent } from "../core/runs/profile.ts";
import { Activation } from "./activation.ts";
import { Conversation } from "./conversation.ts";

type Recorder = Pick<EffectPort, "note" | "shelve">;

/** An agent between `Scheduler.begin` and `Scheduler.end`. */
export type RunningAgent = Agent & { readonly activation: Activation };

/** One agent of the tree. Its state changes only through `update`, so the history always holds all of it. */
export class Agent {
  readonly depth: number;
  private running?: Activation;
  private endedOn?: Profile["route"];

  private constructor(
    readonly id: string,
    readonly parent: Agent | undefined,
    private current: AgentState,
    readonly conversation: Conversation,
    private readonly recorder: Recorder,
    /** Its progress in the killed run that this run resumes. */
    readonly unfinished?: UnfinishedAgent,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  static create(id: string, parent: Agent | undefined, profile: Profile, recorder: Recorder): Agent {
    const tools = { names: [], deferred: [], only: [], denied: [] };
    const state: AgentState = {
      ...IDLE,
      profile,
      tools,
      ownTools: [],
      inbox: [],
      status: "completed",
      spawned: 0,
      releaseAt: null,
    };
    recorder.note({ type: "agent", agent: id, state });
    return new Agent(id, parent, state, new Conversation(id, recorder), recorder);
  }

  /** Restores an agent that an earlier run of the session saved. */
  static restore(saved: SavedAgent, parent: Agent | undefined, port: Recorder & Pick<EffectPort, "now">): Agent {
    const { id, history, unfinished } = saved;
    const conversation = new Conversation(id, port, [...history], unfinished?.stop);
    return new Agent(id, parent, restoredState(saved, port.now()), conversation, port, unfinished);
  }

  get state(): Readonly<AgentState> {
    return this.current;
  }

  /** Its profile, with the model and hooks of any slash command that it is running. */
  get profile(): Profile {
    const { profile, activation } = this.current;
    if (!activation?.commands) return profile;
    const { route = profile.route, hooks } = activation.commands;
    return { ...profile, route, hooks: [...profile.hooks, ...hooks] };
  }

  /** The route on which it runs or last ran, which may be a command's. */
  get lastRoute(): Profile["route"] {
    return (this.running ? undefined : this.endedOn) ?? this.profile.route;
  }

  /** Present while it runs. */
  get activation(): Activation | undefined {
    return this.running;
  }

  isRunning(): this is RunningAgent {
    return this.running !== undefined;
  }

  get isEphemeral(): boolean {
    return this.profile.ttlMs !== undefined;
  }

  get lineage(): Lineage {
    return [...this.parent?.lineage ?? [], this.current];
  }

  /** The nearest of itself and its ancestors that has a worktree. */
  get worktreeOwner(): Agent | undefined {
    return this.current.worktree ? this : this.parent?.worktreeOwner;
  }

  descendsFrom(other: Agent): boolean {
    return this.id.startsWith(`${other.id}.`);
  }

  update(change: Partial<AgentState>): void {
    this.current = { ...this.current, ...change };
    this.recorder.note({ type: "agent", agent: this.id, state: change });
  }

  /** Takes the next number for a child, and returns that child's id. */
  takeChildId(): string {
    this.update({ spawned: this.current.spawned + 1 });
    return `${this.id}.${this.current.spawned}`;
  }

  /** For the `Scheduler`, which keeps track of who runs. */
  activate(state: ActivationState): asserts this is RunningAgent {
    this.update({ activation: state, ending: null });
    this.running = new Activation(state, (activation) => this.update({ activation }));
  }

  deactivate(): void {
    this.endedOn = this.current.activation?.commands?.route;
    this.running = undefined;
    this.update({ activation: null });
  }
}
