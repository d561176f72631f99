import { childRoute, type Models, type Route } from "../models/route.ts";
import { listsSkill, type Rule } from "../permissions/rule.ts";
import { rulesWithSpecifier } from "../permissions/scope.ts";
import type { Command, CommandGrant, CommandScope } from "./command.ts";
import { fillVariables, type Variables } from "./template.ts";

/** The model must not widen its own permissions, so a skill that it loads grants tools only if an allow rule names it. */
export function findSkillApproval(allow: readonly Rule[], name: string): Rule | undefined {
  return rulesWithSpecifier(allow, ["Skill"]).find(({ specifier }) => listsSkill(specifier, name));
}

/** What running `command` changes for an agent. Without `isApproved`, it only restricts. */
export function buildCommandGrant(command: Command, isApproved: boolean, variables: Variables): CommandGrant {
  const { allowedTools, disallowedTools, hooks, model, effort, pluginDir } = command;
  const filled = (rule: Rule): Rule => {
    if (rule.specifier === undefined) return rule;
    const specifier = fillVariables(rule.specifier, variables);
    // In a path rule, an absolute path starts with two slashes.
    const becameAbsolute = rule.tool !== "Bash" && specifier.startsWith("/") && !rule.specifier.startsWith("/");
    return { ...rule, specifier: becameAbsolute ? `/${specifier}` : specifier };
  };
  return {
    allow: isApproved ? allowedTools.map(filled) : [],
    deny: disallowedTools.map(filled),
    hooks,
    readable: pluginDir ? [pluginDir] : [],
    model,
    effort,
  };
}

/** Adds a grant to the scope of an agent that is now on `route`. */
export function withGrant(
  scope: CommandScope | undefined,
  { allow, deny, hooks, readable, model, effort }: CommandGrant,
  route: Route,
  models: Models,
): CommandScope {
  return {
    allow: [...scope?.allow ?? [], ...allow],
    deny: [...scope?.deny ?? [], ...deny],
    hooks: [...scope?.hooks ?? [], ...hooks],
    readable: [...scope?.readable ?? [], ...readable],
    route: model || effort ? childRoute(model ?? "inherit", effort, route, models) : scope?.route,
  };
}
