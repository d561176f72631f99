import * as fc from "npm:fast-check@5.0.1";
import { BadInput } from "../core/bad_input.ts";
import { quote } from "../core/data.ts";
import { listsName, type Rule, ruleText } from "../core/permissions/rule.ts";
import { staysWithin } from "../core/permissions/shell/decide.ts";
import { type Decision, rulesWithSpecifier } from "../core/permissions/scope.ts";
import { agentsUnder, chainText, distinctHolders } from "./core/chains.ts";
import { type Delegate, Delegation, type Step, type ToolCall } from "./core/delegation.ts";
import { checkPins } from "./core/dispatch_pins.ts";
import { tellApartByGuards } from "./core/guards.ts";
import type { Property } from "./core/property.ts";
import { callsAsWritten, listWays, type Way } from "./core/ways.ts";
import { closest } from "../core/text/spelling.ts";
import { chooser, makeSpellingArbitrary } from "./arbitraries.ts";
import type { Decider } from "./decider.ts";
import type { GuardRunner } from "./guard_runner.ts";

/** How many random spellings each `never` pattern is tried with, after the plain spelling of each `Way`. */
const RANDOM_RUNS = 200;

interface Counterexample {
  chain: Step[];
  call: ToolCall;
  decision: Decision;
}

/**
 * Returns why the property does not hold, if it does not. Throws `BadInput` if it would test nothing. `guards` is for a
 * property with `hooks: true`.
 */
export async function checkProperty(
  property: Property,
  decider: Decider,
  seed: number,
  guards?: GuardRunner,
): Promise<string | undefined> {
  const { agents: names = ["*"], never, always } = property;
  const delegation = new Delegation(decider.settings, [...never, ...always]);
  const root = delegation.main.profile.type;
  const isNamed = (type: string): boolean => names.some((name) => listsName(name, type));
  const known = [...delegation.types, root];
  for (const name of names.filter((name) => !known.some((type) => listsName(name, type)))) {
    const meant = closest(name, known);
    const hint = meant ? `did you mean ${meant}?` : `there are ${known.join(", ")}`;
    throw new BadInput(`${property.locateKey("agents")}: ${quote(name)} matches no agent; ${hint}`);
  }
  const agents = never.length ? agentsUnder(delegation, isNamed, guards && tellApartByGuards) : [];
  if (never.length && !agents.length) {
    throw new BadInput(`${property.locateKey("agents")}: no chain of delegation reaches ${names.join(", ")}`);
  }

  const failures: string[] = [];
  const report = (key: string, pattern: Rule, found?: Counterexample): void => {
    if (!found) return;
    const { chain, call, decision } = found;
    failures.push(
      `${key} ${ruleText(pattern)} (${pattern.origin})`,
      `  chain: ${chainText(root, chain)}`,
      `  call:  ${call.tool} ${JSON.stringify(call.input)}`,
      `  why:   ${decision.reason}`,
    );
  };
  for (const pattern of never) {
    const ways = listWays(pattern, delegation, decider.files());
    report("never", pattern, await findHole(ways, agents, delegation, decider, seed, guards));
  }
  const spawned = delegation.types.filter(isNamed).map((type) => [type]);
  for (const pattern of always) {
    report(
      "always",
      pattern,
      await findRefusal(pattern, spawned.length ? spawned : [[]], delegation, guards ?? decider),
    );
  }
  if (failures.length) failures.push(`seed: ${seed}; --seed ${seed} repeats this`);
  return [...checkDispatch(property, delegation.types.filter(isNamed), delegation), ...failures].join("\n") ||
    undefined;
}

/** The lines that say how `types` are not spawned as the property pins them. */
function checkDispatch({ dispatch, agents, locateKey }: Property, types: string[], delegation: Delegation): string[] {
  if (!dispatch) return [];
  const { mismatches, unreached } = checkPins(dispatch, types, delegation);
  // Under a wildcard, an agent that can never start is as good as absent.
  const named = unreached.filter((type) => agents?.includes(type));
  if (named.length || unreached.length === types.length) {
    throw new BadInput(
      `${locateKey("agents")}: no chain of delegation spawns ${
        (named.length ? named : agents ?? ["an agent"]).join(", ")
      }`,
    );
  }
  return mismatches.flatMap(({ key, chain, wanted, found }) => [
    `dispatch ${key}: ${wanted} (${locateKey("dispatch", key)})`,
    `  chain: ${chainText(delegation.main.profile.type, chain)}`,
    `  gets:  ${found}`,
  ]);
}

/** Tries each call on every agent, shortest chain first, so only the spelling is random and needs shrinking. */
async function findHole(
  ways: Way[],
  agents: Delegate[],
  delegation: Delegation,
  decider: Decider,
  seed: number,
  guards?: GuardRunner,
): Promise<Counterexample | undefined> {
  const holders = new Map<string, Delegate[]>();
  const attempt = async ([way, choices]: [number, number[]]): Promise<Counterexample | undefined> => {
    const spell = (workspace: string): ToolCall | undefined => ways[way]!(chooser(choices), workspace);
    const tool = spell(decider.settings.cwd)?.tool;
    if (!tool) return undefined;
    const agentsWithTool = holders.get(tool) ?? distinctHolders(tool, agents, guards && tellApartByGuards);
    holders.set(tool, agentsWithTool);
    const isRuledOut = quickRefusalTest(delegation, decider);
    for (const agent of agentsWithTool) {
      const call = spell(agent.scope.workspace);
      if (!call || await isRuledOut(agent, call)) continue;
      const decision = await (guards ?? decider).decide(delegation, agent, call);
      if (decision.behavior === "allow") return { chain: agent.chain, call, decision };
    }
  };
  const examples = ways.map((_, way): [[number, number[]]] => [[way, []]]);
  // Shrinking only ever moves on to a smaller failure, so the last one is the smallest.
  let hole: Counterexample | undefined;
  const holds = fc.property(makeSpellingArbitrary(ways.length), async (spelling) => {
    const found = await attempt(spelling);
    hole = found ?? hole;
    return !found;
  });
  try {
    await fc.assert(holds, { seed, examples, numRuns: examples.length + RANDOM_RUNS });
  } catch (error) {
    if (!hole) throw error;
  }
  return hole;
}

/**
 * A quick test, for one spelling, that an agent cannot make the call. An agent's own lists only ever restrict it, so
 * one decision without them answers for all agents that are alike in the rest.
 */
function quickRefusalTest(
  delegation: Delegation,
  decider: Decider,
): (agent: Delegate, call: ToolCall) => Promise<boolean> {
  const refusals = new Map<string, boolean>();
  return async (agent, call) => {
    const { scope, profile } = agent;
    const prepared = delegation.prepare(agent, call);
    // Only a shell line is slow to decide.
    if ("behavior" in prepared || !prepared.shell) return false;
    const patterns = rulesWithSpecifier(scope.only, [call.tool]);
    if (patterns.length && !staysWithin(patterns, prepared.shell)) return true;
    const key = JSON.stringify([scope.mode, scope.workspace, scope.memoryDir, profile.memoryDir]);
    const known = refusals.get(key);
    if (known !== undefined) return known;
    const unlisted = { ...agent, scope: { ...scope, only: [], deny: decider.settings.config.policy.deny } };
    const isRefused = (await decider.decide(delegation, unlisted, call)).behavior !== "allow";
    refusals.set(key, isRefused);
    return isRefused;
  };
}

async function findRefusal(
  pattern: Rule,
  chains: Step[][],
  delegation: Delegation,
  decider: Pick<Decider, "decide">,
): Promise<Counterexample | undefined> {
  for (const chain of chains) {
    const agent = delegation.follow(chain);
    const { workspace } = ("behavior" in agent ? delegation.main : agent).scope;
    for (const call of callsAsWritten(pattern, delegation, workspace)) {
      const decision = "behavior" in agent ? agent : await decider.decide(delegation, agent, call);
      if (decision.behavior !== "allow") return { chain, call, decision };
    }
  }
}
