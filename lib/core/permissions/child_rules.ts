import { MODEL_ENTRY, type Rule } from "./rule.ts";
import { matchesWildcard } from "./rule.ts";
import { listsName } from "./rule.ts";
import { dropContextMark } from "../text/context_mark.ts";

/** The first `Agent(…)` rule that lists `type`, or one of the names of the child's model. */
export function ruleForChild(rules: readonly Rule[], type: string, modelNames: readonly string[]): Rule | undefined {
  return rules.find((rule) =>
    rule.tool === "Agent" && rule.specifier !== undefined &&
    (listsName(rule.specifier, type) || listsModel(rule, modelNames))
  );
}

export function listsModel(rule: Rule, names: readonly string[]): boolean {
  return modelsIn(rule).some((pattern) => names.some((name) => matchesWildcard(pattern, name)));
}

/** The NAME of each `model:NAME` entry of a rule. */
export function modelsIn({ specifier = "" }: Rule): string[] {
  return specifier.toLowerCase().split(",").flatMap((entry) =>
    MODEL_ENTRY.exec(entry.trim())?.slice(1, 2).map(dropContextMark) ?? []
  );
}
