/**
 * The types of `query()`. This folder does in this process what the Agent SDK does over stdin and stdout.
 *
 * The types are written so that the SDK's own are assignable to them, and a program needs no copy of the SDK.
 */
import type { Fields } from "../../core/data.ts";
import type { Mode } from "../../core/permissions/mode.ts";
import type { StreamEvent } from "../../core/runs/events.ts";
import type { INERT_SDK_OPTIONS } from "../../core/support/sdk_options.ts";
import type { Script } from "../../core/models/script.ts";
import type { NameIn, OptionRows, OptionValues } from "../../core/runs/options.ts";
import type { CustomTool } from "../custom_tools.ts";
import type { Offer } from "../../run/streamed/offer.ts";

/** What a command hook reads. Each event adds fields of its own. */
export interface SdkHookInput extends Fields {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  agent_id?: string;
  agent_type?: string;
}

export type SdkApproval =
  | { behavior: "allow"; updatedInput?: Fields; updatedPermissions?: unknown[] }
  | { behavior: "deny"; message?: string; interrupt?: boolean };

/** Methods, because TypeScript then accepts a callback whose parameters have the SDK's narrower types. */
interface SdkCallbacks {
  hook(input: SdkHookInput, toolUseID: string | undefined, context: { signal: AbortSignal }): unknown;
  canUseTool(
    tool: string,
    input: Fields,
    context: { signal: AbortSignal; toolUseID: string; requestId: string; agentID?: string; decisionReason?: string },
  ): SdkApproval | null | Promise<SdkApproval | null>;
}

/**
 * A hook in the program, which returns what a command hook would print. A guard that throws or times out denies the
 * call. A `PreToolUse` hook that answers `defer` for the main agent ends the prompt with `deferred_tool_use`, and is
 * asked again at the next prompt, which may be empty. For a child, `defer` denies.
 */
export type SdkHookCallback = SdkCallbacks["hook"];
/**
 * Answers for a call that needs approval. If it throws, the call is denied. Its `updatedPermissions` hold for the rest
 * of the run, are saved to no file, and cannot remove a deny or ask rule of the settings.
 */
export type SdkCanUseTool = SdkCallbacks["canUseTool"];

export interface SdkHookMatcher {
  matcher?: string;
  /** In seconds. */
  timeout?: number;
  onFailure?: "continue" | "block";
  hooks: SdkHookCallback[];
}

type Unchanged =
  | "switch"
  | "text"
  | "name"
  | "path"
  | "count"
  | "amount"
  | "list"
  | "names"
  | "directories"
  | "settingSources"
  | "thinking"
  | "thinkingDisplay"
  | "tokens"
  | "promptTarget";

/** What a program gives for each kind of option. */
export interface ProgramValues extends Pick<OptionValues, Unchanged> {
  effort: OptionValues["effort"] | number;
  mark: boolean;
  debug: boolean;
  plugins: { type: "local"; path: string }[];
  /** Definitions by name, with the body in `prompt`. */
  agents: Record<string, Fields>;
  /** Settings, or the path of a file of them. */
  settings: string | object;
  /** An entry of `.mcp.json`, or what `createSdkMcpServer` returns. */
  servers: Record<string, Fields>;
  /** `auto` runs as `default`, with a warning. */
  mode: Mode | "auto";
  /** One model, or several with commas between. */
  models: string;
  tools: string[] | { type: "preset"; preset: "claude_code" };
  sandbox: boolean | Fields;
  schema: { type: "json_schema"; schema: Fields };
  script: Script;
  systemPrompt:
    | string
    | string[]
    | { type: "custom"; prompt: string | string[]; snapshot?: boolean }
    | { type: "preset"; preset: "claude_code"; append?: string; excludeDynamicSections?: boolean; snapshot?: boolean };
  abortController: AbortController;
  canUseTool: SdkCanUseTool;
  customTools: CustomTool[];
  env: Record<string, string | undefined>;
  fetch: typeof globalThis.fetch;
  hooks: Partial<Record<string, SdkHookMatcher[]>>;
  skills: string[] | "all";
  log: (text: string) => void;
}

/** The options of those rows of `OPTION_ROWS` that match `Filter`, under the names that a program uses. */
export type ProgramOptions<Filter = unknown> = {
  -readonly [K in keyof OptionRows as OptionRows[K] extends Filter ? NameIn<K, "sdk"> | NameIn<K, "own"> : never]?:
    ProgramValues[OptionRows[K]["kind"]];
};

/** The options of `query()`: the Agent SDK's, and deputy's own. */
export interface SdkOptions extends ProgramOptions, Partial<Record<typeof INERT_SDK_OPTIONS[number], unknown>> {}

/**
 * One prompt. Prompts are answered in order, each with one result. Its text may name a command; `/clear` empties the
 * conversation, but the budget still covers the whole run.
 */
export interface SdkUserMessage {
  type: "user";
  /** The content is text, or blocks of the Messages API. */
  message: { role: string; content: string | object[] };
  parent_tool_use_id?: string | null;
  session_id?: string;
  uuid?: string;
  /** False: the model reads it with the next prompt, and is not asked now. */
  shouldQuery?: boolean;
}

export interface SdkQueryArguments {
  /** Each message of an iterable gets one result. The run ends when the iterable does. */
  prompt: string | AsyncIterable<SdkUserMessage>;
  options?: SdkOptions;
}

export interface McpServerStatus extends Fields {
  name: string;
  status: string;
}

/** A run's events, and the means to steer it. A request that cannot be met is rejected. */
export interface Query extends AsyncGenerator<StreamEvent, void> {
  /** Ends the work on the present prompt. The next prompt goes on with the conversation. */
  interrupt(): Promise<Fields>;
  /** Without a name, the model that the settings give. */
  setModel(model?: string): Promise<void>;
  /** From the next call on. `bypassPermissions` needs the option `allowDangerouslySkipPermissions`. */
  setPermissionMode(mode: Mode | "auto"): Promise<Fields>;
  /** Stops the child with this `task_id`. */
  stopTask(taskId: string): Promise<void>;
  /** How each MCP server started, and its tools. */
  mcpServerStatus(): Promise<McpServerStatus[]>;
  supportedAgents(): Promise<Offer["agents"]>;
  supportedCommands(): Promise<Offer["commands"]>;
  supportedModels(): Promise<Offer["models"]>;
  /** Ends the run as SIGINT would. No more events come. */
  close(): void;
}
