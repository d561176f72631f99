/** The files that a shell line touches, and the rules that forbid it. approve.ts says what allows it. */
import { basename, resolve } from "node:path";
import { absolute } from "../../tools/target.ts";
import { listPathPatterns, type PathPattern } from "../paths.ts";
import { findFileAccess, withoutIgnoreRules } from "./programs.ts";
import type { Reach } from "../reach.ts";
import type { Rule, SpecificRule } from "../rule.ts";
import { innerCommands } from "./wrappers.ts";
import {
  forbidding,
  isOutsideWorktree,
  type Located,
  rulesWithSpecifier,
  type Scope,
  wholeToolRule,
} from "../scope.ts";
import {
  certainlyMatches,
  CURRENT_DIR,
  isKnown,
  matchesLine,
  possiblyMatches,
  type Shell,
  type SimpleCommand,
  type Word,
} from "./shell.ts";

/** A path whose symlinks must be resolved, and whose wildcards expanded, before a decision. */
export interface Probe {
  path: string;
  glob?: true;
  below?: ProbeBelow;
  /** A rule protects some files, so a name that is not UTF-8 must be refused and not passed over. */
  isGuarded?: true;
  /** Asks whether git, run in this folder, would find a bare repository. */
  seeksRepository?: true;
}

/** Asks the host to look below a probe's path as well. */
export interface ProbeBelow {
  reach: Reach;
  /** For each rule that could be broken, what it covers. */
  protections: PathPattern[][];
  /** Where the command runs. */
  cwd: string;
  /** The same, if the command spells the path from there. */
  from?: string;
}

/** Gives the files that a probe names, from what the host has found on disk. */
export type Locate = (probe: Probe) => Located[];

export const EDIT_TOOLS = ["Edit", "Write"];
/** A file that says what a search leaves out. */
const IGNORE_FILE = /(ignore|\/info\/exclude)$/;

export function listWordProbes(
  words: readonly Word[],
  cdPaths: readonly string[][],
  scope: Scope,
  writes = false,
): Probe[] {
  const dirs = cdPaths.flatMap((cdPath) => {
    const dir = cdPath.reduce((from, to) => absolute(to, from, scope.home), scope.shellDir);
    // After a symlink, `cd ..` may go to the link's parent or to its target's, so both are checked.
    return [dir, resolve(dir)];
  });
  const forbidding = [...scope.deny, ...scope.ask];
  const rules = rulesWithSpecifier(forbidding, writes ? ["Read", ...EDIT_TOOLS] : ["Read"]);
  const hasRule = rules.length > 0 || !!wholeToolRule(forbidding, "Read");
  return words.filter((word) => isKnown(word) && (hasRule || !isOnlyForRules(word.reach))).flatMap((word) =>
    [...new Set(dirs)].map((dir) => ({
      path: absolute(word.value, dir, scope.home),
      ...word.kind === "glob" && { glob: true },
      ...rules.length > 0 && (word.kind === "glob" || word.value.includes("\uFFFD")) && { isGuarded: true },
      ...planListing(word, dir, scope, rules),
    }))
  );
}

/** Whether these are files that a git command touches without naming a path. It matters only to a rule that forbids. */
export function isOnlyForRules(reach: Reach | undefined): boolean {
  return (reach?.by === "git" || reach?.by === "unknown") && !reach.isPassedOn;
}

/** Asks the host to list files below the word, but only if a rule could forbid one of them. */
function planListing({ reach, value }: Word, cwd: string, scope: Scope, rules: readonly Rule[]): Pick<Probe, "below"> {
  if (!reach) return {};
  const protections = rules.map((rule) => listPathPatterns(rule, scope, true));
  if (!protections.length && !reach.isPassedOn) return {};
  return { below: { reach, protections, cwd, ...!/^[/~]/.test(value) && { from: cwd } } };
}

export interface Touched {
  reads: Probe[];
  writes: Probe[];
  /** The written files that are checked like the target of a redirection. */
  outputs: Probe[];
}

export function touchedBy(command: SimpleCommand, scope: Scope, trustsIgnoreRules: boolean): Touched {
  const { reads, writes, outputs = [], enters = [] } = findFileAccess(command);
  const cdPaths = command.cdPaths.map((cdPath) => [...cdPath, ...enters]);
  const here = cdPaths.some((cdPath) => cdPath.length) ? [CURRENT_DIR] : [];
  const widen = (words: Word[]): Word[] => trustsIgnoreRules ? words : words.map(withoutIgnoreRules);
  const runsGit = innerCommands(command.words).some(([name]) => basename(name.value) === "git");
  const repositories = listWordProbes(runsGit ? [CURRENT_DIR] : [], cdPaths, scope)
    .filter(({ path }) => resolve(path) !== scope.workspace).map((probe): Probe => ({
      ...probe,
      seeksRepository: true,
    }));
  return {
    reads: [...listWordProbes([...widen(reads), ...here], cdPaths, scope), ...repositories],
    writes: listWordProbes([...widen(writes), ...outputs], cdPaths, scope, true),
    outputs: listWordProbes(outputs, cdPaths, scope, true),
  };
}

/** A line that changes an ignore file may search more than the files on disk now say. */
export function keepsIgnoreFiles({ commands, redirects }: Shell): boolean {
  const written = commands.map(findFileAccess).flatMap(({ writes, outputs = [] }) => [...writes, ...outputs]);
  return ![...written, ...redirects.filter(({ writes }) => writes).map(({ word }) => word)]
    .some(({ kind, value }) => kind === "glob" || IGNORE_FILE.test(value));
}

export function redirectProbes(shell: Shell, writes: boolean, scope: Scope): Probe[] {
  return shell.redirects.filter((r) => r.writes === writes).flatMap((r) =>
    listWordProbes([r.word], r.cdPaths, scope, writes)
  );
}

/** The command, and what it likely is once its variables are filled in. */
function listReadings(command: SimpleCommand): SimpleCommand[] {
  const { words, input, likelyWords, likelyInput } = command;
  if (!likelyWords && !likelyInput) return [command];
  return [command, { ...command, words: likelyWords ?? words, input: likelyInput ?? input }];
}

export function touchedByAll(shell: Shell, scope: Scope): { reads: Probe[]; writes: Probe[] } {
  const trustsIgnoreRules = keepsIgnoreFiles(shell);
  const touched = shell.commands.filter((command) => !command.isShellWrapper).flatMap(listReadings)
    .map((command) => touchedBy(command, scope, trustsIgnoreRules));
  return {
    reads: [...touched.flatMap(({ reads }) => reads), ...redirectProbes(shell, false, scope)],
    writes: [...touched.flatMap(({ writes }) => writes), ...redirectProbes(shell, true, scope)],
  };
}

function sendsOutputToFile({ redirects, commands }: Shell): boolean {
  return redirects.some(({ writes }) => writes) || commands.some((command) => findFileAccess(command).outputs?.length);
}

/** Every path that the host must resolve before the line can be decided. */
export function shellProbes(shell: Shell, scope: Scope): Probe[] {
  const { reads, writes } = touchedByAll(shell, scope);
  return [...reads, ...writes];
}

/** Whether running the line twice, or beside another, could do no harm. */
export function changesNothing(shell: Shell): boolean {
  return !shell.opaque && !sendsOutputToFile(shell) &&
    shell.commands.every((command) => command.isShellWrapper || findFileAccess(command).kind === "reads");
}

/** The first of `rules` that forbids a command of the line, or a file that one of them names. */
export function forbiddingShell(rules: readonly Rule[], shell: Shell, scope: Scope, locate: Locate): Rule | undefined {
  const byCommand = rules.find(({ tool, specifier }) =>
    tool === "Bash" && specifier !== undefined &&
    (shell.hidesCommands || matchesLine(specifier, shell.source.trim().replace(/\s+/g, " ")) ||
      shell.commands.some((command) => possiblyMatches(specifier, command)))
  );
  if (byCommand || !rulesWithSpecifier(rules, ["Read", ...EDIT_TOOLS]).length) return byCommand;
  const { reads, writes } = touchedByAll(shell, scope);
  const first = (probes: Probe[], tools: string[]): Rule | undefined =>
    probes.flatMap(locate).map((file) => forbidding(rulesWithSpecifier(rules, tools), file, scope)).find(Boolean);
  return first(reads, ["Read"]) ?? first(writes, ["Read", ...EDIT_TOOLS]);
}

export function writesOutsideWorktree(shell: Shell, scope: Scope, locate: Locate): boolean {
  return scope.protectedTrees.length > 0 &&
    touchedByAll(shell, scope).writes.flatMap(locate).some((file) => isOutsideWorktree(file, scope));
}

/** Whether the line stays within patterns from an agent's `tools`. */
export function staysWithin(patterns: readonly SpecificRule[], shell: Shell): boolean {
  return !shell.opaque && !sendsOutputToFile(shell) &&
    shell.commands.every((command) =>
      command.isShellWrapper || patterns.some((rule) => certainlyMatches(rule.specifier, command))
    );
}
