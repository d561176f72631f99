import type { Effort } from "../models/route.ts";
import type { JsonSchema } from "../schemas/output.ts";
import type { Mode } from "../permissions/mode.ts";

/** The flags that shape a run without naming a file. */
export interface Options {
  /** What stdout carries. */
  format: string;
  verbose?: boolean;
  /** Adds a `stream_event` for each piece of a response. */
  includePartialMessages?: boolean;
  /** Adds `hook_started` and `hook_response` for each hook that runs. */
  includeHookEvents?: boolean;
  /** The files of `--out`, which a resume writes too. */
  outputs?: { format: string; path: string }[];
  /** It posts its result on a pull request. A resume posts nothing, and says so. */
  posts?: true;
  /** It ran on a CI runner, so workflow commands in its text answer were defused. */
  defused?: true;
  model?: string;
  effort?: Effort;
  agent?: string;
  /** The built-in tools to register. Default: all. */
  tools?: string[];
  permissionMode?: Mode;
  /** A program may switch the run to `bypassPermissions`. */
  mayBypass?: boolean;
  systemPrompt?: string;
  appendSystemPrompt?: string;
  maxTurns?: number;
  maxBudgetUsd?: number;
  schema?: JsonSchema;
  timeoutSeconds: number;
  requireAgents: string[];
  /** The MCP servers without which the run does not begin. */
  requireServers?: string[];
  fallbackModels?: string[];
  /** The session's name, for lists and for `--resume`. */
  name?: string;
}

export const DEFAULT_TIMEOUT_SECONDS = 3600;

/** Whether stdout carries each event, and not only the result. */
export function printsEvents({ format, verbose }: Pick<Options, "format" | "verbose">): boolean {
  return format === "stream-json" || (format === "json" && !!verbose);
}
