/** Follows every chain of delegation in two configurations at once. */
import { type Definition, GENERAL } from "../../core/definitions/definition.ts";
import { type Rule, ruleText } from "../../core/permissions/rule.ts";
import { BUILT_IN_NAMES } from "../../core/tools/names.ts";
import type { Decision } from "../../core/permissions/scope.ts";
import { makeRightsKey, makeRuleKey, modelsToTry, noveltyFilter, requireFewAgents, subtractRules } from "./chains.ts";
import type { Delegate, Delegation, Step } from "./delegation.ts";

/** A comparison looks for what `wide` allows and `narrow` does not. Swapping them finds the reverse. */
export interface Sides<T> {
  wide: T;
  narrow: T;
}

/** The last agent of one chain, on each side. */
export interface Pair extends Sides<Delegate> {
  /** If the chain has an agent that the narrow side lacks: the narrow side's parent of the first such agent. */
  parentOfNew?: Delegate;
}

/** A step that only the wide side lets `parent` take. */
export interface Opening {
  parent: Pair;
  step: Step;
  child: Delegate;
  refusal: Decision;
}

/** Keys that hold prose, or say where something is written. No decision depends on them. */
const INERT_KEYS = new Set(["origin", "lines", "body", "description", "instructions"]);

/** Equal for two pieces of configuration that differ only in prose and in line numbers. */
export function makeFingerprint(value: unknown): string {
  return JSON.stringify(value ?? null, (key, part) => INERT_KEYS.has(key) ? undefined : part);
}

export function findDefinition({ settings }: Delegation, type: string): Definition | undefined {
  return settings.config.definitions.find(({ name }) => name === type);
}

/**
 * Shortest chains first. A type that the narrow side lacks is paired with its `general-purpose`. A pair is left out if
 * an earlier one shows every difference that it could.
 */
export function pairAgents(sides: Sides<Delegation>): { pairs: Pair[]; openings: Opening[] } {
  const { wide, narrow } = sides;
  const models = [...new Set([...modelsToTry(wide), ...modelsToTry(narrow)])];
  const isNovel = makePairFilter(sides, models.length > 0, false);
  const isNovelParent = makePairFilter(sides, models.length > 0, true);
  const isDistinct = noveltyFilter();
  const known = new Set(narrow.types.map((type) => type.toLowerCase()));
  const allTypes = [...new Set([GENERAL, ...wide.types])];
  // These may have their own tools or mode where they had their parent's, so they gain most under a weak parent.
  const independent = allTypes.filter((type) =>
    (hasOwnList(wide, type) && !hasOwnList(narrow, type)) ||
    findDefinition(wide, type)?.permissionMode !== findDefinition(narrow, type)?.permissionMode
  );
  // These use their parent's tools in a mode of their own, so they may do more than it.
  const heirs = allTypes.filter((type) => !hasOwnList(wide, type) && findDefinition(wide, type)?.permissionMode);
  const pairs: Pair[] = [];
  const openings: Opening[] = [];
  const queue: { parent: Pair; types: string[] }[] = [];
  const add = (pair: Pair): void => {
    const isKept = isNovel(pair);
    if (isKept) requireFewAgents(pairs.push(pair));
    if (!pair.wide.toolNames.includes("Agent")) return;
    if (isNovelParent(pair)) queue.push({ parent: pair, types: allTypes });
    else if (isKept) queue.push({ parent: pair, types: [...independent, ...heirs] });
    else if (independent.length && isDistinct(makeRightsKey(pair.narrow, false), pair.narrow.state.tools.denied)) {
      queue.push({ parent: pair, types: independent });
    }
  };
  add({ wide: wide.main, narrow: narrow.main });
  for (const { parent, types } of queue) {
    for (const model of [undefined, ...models]) {
      for (const type of types) {
        const step = model ? { type, model } : type;
        const child = wide.spawn(parent.wide, step);
        if ("behavior" in child) continue;
        const isNew = !known.has(type.toLowerCase());
        const other = narrow.spawn(parent.narrow, isNew ? { type: GENERAL, ...model && { model } } : step);
        const parentOfNew = parent.parentOfNew ?? (isNew ? parent.narrow : undefined);
        if ("behavior" in other) openings.push({ parent, step, child, refusal: other });
        else add({ wide: child, narrow: other, parentOfNew });
      }
    }
  }
  return { pairs, openings };
}

function hasOwnList(delegation: Delegation, type: string): boolean {
  return findDefinition(delegation, type)?.tools?.every(({ tool }) => tool !== "*") ?? false;
}

/**
 * A pair is novel unless an earlier one differed between the sides in the same way, and was restricted no further.
 * `asParent` asks only about what passes on to a child that has a list of its own.
 */
function makePairFilter(sides: Sides<Delegation>, modelsMatter: boolean, asParent: boolean): (pair: Pair) => boolean {
  const isNew = noveltyFilter();
  const depthMatters = sides.wide.settings.config.limits.depth !== sides.narrow.settings.config.limits.depth;
  const describe = (side: Delegation, type: string): string => makeFingerprint(findDefinition(side, type));
  const changed = new Set(
    sides.wide.types.filter((type) => describe(sides.wide, type) !== describe(sides.narrow, type)),
  );
  return ({ wide, narrow, parentOfNew }) => {
    const { profile: { type, route }, scope, chain, toolNames } = wide;
    const delegates = toolNames.includes("Agent");
    const gainedTools = [
      ...toolNames.filter((tool) => !narrow.toolNames.includes(tool)),
      ...[...subtractRules(scope.only, narrow.scope.only), ...subtractRules(narrow.scope.only, scope.only)].map(
        ruleText,
      ),
    ];
    const gains = [
      ...gainedTools.filter((gain) => !asParent || gain.startsWith("Agent")),
      ...(["mode", "workspace", "memoryDir"] as const).filter((key) => scope[key] !== narrow.scope[key])
        .map((key) => `${narrow.scope[key]} ${scope[key]}`),
    ];
    const gainsAgent = gains.some((gain) => gain.startsWith("Agent"));
    const key = JSON.stringify([
      [describeSurroundings(wide), gains],
      // Two agents that changed alike are still two changes.
      gains.length > 0 && (!asParent || gainsAgent) && [changed.has(type) && type, parentOfNew?.profile.type],
      delegates && [depthMatters && chain.length, modelsMatter && [route.model, narrow.profile.route.model]],
    ]);
    const restrictions = listRestrictions(wide, asParent ? ["Agent"] : [...BUILT_IN_NAMES, ...sides.wide.mcpTools]);
    // One lost denial is enough to let a call through, so their combinations need no visit.
    const lost = subtractRules(narrow.state.tools.denied, wide.state.tools.denied);
    return ["", ...lost.map((rule) => makeRuleKey(rule) + rule.origin)]
      .filter((rule) => isNew(key + rule, restrictions)).length > 0;
  };
}

/** What an agent's rights depend on, apart from its restrictions. */
function describeSurroundings({ scope: { mode }, state }: Delegate): string {
  const ownTools = new Set(state.ownTools.map(({ name }) => name));
  return JSON.stringify([mode === "acceptEdits" || mode === "bypassPermissions" ? mode : "", [...ownTools].sort()]);
}

/**
 * An agent's denials, and a made-up rule for plan mode, for a worktree and for each of `names` that it lacks or may use only
 * in part. They serve only to compare agents.
 */
function listRestrictions({ scope, state: { tools } }: Delegate, names: readonly string[]): Rule[] {
  const limits = [
    ...names.filter((tool) => !tools.names.includes(tool)),
    ...names.map((tool) => tools.only.filter((rule) => rule.tool === tool).map(ruleText).join()).filter(Boolean),
    ...scope.mode === "plan" ? ["plan"] : [],
    ...scope.protectedTrees.length ? ["worktree"] : [],
  ];
  return [...tools.denied, ...limits.map((specifier) => ({ tool: "", specifier, origin: "" }))];
}

/** `children` and all that they can start, shortest chains first, but for those that add no rights. */
export function listDescendants(delegation: Delegation, children: readonly Delegate[]): Delegate[] {
  const makeFilter = (names: readonly string[]): (agent: Delegate) => boolean => {
    const isNew = noveltyFilter();
    return (agent) => isNew(describeSurroundings(agent), listRestrictions(agent, names));
  };
  const isNovel = makeFilter([...BUILT_IN_NAMES, ...delegation.mcpTools]);
  const isNovelParent = makeFilter(["Agent"]);
  const agents = children.filter(isNovel);
  for (const agent of agents) {
    for (const type of agent.toolNames.includes("Agent") && isNovelParent(agent) ? delegation.types : []) {
      const child = delegation.spawn(agent, type);
      if (!("behavior" in child) && isNovel(child)) requireFewAgents(agents.push(child));
    }
  }
  return agents;
}
