import { skillListing } from "../commands/listing.ts";
import { GENERAL } from "../definitions/definition.ts";
import { modelsIn } from "../permissions/child_rules.ts";
import type { Config } from "../runs/config.ts";
import type { Profile } from "../runs/profile.ts";
import { FORK, isReachable } from "./dispatch.ts";
import type { Places } from "../permissions/paths.ts";
import { listsName } from "../permissions/rule.ts";
import { withoutImports } from "../instructions/withheld.ts";
import { hiddenFrom, rulesWithSpecifier } from "../permissions/scope.ts";
import type { ToolView } from "../permissions/sanitize.ts";
import { say } from "../text/wording.ts";

/** Where an agent stands in the tree and on disk. */
export interface AgentPosition {
  isChild: boolean;
  workspace: string;
  /** The session's folders, where the instruction files were read. */
  places: Places;
  /** The branch of its worktree, if it works in one. */
  branch?: string;
}

/** An agent's system prompt. Nothing in it changes from turn to turn, so that it stays cached. */
export function systemPrompt(profile: Profile, tools: ToolView, placement: AgentPosition, config: Config): string {
  const { workspace, places, branch } = placement;
  const hide = hiddenFrom("Read", { ...places, deny: tools.denied, ask: [] });
  const instructions = withoutImports(profile.instructions, config.imports ?? [], hide);
  return [
    profile.persona,
    instructions && say("instructions", { text: instructions }),
    tools.names.includes("Agent") && agentListing(tools, config),
    tools.names.includes("Skill") && skillListing(config.skills),
    placement.isChild && !profile.schema && say("childRole"),
    profile.schema !== undefined && say("outputRole"),
    branch ? say("inWorktree", { workspace, branch }) : say("inWorkspace", { workspace }),
  ].filter(Boolean).join("\n\n");
}

function agentListing(tools: ToolView, config: Config): string {
  const only = rulesWithSpecifier(tools.only, ["Agent"]);
  const denied = rulesWithSpecifier([...config.policy.deny, ...tools.denied], ["Agent"]);
  const rows = [
    { name: GENERAL, description: say("generalSummary") },
    { name: FORK, description: say("forkSummary") },
    ...config.definitions.filter(isReachable),
  ].filter(({ name }) =>
    !denied.some((rule) => listsName(rule.specifier, name)) &&
    (!only.length || only.some((rule) => modelsIn(rule).length > 0 || listsName(rule.specifier, name)))
  );
  return say("agents", { list: rows.map(({ name, description }) => row(name, description)).join("\n") });
}

function row(name: string, description: string): string {
  return `- ${name}: ${description.replaceAll("\n", "\n  ")}`.trimEnd();
}
