import type { ToolOutcome } from "../runs/effects.ts";
import type { Shell } from "../permissions/shell/shell.ts";
import { builtInTool } from "../tools/table.ts";

export function toolError(text: string): ToolOutcome {
  return { text, isError: true };
}

/** Whether a call changes nothing at all, so that it may run beside others, and again after a crash. */
export function isReadOnly({ tool, shell, readOnly }: { tool: string; shell?: Shell; readOnly?: boolean }): boolean {
  return readOnly ?? (shell ? shell.rules.changesNothing(shell) : builtInTool(tool)?.access === "read");
}
