/**
 * The Agent SDK's shape of `query()`. This folder does in this process what the SDK does over stdin and stdout.
 *
 * The types are written so that the SDK's own are assignable to them, and a program needs no copy of the SDK.
 */
import type { Fields } from "../../core/data.ts";
import type { Mode } from "../../core/permissions/mode.ts";
import type { StreamEvent } from "../../core/runs/events.ts";
import type { INERT_SDK_OPTIONS } from "../../core/support/sdk_options.ts";
import type { QueryOptions } from "../query_options.ts";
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

export type SdkHookCallback = SdkCallbacks["hook"];
export type SdkCanUseTool = SdkCallbacks["canUseTool"];

export interface SdkHookMatcher {
  matcher?: string;
  /** In seconds. */
  timeout?: number;
  onFailure?: "continue" | "block";
  hooks: SdkHookCallback[];
}

/** The options that both shapes spell and mean alike. */
export const SHARED_OPTIONS = [
  "agent",
  "agents",
  "continue",
  "cwd",
  "disallowedTools",
  "fallbackModel",
  "forkSession",
  "maxBudgetUsd",
  "maxTurns",
  "model",
  "permissionMode",
  "persistSession",
  "resume",
  "sandbox",
  "sessionId",
  "settingSources",
  "strictMcpConfig",
  "effort",
  "includeHookEvents",
  "includePartialMessages",
] as const;

/** The options that deputy adds to the SDK's. */
export const OWN_OPTIONS = [
  "bare",
  "configRef",
  "fetch",
  "record",
  "requireAgents",
  "requireMcp",
  "script",
  "timeoutSeconds",
] as const;

type FlatOptions = Pick<QueryOptions, (typeof SHARED_OPTIONS | typeof OWN_OPTIONS)[number]>;
type InertOptions = Partial<Record<typeof INERT_SDK_OPTIONS[number], unknown>>;

export interface SdkOptions extends FlatOptions, InertOptions {
  abortController?: AbortController;
  additionalDirectories?: string[];
  allowedTools?: string[];
  /** The mode `bypassPermissions` is refused without it. */
  allowDangerouslySkipPermissions?: boolean;
  canUseTool?: SdkCanUseTool;
  debug?: boolean;
  debugFile?: string;
  /** Replaces the process's own. */
  env?: Record<string, string | undefined>;
  hooks?: Partial<Record<string, SdkHookMatcher[]>>;
  /** An entry of `.mcp.json`, or what `createSdkMcpServer` returns. */
  mcpServers?: Record<string, Fields>;
  outputFormat?: { type: "json_schema"; schema: Fields };
  /** With `none`, what would be asked is denied, and `canUseTool` is not called. */
  permissionPrompts?: "host" | "none";
  plugins?: { type: "local"; path: string }[];
  /** Settings, or the path of a file of them. */
  settings?: string | object;
  /** The skills that the model may use, with no allow rule. */
  skills?: string[] | "all";
  /** Gets the warnings and the debug log. Default: the process's stderr. */
  stderr?(text: string): void;
  systemPrompt?:
    | string
    | string[]
    | { type: "custom"; prompt: string | string[]; snapshot?: boolean }
    | { type: "preset"; preset: "claude_code"; append?: string; excludeDynamicSections?: boolean; snapshot?: boolean };
  title?: string;
  tools?: string[] | { type: "preset"; preset: "claude_code" };
  /** A prompt that starts with `/` is only text. */
  verbatimPrompts?: boolean;
}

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
  setPermissionMode(mode: Mode | "auto"): Promise<Fields>;
  /** Stops the child with this `task_id`. */
  stopTask(taskId: string): Promise<void>;
  mcpServerStatus(): Promise<McpServerStatus[]>;
  supportedAgents(): Promise<Offer["agents"]>;
  supportedCommands(): Promise<Offer["commands"]>;
  supportedModels(): Promise<Offer["models"]>;
  /** Ends the run as SIGINT would. No more events come. */
  close(): void;
}
