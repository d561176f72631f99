/** The fast-check arbitraries of one project. */
import * as fc from "npm:fast-check@5.0.1";
import { BadInput } from "../core/bad_input.ts";
import { readRules } from "../core/permissions/rule.ts";
import type { Choose } from "./core/spellings.ts";
import { listDelegationSteps } from "./core/chains.ts";
import { type Delegate, Delegation, type Step, type ToolCall } from "./core/delegation.ts";
import { listWays } from "./core/ways.ts";
import type { Decider } from "./decider.ts";

export interface ProjectArbitraries {
  /** A type that an `Agent` call can name. */
  agent: fc.Arbitrary<string>;
  /** A chain of delegation that the project's rules let through. */
  chain: fc.Arbitrary<Step[]>;
  /** A call that reads, writes, runs or spawns something, or that one of the project's allow rules names. */
  call: fc.Arbitrary<ToolCall>;
  /** A call that does what a pattern such as `Edit(src/**)` names. Throws `BadInput` if there is none. */
  spellings(pattern: string): fc.Arbitrary<ToolCall>;
}

/** More than any spelling makes, and more than any one choice has options. */
const MAX_CHOICES = 10;
const MAX_OPTIONS = 59;

/** One of `count` ways, and the choices that spell it. It shrinks to the first way, plainly spelled. */
export function makeSpellingArbitrary(count: number): fc.Arbitrary<[way: number, choices: number[]]> {
  const choices = fc.array(fc.nat(MAX_OPTIONS), { maxLength: MAX_CHOICES, size: "max" });
  return fc.tuple(fc.noBias(fc.nat(count - 1)), choices);
}

/** Makes the listed choices in turn, and then always the first. */
export function chooser(choices: readonly number[]): Choose {
  let next = 0;
  return (options) => options[(choices[next++] ?? 0) % options.length]!;
}

export function buildArbitraries(decider: Decider, delegation: Delegation): ProjectArbitraries {
  const { cwd, config } = decider.settings;
  const spellings = (text: string): fc.Arbitrary<ToolCall> => {
    const patterns = readRules([text], "spellings");
    const ways = patterns.flatMap((rule) => listWays(rule, new Delegation(decider.settings, patterns), decider.files()))
      .filter((way) => way(chooser([]), cwd));
    return makeSpellingArbitrary(ways.length).map(([way, choices]) => ways[way]!(chooser(choices), cwd)!);
  };
  const allowed = config.policy.allow.filter(({ tool }) => tool.startsWith("mcp__")).flatMap(({ tool }) => {
    try {
      return [spellings(tool)];
    } catch (error) {
      // A rule may name a server that this project does not configure.
      if (error instanceof BadInput) return [];
      throw error;
    }
  });
  const withoutRefused = (steps: Step[]): Step[] => {
    let agent: Delegate = delegation.main;
    for (const step of steps) {
      const child = delegation.spawn(agent, step);
      if (!("behavior" in child)) agent = child;
    }
    return agent.chain;
  };
  return {
    agent: fc.constantFrom(...delegation.types),
    // Twice the depth, since many steps are refused.
    chain: fc.array(fc.constantFrom(...listDelegationSteps(delegation)), { maxLength: 2 * config.limits.depth }).map(
      withoutRefused,
    ),
    call: fc.oneof(...["Read", "Edit", "Bash", "Agent"].map(spellings), ...allowed),
    spellings,
  };
}
