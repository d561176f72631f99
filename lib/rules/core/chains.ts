/** Every chain of delegation in a project, as far as chains differ in what their last agent may do. */
import { BadInput } from "../../core/bad_input.ts";
import { DEFAULT_MODELS } from "../../core/models/route.ts";
import { modelsIn } from "../../core/permissions/child_rules.ts";
import { respellPrefixPattern, type Rule, ruleText } from "../../core/permissions/rule.ts";
import type { Delegate, Delegation, Step } from "./delegation.ts";

const MAX_DISTINCT_AGENTS = 20_000;

/** Gives what makes two agents differ although their rules are the same. */
export type TellApart = (agent: Delegate) => unknown;

/**
 * The models that a call could choose. Empty unless a rule names a model, since otherwise the model changes no
 * permission.
 */
export function modelsToTry({ rules, settings }: Delegation): string[] {
  const named = rules.filter(({ tool }) => tool === "Agent").flatMap(modelsIn);
  if (!named.length) return [];
  const aliases = Object.keys({ ...DEFAULT_MODELS, ...settings.config.models.aliases });
  return [...new Set([...aliases, ...named.filter((name) => !name.includes("*"))])];
}

/** Each type, and then each with the parameters that can change a child's rights. */
export function listDelegationSteps(delegation: Delegation): Step[] {
  const { types, settings } = delegation;
  const models = modelsToTry(delegation).map((model) => ({ model }));
  const isolated = settings.isRepository
    ? [{}, ...models].map((one) => ({ ...one, isolation: "worktree" as const }))
    : [];
  return [
    ...types,
    ...[...models, ...isolated].flatMap((parameters) => types.map((type) => ({ type, ...parameters }))),
  ];
}

/**
 * The agents that `isNamed` picks, wherever they stand in a chain, and all that those can spawn; shortest chains first.
 * An agent is left out if an earlier one differs from it only in being denied less.
 */
export function agentsUnder(
  delegation: Delegation,
  isNamed: (type: string) => boolean,
  tellApart?: TellApart,
): Delegate[] {
  const steps = listDelegationSteps(delegation);
  const modelsMatter = modelsToTry(delegation).length > 0;
  const isNew = noveltyFilter();
  const queue: { agent: Delegate; isUnder: boolean }[] = [];
  const add = (agent: Delegate, isBelowNamed: boolean): void => {
    const isUnder = isBelowNamed || isNamed(agent.profile.type);
    const key = JSON.stringify([isUnder, makeRightsKey(agent, modelsMatter), tellApart?.(agent)]);
    if (isNew(key, agent.state.tools.denied)) requireFewAgents(queue.push({ agent, isUnder }));
  };
  add(delegation.main, false);
  for (const { agent, isUnder } of queue) {
    for (const step of agent.toolNames.includes("Agent") ? steps : []) {
      const child = delegation.spawn(agent, step);
      if (!("behavior" in child)) add(child, isUnder);
    }
  }
  return queue.filter(({ isUnder }) => isUnder).map(({ agent }) => agent);
}

export function requireFewAgents(count: number): void {
  if (count <= MAX_DISTINCT_AGENTS) return;
  throw new BadInput(`chains lead to over ${MAX_DISTINCT_AGENTS} sets of rights; lower the depth limit`);
}

/** Equal for two agents that differ only in what they are denied, and so do their children. */
export function makeRightsKey({ state, scope, profile }: Delegate, modelsMatter: boolean): string {
  const { tools, ownTools } = state;
  return JSON.stringify([
    [tools.names, tools.only.map(ruleText), [...new Set(ownTools.map(({ name }) => name))].sort()],
    [scope.mode, scope.workspace, profile.memoryDir, modelsMatter && profile.route.model],
  ]);
}

/** Equal for two rules that are the same but for where they are written and how they are spelt. */
export function makeRuleKey(rule: Rule): string {
  const { tool, specifier, anchor, exceptions = [] } = rule;
  return [tool, respellSpecifier(rule), specifier?.startsWith("/") ? anchor : "", ...exceptions].join("\0");
}

/** A rule's text in one spelling. */
export function respellRule(rule: Rule): string {
  return ruleText({ ...rule, specifier: respellSpecifier(rule) });
}

/** Respells a command's `:*`, and drops a path's needless `./`. */
function respellSpecifier({ tool, specifier }: Rule): string | undefined {
  if (tool === "Bash") return specifier && respellPrefixPattern(specifier);
  return specifier?.replace(/^\.\/(?=\.?\w[^*]*(\/|$))/, "");
}

/** Those of `rules` that `others` has neither as they are nor as part of a plainly wider rule. */
export function subtractRules(rules: readonly Rule[], others: readonly Rule[]): Rule[] {
  const known = new Set(others.map(makeRuleKey));
  return rules.filter((rule) => !known.has(makeRuleKey(rule)) && !others.some((other) => includesRule(other, rule)));
}

/** It holds in any list, and is only a short cut: calls decide about the rules that it cannot tell. */
function includesRule({ tool, specifier: wider }: Rule, rule: Rule): boolean {
  if (tool !== "Bash" || rule.tool !== tool) return false;
  // A deny rule with an option also catches it in other places, so a wider pattern may miss what it caught.
  const [, start] = /^(\w[\w ]*)[ :]\*$/.exec(wider ?? "") ?? [];
  return wider === undefined || (!!start && !!rule.specifier?.startsWith(`${start} `));
}

/** The agents that have `tool`, skipping any that can do no more with it than an earlier one. */
export function distinctHolders(tool: string, agents: readonly Delegate[], tellApart?: TellApart): Delegate[] {
  const isNew = noveltyFilter();
  return agents.filter((agent) => {
    const { toolNames, scope, profile } = agent;
    const only = scope.only.filter((rule) => rule.tool === tool).map(ruleText);
    const model = tool === "Agent" && profile.route.model;
    const key = JSON.stringify([
      scope.mode,
      scope.workspace,
      scope.memoryDir,
      profile.memoryDir,
      only,
      model,
      tellApart?.(agent),
    ]);
    return toolNames.includes(tool) && isNew(key, scope.deny);
  });
}

/**
 * Makes a test of whether an agent could do something that none before it could. It could not if an earlier one had the
 * same `key`, and was denied nothing that this one is not.
 */
export function noveltyFilter(): (key: string, denials: readonly Rule[]) => boolean {
  const seen = new Map<string, string[][]>();
  return (key, denials) => {
    const denied = denials.map(makeRuleKey);
    const earlier = seen.get(key) ?? [];
    if (earlier.some((fewer) => fewer.every((rule) => denied.includes(rule)))) return false;
    seen.set(key, [...earlier, denied]);
    return true;
  };
}

/** Such as `main > lead > fixer (isolation: worktree)`. */
export function chainText(root: string, chain: readonly Step[]): string {
  const stepText = (step: Step): string => {
    if (typeof step === "string") return step;
    const { type, ...parameters } = step;
    return `${type} (${Object.entries(parameters).map(([name, value]) => `${name}: ${value}`).join(", ")})`;
  };
  return [root, ...chain.map(stepText)].join(" > ");
}
