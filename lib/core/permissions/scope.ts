import { resolve } from "node:path";
import { namesTool } from "../tools/names.ts";
import { say } from "../text/wording.ts";
import { WRITE_TOOLS } from "../tools/table.ts";
import type { SandboxPolicy } from "./sandbox_policy.ts";
import type { Mode } from "./mode.ts";
import type { OutsideBlocks } from "./outside_blocks.ts";
import {
  anyFileIn,
  covers,
  isUnder,
  listPathPatterns,
  mayCoverBelow,
  type PathPattern,
  type Places,
  within,
} from "./paths.ts";
import { type Rule, ruleText, type SpecificRule } from "./rule.ts";
import { listExceptions } from "./exceptions.ts";

/** Everything about an agent that a permission decision depends on. */
export interface Scope extends Places {
  mode: Mode;
  allow: Rule[];
  ask: Rule[];
  /** The deny rules of the settings, and the patterns in the `disallowedTools` of the agent and its ancestors. */
  deny: Rule[];
  /** Patterns from the agent's `tools`. */
  only: Rule[];
  /** Where its next shell command starts. */
  shellDir: string;
  /** Further folders that count as its workspace. */
  extraDirs: string[];
  /** Folders that it may read without a rule, such as those of skills. */
  readable: string[];
  memoryDir?: string;
  /** For an agent in a worktree: the trees that it must leave alone. */
  protectedTrees: string[];
  outsideBlocks?: OutsideBlocks;
  sandbox?: SandboxPolicy;
  /** It is in plan mode, or rules forbid both `Write` and `Edit` outright. Lacking them in `tools` is not enough. */
  mayNotEdit?: boolean;
  /** A rule forbids `Read` outright, which no sandbox can enforce. */
  mayNotRead?: boolean;
}

/** Whether a call may run. In a run with nobody to answer, `ask` denies it. */
export interface Decision {
  behavior: "allow" | "ask" | "deny";
  /** Names the rule, mode or hook behind the decision. */
  reason: string;
  rule?: Rule;
}

/** A path as the call gave it, and the file that it really names. */
export interface Located {
  path: string;
  real: string;
  /** It is known to be a plain file, so nothing lies below it. */
  isFile?: boolean;
  /** The host has looked below it, and has listed the protected files that lie in the command's reach. */
  isSearched?: boolean;
  /** Git would find a bare repository here. A checkout can hold one, with a config that names programs. */
  isInBareRepository?: boolean;
}

/** Stops `acceptEdits` from writing git's hooks and config, or the rules, hooks and servers of a later run. */
const PROTECTED = /(^|\/)(\.git|\.claude|\.mcp\.json)(\/|$)/i;
/** A process's environment needs a rule, even where the workspace is `/`. */
const ENVIRONMENT_FILE = /^\/proc\/.*\/environ$/;

export function byRule(behavior: Decision["behavior"], rule: Rule): Decision {
  const key = ({ allow: "ruleAllows", ask: "ruleAsks", deny: "ruleDenies" } as const)[behavior];
  return { behavior, rule, reason: say(key, { rule: ruleText(rule), origin: rule.origin }) };
}

/** The rules for one of `tools` that have a specifier: a path, or for other tools a command, a name or a domain. */
export function rulesWithSpecifier(rules: readonly Rule[], tools: readonly string[]): SpecificRule[] {
  return rules.filter((rule): rule is SpecificRule => rule.specifier !== undefined && tools.includes(rule.tool));
}

/** The first rule that names `tool` and has no specifier. */
export function wholeToolRule(rules: readonly Rule[], tool: string): Rule | undefined {
  return rules.find((rule) => rule.specifier === undefined && namesTool(rule.tool, tool));
}

/** The first of the path rules that forbids a file under either of its names, or all that a folder holds. */
export function forbidding(rules: readonly Rule[], { path, real }: Located, scope: Scope): Rule | undefined {
  const names = [...new Set([real, resolve(path)])].flatMap((name) => [name, anyFileIn(name)]);
  return rules.find((rule) => {
    const patterns = listPathPatterns(rule, scope, true);
    return names.some((name) => covers(patterns, name));
  });
}

/** The first of the forbidding path rules that could cover something below one of `folders`. */
export function reachedBelow(rules: readonly Rule[], folders: readonly Located[], scope: Scope): Rule | undefined {
  return rules.find((rule) => folders.some(({ real }) => mayCoverBelow(listPathPatterns(rule, scope, true), real)));
}

/** The first of the path rules that allows the file that a path really names. */
export function allowing(rules: readonly SpecificRule[], file: Located, scope: Scope): Rule | undefined {
  const { real } = file;
  return rules.find((rule) => {
    if (isExceptedFrom(rule, file, scope)) return false;
    const patterns = listPathPatterns(rule, scope, false);
    return covers(patterns, real) || (rule.specifier.endsWith("/**") && covers(patterns, anyFileIn(real)));
  });
}

/** An exception to an allow rule restricts, so it is read as widely as a deny, and stops a search from above it. */
function isExceptedFrom(rule: Rule, file: Located, scope: Scope): boolean {
  const denials = listExceptions(rule);
  const maySearch = !file.isFile && !WRITE_TOOLS.includes(rule.tool);
  return !!forbidding(denials, file, scope) || (maySearch && !!reachedBelow(denials, [file], scope));
}

/** What the deny and ask rules for `tools` cover. */
export function forbiddenPatterns(
  tools: readonly string[],
  scope: Places & Pick<Scope, "deny" | "ask">,
): PathPattern[] {
  return rulesWithSpecifier([...scope.deny, ...scope.ask], tools).flatMap((rule) =>
    listPathPatterns(rule, scope, true)
  );
}

/** The files that a search by `tool` must leave out. */
export function hiddenFrom(tool: string, scope: Places & Pick<Scope, "deny" | "ask">): PathPattern[] {
  return forbiddenPatterns(["Read", tool], scope);
}

export function isReadable({ real }: Located, scope: Scope): boolean {
  return isUnder([scope.workspace, ...scope.extraDirs, ...scope.readable, scope.memoryDir], real) &&
    !ENVIRONMENT_FILE.test(real);
}

export function isEditable({ real }: Located, scope: Scope): boolean {
  const rest = [scope.workspace, ...scope.extraDirs].map((dir) => within(dir, real)).find((r) => r !== undefined);
  return !!rest && !PROTECTED.test(rest);
}

export function isMemory({ real }: Located, scope: Scope): boolean {
  return isUnder([scope.memoryDir], real);
}

export function isOutsideWorktree({ real }: Located, scope: Scope): boolean {
  return isUnder(scope.protectedTrees, real) && !isUnder([scope.workspace, scope.memoryDir], real);
}
