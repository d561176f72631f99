/** Follows every chain of delegation in two configurations at once. */
import { type Definition, GENERAL } from "../../core/definitions/definition.ts";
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
  const isNovel = makePairFilter(sides, models.length > 0);
  const known = new Set(narrow.types.map((type) => type.toLowerCase()));
  const pairs: Pair[] = [{ wide: wide.main, narrow: narrow.main }].filter(isNovel);
  const openings: Opening[] = [];
  for (const parent of pairs) {
    for (const model of parent.wide.toolNames.includes("Agent") ? [undefined, ...models] : []) {
      for (const type of new Set([GENERAL, ...wide.types])) {
        const step = model ? { type, model } : type;
        const child = wide.spawn(parent.wide, step);
        if ("behavior" in child) continue;
        const isNew = !known.has(type.toLowerCase());
        const other = narrow.spawn(parent.narrow, isNew ? { type: GENERAL, ...model && { model } } : step);
        if ("behavior" in other) {
          openings.push({ parent, step, child, refusal: other });
          continue;
        }
        const parentOfNew = parent.parentOfNew ?? (isNew ? parent.narrow : undefined);
        const pair = { wide: child, narrow: other, parentOfNew };
        if (isNovel(pair)) requireFewAgents(pairs.push(pair));
      }
    }
  }
  return { pairs, openings };
}

function makePairFilter({ wide, narrow }: Sides<Delegation>, modelsMatter: boolean): (pair: Pair) => boolean {
  const isNew = noveltyFilter();
  const depthMatters = wide.settings.config.limits.depth !== narrow.settings.config.limits.depth;
  // Two agents that changed alike are still two changes.
  const changed = new Set(
    wide.types.filter((type) =>
      makeFingerprint(findDefinition(wide, type)) !== makeFingerprint(findDefinition(narrow, type))
    ),
  );
  return (pair) => {
    const { profile: { type }, chain, state: { tools: { denied } }, toolNames } = pair.wide;
    const delegates = toolNames.includes("Agent");
    const key = [
      ...[pair.wide, pair.narrow].map((agent) => makeRightsKey(agent, modelsMatter && delegates)),
      changed.has(type) && type,
      depthMatters && delegates && chain.length,
      !!pair.parentOfNew,
    ].join();
    // One lost denial is enough to let a call through, so their combinations need no visit.
    const lost = subtractRules(pair.narrow.state.tools.denied, denied).map((rule) => makeRuleKey(rule) + rule.origin);
    return ["", ...lost].filter((rule) => isNew(key + rule, denied)).length > 0;
  };
}

/** `children` and all that they can start, shortest chains first, but for those that add no rights. */
export function listDescendants(delegation: Delegation, children: readonly Delegate[]): Delegate[] {
  const isNew = noveltyFilter();
  const isNovel = (agent: Delegate | Decision): agent is Delegate =>
    !("behavior" in agent) && isNew(makeRightsKey(agent, false), agent.state.tools.denied);
  const agents = children.filter(isNovel);
  for (const agent of agents) {
    if (!agent.toolNames.includes("Agent")) continue;
    requireFewAgents(agents.push(...delegation.types.map((type) => delegation.spawn(agent, type)).filter(isNovel)));
  }
  return agents;
}
