import type { Command } from "../commands/command.ts";
import type { Fields } from "../data.ts";
import type { Lost, ModelOutcome, ModelRequest, Reply } from "../models/provider.ts";
import type { Grant, Need } from "../models/budget.ts";
import type { Nanos } from "../models/usage.ts";
import type { ServerRef } from "../tools/names.ts";
import type { PermissionUpdate } from "../permissions/update.ts";
import type { Guideline } from "../instructions/guideline.ts";
import type { Fact } from "./history.ts";
import type { HostHook } from "../hooks/config.ts";
import type { HookOutcome } from "../hooks/verdict.ts";
import type { ImageBlock, Message } from "../models/messages.ts";
import type { Probe } from "../permissions/shell/decide.ts";
import type { PathPattern } from "../permissions/paths.ts";
import type { DomainList } from "../permissions/sandbox_policy.ts";
import type { Located } from "../permissions/scope.ts";
import type { StreamedInput } from "./streamed.ts";
import type { SandboxPlan, SandboxRefusals } from "../sandbox/plan.ts";
import type { ExternalTool, ServerOffer } from "../tools/specs.ts";

export interface ToolRequest {
  tool: string;
  input: Fields;
  /** The agent's workspace. */
  cwd: string;
  /** It changes nothing, so it may run again after a crash. */
  readOnly: boolean;
  /** For a file tool: the real path that was approved. For Bash: where it starts. */
  target?: string;
  /** For a search: the files to leave out. */
  hide?: PathPattern[];
  /** For Bash: the command runs in the OS sandbox, or not at all. */
  sandbox?: SandboxPlan;
  /** For WebFetch: the addresses that its host may lead to. */
  addresses?: DomainList;
  mcp?: ExternalTool["mcp"];
  /** For a tool that lists or reads MCP resources: the servers to ask. */
  resourceServers?: ServerRef[];
}

export interface ToolOutcome {
  text: string;
  isError?: boolean;
  /** They follow the text, which has a note for each. */
  images?: ImageBlock[];
  /** The URL that a page redirects to. Following it is a new call. */
  redirect?: string;
  /** Where a shell command ended, if it moved. */
  dir?: string;
  refusals?: SandboxRefusals;
  /** There may be instructions about the file that was read or edited. */
  hasInstructions?: true;
}

/** A tool's outcome with what the session adds to it, which no `got` line stores. */
export interface CallOutcome extends ToolOutcome {
  /** The child that the call went to, in the fields of the Agent SDK's `AgentOutput`. */
  child?: Fields;
  /** The data of a call that succeeded, as `PostToolUse` gets it. Most runs never ask for it. */
  buildResponse?: () => Fields;
}

export interface Worktree {
  path: string;
  branch: string;
  /** The commit that it was made from. */
  base: string;
  /** The main work tree of the repository. */
  mainRoot: string;
}

/** An earlier journal has no response for a request. */
export interface GoingLive {
  /** Why not. Absent if the agent's last request was live too. */
  reason?: string;
  /** Present if the provider has no key: what is missing, and how the nearest recorded request differs. */
  noKey?: string;
}

/** An effect is something that a session requests of the outside world, with what comes back. Failures are outcomes. */
export interface Effects {
  model: { request: ModelRequest; outcome: ModelOutcome | Lost };
  /** Under `--reuse`, this comes before each request's first attempt. `line` is the request's in the earlier journal. */
  reuse: { request: ModelRequest; outcome: { reply: Reply; reused: { line: number } } | { live: GoingLive } };
  /** Under a cap that sessions share, these two come before and after each attempt. `left` is too little for it. */
  reserve: { request: { need: Need; leavesShare: boolean }; outcome: { grant: Grant } | { left: Nanos } };
  release: { request: { grant: Grant; cost: Nanos }; outcome: Record<string, never> };
  tool: { request: ToolRequest; outcome: ToolOutcome | Lost };
  locate: { request: { probes: Probe[] }; outcome: { files: Located[][] } };
  hook: { request: { hook: HostHook; input: Fields; cwd: string }; outcome: HookOutcome };
  approval: {
    request: { tool: string; input: Fields; agentId: string; reason: string; toolUseId?: string };
    /** `interrupt` ends the main agent's turn as well. */
    outcome: {
      allowed: boolean;
      message?: string;
      updatedInput?: Fields;
      interrupt?: true;
      updates?: PermissionUpdate[];
    };
  };
  timer: { request: { at: number }; outcome: Record<string, never> };
  mount: {
    request: { servers: ServerRef[] };
    outcome: { tools: ExternalTool[]; failed: { name: string; cause: string }[]; offers?: ServerOffer[] };
  };
  /** The present tools of those servers that have announced a change, or why they could not be listed. */
  relist: {
    request: { servers: ServerRef[] };
    outcome: { changes: { server: ServerRef; tools?: ExternalTool[]; cause?: string }[] };
  };
  unmount: { request: { servers: ServerRef[] }; outcome: Record<string, never> };
  openWorktree: { request: { name: string; from: string; base?: string }; outcome: Worktree };
  closeWorktree: { request: { worktree: Worktree }; outcome: { kept: boolean; patch?: string; doubt?: string } };
  /** The instructions about a file in the workspace `cwd`, less the `known` paths and any imports among `hide`. */
  instructions: {
    request: { file: string; cwd: string; known: string[]; hide: PathPattern[] };
    /** `badInput` names a file that does not decode, which ends the run. */
    outcome: { guidelines: Guideline[]; problems: string[]; badInput?: string };
  };
  command: { request: { name: string; digest?: string }; outcome: { command: Command; warnings: string[] } };
  /** The hosts that the sandbox has refused so far. A background command has no outcome that could list them. */
  refusedHosts: { request: Record<never, never>; outcome: { hosts: string[] } };
  manual: { request: Record<never, never>; outcome: { text: string } };
}

/** The effects that a kind of job adds: each one's request and outcome, by its name. */
export type EffectTable<Table> = { [Kind in keyof Table]: { request: object; outcome: object } };

/** What performs the effects of a table. */
export type Performers<Table extends EffectTable<Table>> = {
  [Kind in keyof Table]: (request: Table[Kind]["request"]) => Promise<Table[Kind]["outcome"]>;
};

/** A session's side of a cap that it shares with others. */
export interface BudgetAccount {
  reserve(request: Effects["reserve"]["request"], signal?: AbortSignal): Promise<Outcome<"reserve">>;
  release(request: Effects["release"]["request"]): void;
}

export type EffectKind = keyof Effects;
export type Request<K extends EffectKind = EffectKind> = { [P in K]: { kind: P } & Effects[P]["request"] }[K];

/** Any effect may also be cancelled, or fail with an unexpected `fault`. */
export type Outcome<K extends EffectKind = EffectKind> = Effects[K]["outcome"] | { cancelled: true } | {
  fault: string;
};

/** An outside event that the session did not request, such as a signal. */
export type Input =
  | { type: "signal"; signal: "SIGINT" | "SIGTERM" | "SIGHUP" | "SIGPIPE" }
  | { type: "fault"; message: string }
  | { type: "background" }
  | { type: "send" | "stop" | "release"; ticket: string; agent: string; message?: string }
  | { type: "resume" }
  | StreamedInput;

/** A session's only way out. Session code awaits nothing that does not come from here. */
export interface EffectPort {
  /** Gets exactly one outcome, even when `signal` aborts. `key` is unique in the run. */
  perform<K extends EffectKind>(
    key: string,
    request: Request<K> & { kind: K },
    signal?: AbortSignal,
  ): Promise<Outcome<K>>;
  /** Adds to the run's history. Nothing in `fact` may be changed afterwards. */
  note(fact: Fact): void;
  /** Lets an idle agent's conversation leave memory. Returns the way to take a copy back, which is for one use. */
  shelve(agent: string, messages: readonly Message[]): () => Message[];
  /** Loads code. Nothing else is delivered meanwhile, so the time that it takes changes nothing. */
  load<T>(importer: () => Promise<T>): Promise<T>;
  /** Logical time: that of the last delivery. */
  now(): number;
  onInput(handler: (input: Input) => void): void;
}

/** One finished effect or outside input, with its logical time. */
export type Arrival = { at: number; key: string; outcome: Outcome } | { at: number; input: Input };

/** What performs effects. They may overlap; only their arrivals are put in order. */
export interface World {
  start(key: string, request: Request, signal?: AbortSignal): void;
  inject(input: Input): void;
  next(): Promise<Arrival>;
}
