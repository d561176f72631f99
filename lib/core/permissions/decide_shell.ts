/** The files that a shell line touches, and the rules that forbid it. approve_shell.ts says what allows it. */
import { resolve } from "node:path";
import { absolute } from "../tools/target.ts";
import { type PathPattern, patternsOf } from "./paths.ts";
import { fileAccessOf, withoutIgnoreRules } from "./programs.ts";
import type { Reach } from "./reach.ts";
import type { Rule } from "./rule.ts";
import { forbidding, isOutsideWorktree, type Located, rulesWithSpecifier, type Scope } from "./scope.ts";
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

export function probesOf(words: readonly Word[], cdPaths: readonly string[][], scope: Scope, writes = false): Probe[] {
  const dirs = cdPaths.flatMap((cdPath) => {
    const dir = cdPath.reduce((from, to) => absolute(to, from, scope.home), scope.shellDir);
    // After a symlink, `cd ..` may go to the link's parent or to its target's, so both are checked.
    return [dir, resolve(dir)];
  });
  return words.filter(isKnown).flatMap((word) =>
    [...new Set(dirs)].map((dir) => ({
      path: absolute(word.value, dir, scope.home),
      ...word.kind === "glob" && { glob: true },
      ...belowOf(word, dir, scope, writes),
    }))
  );
}

/** Nothing is listed where no rule could be broken. */
function belowOf({ reach, value }: Word, cwd: string, scope: Scope, writes: boolean): Pick<Probe, "below"> {
  if (!reach) return {};
  const rules = rulesWithSpecifier([...scope.deny, ...scope.ask], writes ? ["Read", ...EDIT_TOOLS] : ["Read"]);
  const protections = rules.map((rule) => patternsOf(rule, scope, true));
  if (!protections.length && !reach.isPassedOn) return {};
  return { below: { reach, protections, cwd, ...!/^[/~]/.test(value) && { from: cwd } } };
}

export interface Touched {
  reads: Probe[];
  writes: Probe[];
  /** Those of the writes that need what a redirection needs. */
  outputs: Probe[];
}

export function touchedBy(command: SimpleCommand, scope: Scope, trustsIgnoreRules: boolean): Touched {
  const { reads, writes, outputs = [], enters = [] } = fileAccessOf(command);
  const cdPaths = command.cdPaths.map((cdPath) => [...cdPath, ...enters]);
  const here = cdPaths.some((cdPath) => cdPath.length) ? [CURRENT_DIR] : [];
  return {
    reads: probesOf([...trustsIgnoreRules ? reads : reads.map(withoutIgnoreRules), ...here], cdPaths, scope),
    writes: probesOf([...writes, ...outputs], cdPaths, scope, true),
    outputs: probesOf(outputs, cdPaths, scope, true),
  };
}

/** A line that changes an ignore file may search more than the files on disk now say. */
export function keepsIgnoreFiles({ commands, redirects }: Shell): boolean {
  const written = commands.map(fileAccessOf).flatMap(({ writes, outputs = [] }) => [...writes, ...outputs]);
  return ![...written, ...redirects.filter(({ writes }) => writes).map(({ word }) => word)]
    .some(({ kind, value }) => kind === "glob" || IGNORE_FILE.test(value));
}

export function redirectProbes(shell: Shell, writes: boolean, scope: Scope): Probe[] {
  return shell.redirects.filter((r) => r.writes === writes).flatMap((r) => probesOf([r.word], r.cdPaths, scope));
}

/** The command, and what it likely is once its variables are filled in. */
function readingsOf(command: SimpleCommand): SimpleCommand[] {
  const { words, input, likelyWords, likelyInput } = command;
  if (!likelyWords && !likelyInput) return [command];
  return [command, { ...command, words: likelyWords ?? words, input: likelyInput ?? input }];
}

export function touchedByAll(shell: Shell, scope: Scope): { reads: Probe[]; writes: Probe[] } {
  const trustsIgnoreRules = keepsIgnoreFiles(shell);
  const touched = shell.commands.filter((command) => !command.isShellWrapper).flatMap(readingsOf)
    .map((command) => touchedBy(command, scope, trustsIgnoreRules));
  return {
    reads: [...touched.flatMap(({ reads }) => reads), ...redirectProbes(shell, false, scope)],
    writes: [...touched.flatMap(({ writes }) => writes), ...redirectProbes(shell, true, scope)],
  };
}

function sendsOutputToFile({ redirects, commands }: Shell): boolean {
  return redirects.some(({ writes }) => writes) || commands.some((command) => fileAccessOf(command).outputs?.length);
}

/** Every path that the host must resolve before the line can be decided. */
export function shellProbes(shell: Shell, scope: Scope): Probe[] {
  const { reads, writes } = touchedByAll(shell, scope);
  return [...reads, ...writes];
}

/** Whether running the line twice, or beside another, could do no harm. */
export function changesNothing(shell: Shell): boolean {
  return !shell.opaque && !sendsOutputToFile(shell) &&
    shell.commands.every((command) => command.isShellWrapper || fileAccessOf(command).kind === "reads");
}

/** The first of `rules` that forbids a command of the line, or a file that one of them names. */
export function forbiddingShell(rules: readonly Rule[], shell: Shell, scope: Scope, locate: Locate): Rule | undefined {
  const byCommand = rules.find(({ tool, specifier }) =>
    tool === "Bash" && specifier !== undefined &&
    (shell.hidesCommands || matchesLine(specifier, shell.source.trim().replace(/\s+/g, " ")) ||
      shell.commands.some((command) => possiblyMatches(specifier, command)))
  );
  const { reads, writes } = touchedByAll(shell, scope);
  const first = (probes: Probe[], tools: string[]): Rule | undefined =>
    probes.flatMap(locate).map((file) => forbidding(rulesWithSpecifier(rules, tools), file, scope)).find(Boolean);
  return byCommand ?? first(reads, ["Read"]) ?? first(writes, ["Read", ...EDIT_TOOLS]);
}

export function writesOutsideWorktree(shell: Shell, scope: Scope, locate: Locate): boolean {
  return touchedByAll(shell, scope).writes.flatMap(locate).some((file) => isOutsideWorktree(file, scope));
}

/** Whether the line stays within patterns from an agent's `tools`. */
export function staysWithin(patterns: readonly Rule[], shell: Shell): boolean {
  return !shell.opaque && !sendsOutputToFile(shell) &&
    shell.commands.every((command) =>
      command.isShellWrapper || patterns.some((rule) => certainlyMatches(rule.specifier!, command))
    );
}
