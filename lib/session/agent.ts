import type { Worktree } from "../core/effects.ts";
import type { AgentRow, AgentStatus, Subtype } from "../core/events.ts";
import type { Block, Message } from "../core/messages.ts";
import { type Nanos, NO_USAGE } from "../core/models/usage.ts";
import type { Profile } from "../core/profile.ts";
import type { ToolView } from "../core/tools/sanitize.ts";
import type { ExternalTool, WireTool } from "../core/tools/specs.ts";

/** Why a run is no success. */
export interface Failure {
  subtype: Subtype;
  exitCode: number;
  terminalReason: string;
  message: string;
  apiStatus?: number;
}

/** How one stretch of an agent's work ended. */
export interface Ending {
  status: AgentStatus;
  /** The final message, or the output so far. */
  text: string;
  /** The validated answer of an agent with a schema. */
  output?: { value: unknown };
  failure?: Failure;
  /** It never began: a hook refused it, or its worktree could not be made. */
  refused?: boolean;
}

/** One stretch of an agent's work: a spawn or a continuation. */
export class Activation {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  readonly done: Promise<Ending>;
  readonly finish: (ending: Ending) => void;
  /** Resolves when the caller stops waiting in the foreground. */
  readonly detached: Promise<undefined>;
  private readonly letGo: (nothing: undefined) => void;

  /** Its `SubagentStart` hooks have let it begin, and it has its worktree. */
  admitted = false;
  /** Its report goes to the waiter's inbox. */
  background = false;
  /** It will take no more turns. */
  closing = false;
  /** Its `SubagentStop` has fired for this ending. */
  announcedStop = false;
  interruption?: { status: AgentStatus; failure: Failure };
  /** Each text that it has written. */
  readonly texts: string[] = [];

  /** `waiter` gets the report; `callId` is the tool call that began this. */
  constructor(readonly waiter: Agent | undefined, readonly callId: string | null = null) {
    ({ promise: this.done, resolve: this.finish } = Promise.withResolvers<Ending>());
    ({ promise: this.detached, resolve: this.letGo } = Promise.withResolvers<undefined>());
  }

  detach(): void {
    this.background = true;
    this.letGo(undefined);
  }

  interrupt(status: AgentStatus, failure: Failure): void {
    this.interruption ??= { status, failure };
    this.controller.abort();
  }
}

/** The size of an agent's last prompt, as the provider counted it. */
export interface Measure {
  tokens: number;
  messages: number;
  /** The bytes of its system prompt and tools. */
  fixedBytes: number;
}

export class Agent {
  readonly depth: number;
  tools: ToolView = { names: [], deferred: [], only: [], denied: [] };
  /** Tools of inline MCP servers, its ancestors' included. */
  ownTools: ExternalTool[] = [];
  /** `tools` as requests carry them. */
  wireTools?: WireTool[];
  /** Empty until it has been equipped. */
  system = "";

  history: Message[] = [];
  /** The history as the model sees it: old tool results may be elided. */
  window: Message[] = [];
  measure?: Measure;
  /** Messages and reports that it reads before its next turn. */
  inbox: Block[] = [];
  wake?: () => void;

  activation?: Activation;
  status: AgentStatus = "completed";
  /** The logical time at which it is, or was, released. */
  releaseAt = Infinity;
  /** How many of its calls wait for a child. */
  waits = 0;
  spawned = 0;
  worktree?: Worktree;
  shellDir?: string;
  /** Further checks of a structured answer that fits its schema. */
  checkOutput?: (value: unknown) => Promise<string[]>;

  /** Its row of the ledger; unset for an agent of an earlier run that this one leaves alone. */
  account?: {
    turns: number;
    requests: number;
    usage: typeof NO_USAGE;
    cost: Nanos;
    stopReason: string | null;
    flags: string[];
    error?: string;
    kept?: AgentRow["worktree"];
  };

  constructor(readonly id: string, readonly parent: Agent | undefined, public profile: Profile) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** Opens its row of the ledger, if need be. */
  get row(): NonNullable<Agent["account"]> {
    return this.account ??= { turns: 0, requests: 0, usage: NO_USAGE, cost: 0, stopReason: null, flags: [] };
  }

  get isEphemeral(): boolean {
    return this.profile.ttlMs !== undefined;
  }

  /** The nearest of itself and its ancestors that has a worktree. */
  get isolatedAs(): Agent | undefined {
    return this.worktree ? this : this.parent?.isolatedAs;
  }

  descendsFrom(other: Agent): boolean {
    return this.id.startsWith(`${other.id}.`);
  }

  nextChildId(): string {
    return `${this.id}.${++this.spawned}`;
  }

  post(block: Block): void {
    this.inbox.push(block);
    this.wake?.();
  }
}
