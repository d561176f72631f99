import { resolve } from "node:path";
import type { Config } from "../runs/config.ts";
import type { Fields } from "../data.ts";
import { resolveDispatch } from "./dispatch.ts";
import type { ToolOutcome } from "../runs/effects.ts";
import type { Call } from "../permissions/decide.ts";
import { changesNothing } from "../permissions/shell/decide.ts";
import type { Shell } from "../permissions/shell/shell.ts";
import { skillNamed } from "../commands/names.ts";
import { builtInTool } from "../tools/table.ts";
import { absolute } from "../tools/target.ts";

export function toolError(text: string): ToolOutcome {
  return { text, isError: true };
}

/**
 * A call of a built-in tool as hooks and rules see it, from valid input. A shell command is not parsed here, since the
 * parser is loaded on demand.
 */
export function builtInCall(
  tool: string,
  given: Fields,
  { workspace, home }: { workspace: string; home: string },
  config: Pick<Config, "definitions" | "skills">,
): Call {
  const { pathParameter, subjectParameter, access } = builtInTool(tool)!;
  const input = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  // A guard compares paths as text, so each file has one spelling, and that is the one that is then used.
  if (pathParameter && input[pathParameter]) {
    input[pathParameter] = resolve(absolute(String(input[pathParameter]), workspace, home));
  }
  if (!subjectParameter) return { tool, input };
  const named = String(input[subjectParameter] ?? "");
  if (access !== "agents") return { tool, input, subject: skillNamed(config.skills, named)?.names[0] ?? named };
  const dispatch = resolveDispatch(named, config.definitions);
  return { tool, input, subject: dispatch.kind === "unknown" ? named : dispatch.type };
}

/** Whether a call changes nothing at all, so that it may run beside others, and again after a crash. */
export function isReadOnly({ tool, shell, readOnly }: { tool: string; shell?: Shell; readOnly?: boolean }): boolean {
  return readOnly ?? (shell ? changesNothing(shell) : builtInTool(tool)?.access === "read");
}
