import { closest, removeInvisible } from "../text/spelling.ts";
import { BUILT_IN_NAMES, canonicalName, isMcpName, TOOL_ALIASES } from "./names.ts";
import { OUTPUT_TOOL } from "./specs.ts";

/** Claude Code's tools that deputy lacks. A setup that both run may name them. */
const LACKED_NAMES = `AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitPlanMode
  ExitWorktree KillBash KillShell LS LSP Monitor MultiEdit NotebookEdit NotebookRead PowerShell SlashCommand TaskCreate
  TaskGet TaskList TaskOutput TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite`.split(/\s+/);

/** Every valid tool name, apart from MCP tools and a program's custom tools. */
export const REAL_NAMES: readonly string[] = [
  ...BUILT_IN_NAMES,
  ...Object.keys(TOOL_ALIASES),
  OUTPUT_TOOL,
  ...LACKED_NAMES,
];

/** The built-in tool that `name` probably means: `name` is a near miss, or has extra words, as `Bash:rm` does. */
export function findMisspeltTool(name: string): string | undefined {
  if (REAL_NAMES.includes(name) || isMcpName(name) || /^\w*\*$/.test(name)) return undefined;
  const visible = removeInvisible(name);
  return visible.split(/[^\w-]+/).map(canonicalName).find((word) => BUILT_IN_NAMES.includes(word)) ??
    closest(visible, [...BUILT_IN_NAMES, "Task"]);
}
