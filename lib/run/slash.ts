import { findNamedJob, requireRunnable } from "../core/agents/named_jobs.ts";
import { BadInput } from "../core/bad_input.ts";
import type { CommandCall } from "../core/commands/command.ts";
import { lintCommand } from "../core/agents/lint_command.ts";
import { readSlashPrompt, startsWithSlashWord } from "../core/commands/names.ts";
import { expandCommandBody } from "../core/commands/template.ts";
import { isError } from "../core/documents/diagnostic.ts";
import type { Sources } from "../core/runs/config.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { reportDiagnostics } from "./checks.ts";
import { type RunContext, warn } from "./context.ts";

/**
 * The command that a PROMPT argument or a program's message names, if any, for the session's `expandPrompt`. Throws
 * `BadInput` when the name is a mistake, or the command cannot run.
 */
export function parseCommandCall(
  typed: string,
  { config, commands }: LoadedConfig,
  sources: Sources,
  context: Pick<RunContext, "listener">,
): CommandCall | undefined {
  if (sources.disableSlashCommands) {
    if (startsWithSlashWord(typed)) warn(context, "--disable-slash-commands: the prompt is sent as it is");
    return undefined;
  }
  const { call, warning } = readSlashPrompt(typed, config, sources.configRef);
  if (warning) warn(context, warning);
  if (!call) return undefined;
  if (call.jobKind) {
    requireRunnable(findNamedJob(config, call, sources.cwd));
    return call;
  }
  const { path, command, diagnostics } = commands.parse(call.name);
  reportDiagnostics([...diagnostics, ...lintCommand(command, path, config)].filter(isError), context);
  const template = expandCommandBody(command, call.args, {});
  if ("error" in template) throw new BadInput(`${path}: ${template.error}`);
  return { ...call, ...command.model && { model: command.model } };
}
