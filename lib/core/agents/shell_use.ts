import { mainDefinition } from "./named.ts";
import { runsCommands } from "../support/purpose.ts";
import { namesTool } from "../tools/names.ts";
import { registerTools } from "./tool_registry.ts";
import { removesTool } from "../permissions/sanitize.ts";
import type { JobRules } from "../runs/job.ts";
import type { Start } from "../runs/start.ts";

/** The tools that start or message another agent. That agent may have tools that its parent lacks. */
const DELEGATING_TOOLS = ["Agent", "Skill", "SendMessage"];

/** Whether any agent of a run could be offered `Bash`. */
export function hasBash(plan: Pick<Start, "job" | "options" | "config" | "sources">, kind: JobRules): boolean {
  const { job, options, config } = plan;
  const { names } = registerTools(config, options.tools, []);
  if (!runsCommands(kind) || !names.includes("Bash")) return false;
  const main = kind.root === "main" ? mainDefinition(plan) : undefined;
  if (!main) return true;
  const has = (name: string): boolean =>
    names.includes(name) && !removesTool(main.disallowedTools, name) &&
    (main.tools?.some(({ tool }) => namesTool(tool, name)) ?? true);
  const delegates = DELEGATING_TOOLS.some(has) || !!job.command;
  return has("Bash") || (delegates && !removesTool(main.disallowedTools, "Bash"));
}
