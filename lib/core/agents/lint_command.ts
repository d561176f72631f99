import { resolveDispatch } from "./dispatch.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import type { Config } from "../runs/config.ts";
import type { Command } from "../commands/command.ts";

/** Problems that would stop a command from running even though its file is valid. */
export function lintCommand({ agent }: Command, path: string, { definitions }: Config): Diagnostic[] {
  if (!agent || resolveDispatch(agent, definitions).kind !== "unknown") return [];
  return [{ path, line: 1, severity: "error", code: "unknown-agent", message: `there is no agent ${agent} to run in` }];
}
