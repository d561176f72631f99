/** Exceptions: a path rule such as `Read(!.env.example)` takes paths out of the rules before it in its own list. */
import { builtInTool } from "../tools/table.ts";
import type { Rule } from "./rule.ts";

export function isException(rule: Rule): rule is Rule & { specifier: `!${string}` } {
  return !!rule.specifier?.startsWith("!") && builtInTool(rule.tool)?.pathParameter !== undefined;
}

/** Gives each path rule of one source's list its exceptions, so that they go no further when lists are joined. */
export function withExceptions(list: readonly Rule[]): Rule[] {
  return list.map((rule, i) => {
    if (rule.specifier === undefined || isException(rule)) return rule;
    const exceptions = list.slice(i + 1).filter(isException).filter(({ tool }) => tool === rule.tool)
      .map(({ specifier }) => specifier.slice(1));
    return exceptions.length ? { ...rule, exceptions } : rule;
  });
}

/** Each exception of `rule`, as a rule of its own. */
export function listExceptions({ exceptions = [], ...rule }: Rule): (Rule & { specifier: string })[] {
  return exceptions.map((specifier) => ({ ...rule, specifier }));
}

/** As in Claude Code, a deny or ask has exceptions only where both paths are relative. */
export function isRelative(path: string): boolean {
  return !/^(\/|~(\/|$)|\.\.(\/|$))/.test(path);
}

/** Whether `rule` is an exception that no rule of `list`, from `withExceptions`, can have. */
export function liftsNothing(rule: Rule, list: readonly Rule[], forbids: boolean): boolean {
  if (!isException(rule)) return false;
  const path = rule.specifier.slice(1);
  return !list.some(({ tool, specifier, exceptions }) =>
    tool === rule.tool && specifier !== undefined && exceptions?.includes(path) &&
    (!forbids || (isRelative(path) && isRelative(specifier)))
  );
}
