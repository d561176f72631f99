import { say } from "../text/wording.ts";
import { basename, resolve } from "node:path";
import { absolute } from "../tools/target.ts";
import { fileAccessOf } from "./programs.ts";
import { type Rule, ruleText } from "./rule.ts";
import {
  allowing,
  byRule,
  type Decision,
  forbidding,
  isEditable,
  isMemory,
  isOutsideWorktree,
  isReadable,
  type Located,
  pathRules,
  reachedBelow,
  type Scope,
  wholeToolRule,
} from "./scope.ts";
import {
  certainlyMatches,
  type Command,
  CURRENT_DIR,
  isKnown,
  matchesLine,
  possiblyMatches,
  type Shell,
  type Word,
} from "./shell.ts";

/** A path whose symlinks must be resolved, and whose wildcards expanded, before a decision. */
export interface Probe {
  path: string;
  glob?: true;
}

/** Gives the files that a probe names, from what the host has found on disk. */
export type Locate = (probe: Probe) => Located[];

const EDIT_TOOLS = ["Edit", "Write"];
const MAX_COMMAND_CHARS_SHOWN = 200;

function probesOf(words: readonly Word[], cdPaths: readonly string[][], scope: Scope): Probe[] {
  const dirs = cdPaths.flatMap((cdPath) => {
    const dir = cdPath.reduce((from, to) => absolute(to, from, scope.home), scope.shellDir);
    // After a symlink, `cd ..` may go to the link's parent or to its target's, so both are checked.
    return [dir, resolve(dir)];
  });
  return words.filter(isKnown).flatMap((word) =>
    [...new Set(dirs)].map((dir) => ({
      path: absolute(word.value, dir, scope.home),
      ...word.kind === "glob" && { glob: true },
    }))
  );
}

function touchedBy(command: Command, scope: Scope): { reads: Probe[]; writes: Probe[] } {
  const { reads, writes } = fileAccessOf(command);
  const here = command.cdPaths.some((cdPath) => cdPath.length) ? [CURRENT_DIR] : [];
  return {
    reads: probesOf([...reads, ...here], command.cdPaths, scope),
    writes: probesOf(writes, command.cdPaths, scope),
  };
}

function redirectProbes(shell: Shell, writes: boolean, scope: Scope): Probe[] {
  return shell.redirects.filter((r) => r.writes === writes).flatMap((r) => probesOf([r.word], r.cdPaths, scope));
}

export function touchedByAll(shell: Shell, scope: Scope): { reads: Probe[]; writes: Probe[] } {
  const touched = shell.commands.filter((command) => !command.isShellWrapper).map((c) => touchedBy(c, scope));
  return {
    reads: [...touched.flatMap(({ reads }) => reads), ...redirectProbes(shell, false, scope)],
    writes: [...touched.flatMap(({ writes }) => writes), ...redirectProbes(shell, true, scope)],
  };
}

/** Every path that the host must resolve before the line can be decided. */
export function shellProbes(shell: Shell, scope: Scope): Probe[] {
  const { reads, writes } = touchedByAll(shell, scope);
  return [...reads, ...writes];
}

/** Whether running the line twice, or beside another, could do no harm. */
export function changesNothing(shell: Shell): boolean {
  return !shell.opaque && !shell.redirects.some((redirect) => redirect.writes) &&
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
    probes.flatMap(locate).map((file) => forbidding(pathRules(rules, tools), file, scope)).find(Boolean);
  return byCommand ?? first(reads, ["Read"]) ?? first(writes, ["Read", ...EDIT_TOOLS]);
}

export function writesOutsideWorktree(shell: Shell, scope: Scope, locate: Locate): boolean {
  return touchedByAll(shell, scope).writes.flatMap(locate).some((file) => isOutsideWorktree(file, scope));
}

/** Whether the line stays within patterns from an agent's `tools`. */
export function staysWithin(patterns: readonly Rule[], shell: Shell): boolean {
  return !shell.opaque && !shell.redirects.some((redirect) => redirect.writes) &&
    shell.commands.every((command) =>
      command.isShellWrapper || patterns.some((rule) => certainlyMatches(rule.specifier!, command))
    );
}

/** For a line that nothing forbids: every command and redirection must pass, by a pattern or by the mode. */
export function approveShell(shell: Shell, scope: Scope, locate: Locate): Decision {
  const ask = (reason: string): Decision => ({ behavior: "ask", reason });
  if (shell.opaque) return ask(say("shellOpaque"));

  const denyOrAsk = [...scope.deny, ...scope.ask];
  const mayRead = (file: Located): boolean =>
    !wholeToolRule(denyOrAsk, "Read") &&
    (isReadable(file, scope) || !!allowing(pathRules(scope.allow, ["Read"]), file, scope));
  const isEditAllowed = (file: Located): boolean => !!allowing(pathRules(scope.allow, ["Edit"]), file, scope);
  const acceptsEdits = scope.mode === "acceptEdits" && !EDIT_TOOLS.some((tool) => wholeToolRule(denyOrAsk, tool));
  const mayWrite = (file: Located): boolean =>
    isEditAllowed(file) || isMemory(file, scope) || (acceptsEdits && isEditable(file, scope));

  const used: Rule[] = [];
  for (const command of shell.commands.filter(({ isShellWrapper }) => !isShellWrapper)) {
    const { kind, recursive, reads: named } = fileAccessOf(command);
    const touched = touchedBy(command, scope);
    const [reads, writes] = [touched.reads.flatMap(locate), touched.writes.flatMap(locate)];
    const text = [...command.assignments, ...command.words].map((word) => word.text).join(" ").slice(
      0,
      MAX_COMMAND_CHARS_SHOWN,
    );
    const rule = pathRules(scope.allow, ["Bash"]).find((rule) => certainlyMatches(rule.specifier!, command));
    if (rule && writes.every((file) => file.real === scope.workspace || isEditable(file, scope) || mayWrite(file))) {
      used.push(rule);
      continue;
    }
    // A wildcard may expand to a file whose name reads as an option.
    const mayGainOption = [...touched.reads, ...touched.writes].filter((probe) => probe.glob).flatMap(locate)
      .some((file) => basename(file.path).startsWith("-"));
    const passes = (kind === "reads" || (kind === "edits" && acceptsEdits)) && !mayGainOption &&
      reads.every(mayRead) && writes.every(mayWrite);
    if (!passes) return ask(say("shellUnapproved", { command: text }));
    const sources = named.length ? probesOf(named, command.cdPaths, scope).flatMap(locate) : writes;
    const protections = pathRules(denyOrAsk, kind === "reads" ? ["Read"] : ["Read", ...EDIT_TOOLS]);
    // Stops `grep -r` or `rm -r` on a folder from reaching a file below it that a rule protects.
    const protection = recursive && sources.some((file) => !file.isFile) &&
      reachedBelow(protections, [...sources, ...writes], scope);
    if (protection) return ask(say("shellRecursive", { command: text, rule: ruleText(protection) }));
  }
  const unapproved = redirectProbes(shell, true, scope).flatMap(locate).find((file) => !mayWrite(file)) ??
    redirectProbes(shell, false, scope).flatMap(locate).find((file) => !mayRead(file));
  if (unapproved) return ask(say("shellRedirect", { path: unapproved.real }));
  return used[0] ? byRule("allow", used[0]) : { behavior: "allow", reason: say("modeAllows", { mode: scope.mode }) };
}
