/** A property's `dispatch`: how an agent is spawned when each call of the chain gives only `subagent_type`. */
import { namesTool } from "../../core/tools/names.ts";
import { rulesWithSpecifier } from "../../core/permissions/scope.ts";
import { TOOL_SEARCH } from "../../core/agents/agent_tools.ts";
import { childRoute } from "../../core/models/route.ts";
import { listModelNames } from "../../core/agents/agent_rules.ts";
import { chooseLane, resolveDispatch } from "../../core/agents/dispatch.ts";
import type { Config } from "../../core/runs/config.ts";
import { type Rule, ruleText } from "../../core/permissions/rule.ts";
import { distinct, getOrInsert } from "../../core/data.ts";
import type { Delegate, Delegation, Step } from "./delegation.ts";
import type { DispatchPins } from "./property.ts";
import { makeRuleKey } from "./chains.ts";

/** A chain by which an agent is not spawned as it is pinned. */
export interface Mismatch {
  key: keyof DispatchPins;
  chain: Step[];
  wanted: string;
  found: string;
}

/** The shortest chain that breaks each pin, for each of `types`. `unreached` are those that no chain can spawn. */
export function checkPins(
  pins: DispatchPins,
  types: readonly string[],
  delegation: Delegation,
): { mismatches: Mismatch[]; unreached: string[] } {
  const mismatches = new Map<string, Mismatch>();
  const unreached = new Set(types);
  const parents = new Map([["", delegation.main]]);
  for (const parent of parents.values()) {
    for (const type of parent.toolNames.includes("Agent") ? delegation.types : []) {
      const child = delegation.spawn(parent, type);
      if ("behavior" in child) continue;
      getOrInsert(parents, describeInheritance(child), () => child);
      if (!types.includes(type)) continue;
      unreached.delete(type);
      for (const mismatch of listMismatches(pins, child, parent, delegation.settings.config)) {
        getOrInsert(mismatches, `${type} ${mismatch.key}`, () => mismatch);
      }
    }
  }
  return { mismatches: [...mismatches.values()], unreached: [...unreached] };
}

/** Equal for two agents whose children are alike. */
function describeInheritance({ state: { tools }, toolNames, scope, profile }: Delegate): string {
  const denied = tools.denied.filter(({ tool, specifier }) => tool === "Agent" || specifier === undefined);
  return JSON.stringify([
    toolNames,
    tools.only.map(ruleText),
    distinct(denied.map(ruleText)).sort(),
    scope.mode,
    profile.route.model,
  ]);
}

function listMismatches(pins: DispatchPins, child: Delegate, parent: Delegate, config: Config): Mismatch[] {
  const { profile, scope, chain } = child;
  const { model } = profile.route;
  const dispatch = resolveDispatch(profile.type, config.definitions);
  const lane = chooseLane(dispatch.kind === "unknown" ? undefined : dispatch.definition, {}, config.features);
  const isPinnedModel = (name: string): boolean =>
    listModelNames(model, config.models).includes(name.toLowerCase()) ||
    childRoute(name, undefined, parent.profile.route, config.models, scope.mode).model === model;
  const plain = [
    ["lane", "lane" in lane ? lane.lane : "none"],
    ["isolation", profile.isolated ? "worktree" : "none"],
    ["mode", scope.mode],
    ["model", pins.model && isPinnedModel(pins.model) ? pins.model : model],
  ] as const;
  const mismatches = plain.flatMap(([key, found]): Mismatch | [] => {
    const wanted = pins[key];
    return wanted === undefined || wanted === found ? [] : { key, chain, wanted, found };
  });
  const found = pins.tools && compareTools(pins.tools, child, chain.length >= config.limits.depth);
  if (!pins.tools || !found) return mismatches;
  return [...mismatches, { key: "tools", chain, wanted: pins.tools.map(ruleText).join(", ") || "none", found }];
}

/** How an agent's tools differ from `pinned`; empty if they do not. A bare name stands for its tool with any patterns. */
function compareTools(pinned: readonly Rule[], { toolNames, scope }: Delegate, isDeepest: boolean): string {
  const held = toolNames.filter((tool) => tool !== TOOL_SEARCH).flatMap((tool): Rule[] => {
    const patterns = rulesWithSpecifier(scope.only, [tool]);
    return patterns.length ? patterns : [{ tool, origin: "" }];
  });
  const makeKey = ({ tool, specifier }: Rule): string => makeRuleKey({ tool, specifier, origin: "" });
  const fits = (pin: Rule, rule: Rule): boolean =>
    namesTool(pin.tool, rule.tool) && (pin.specifier === undefined || makeKey(pin) === makeKey(rule));
  const extra = held.filter((rule) => !pinned.some((pin) => fits(pin, rule)));
  // At the depth limit no agent has `Agent`.
  const missing = pinned.filter((pin) => !held.some((rule) => fits(pin, rule)) && !(isDeepest && pin.tool === "Agent"));
  return [
    ...extra.length ? [`also ${extra.map(ruleText).join(", ")}`] : [],
    ...missing.length ? [`no ${missing.map(ruleText).join(", ")}`] : [],
  ].join(", and ");
}
