import { basename, resolve } from "node:path";
import { absolute } from "../tools/target.ts";
import { conductOf } from "./programs.ts";
import { type Rule, ruleText } from "./rule.ts";
import {
  allowing,
  byRule,
  type Decision,
  forbidding,
  isEditable,
  isFenced,
  isMemory,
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
  HERE,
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

export type Locate = (probe: Probe) => Located[];

const EDIT_RULES = ["Edit", "Write"];

function probesOf(words: readonly Word[], trails: readonly string[][], scope: Scope): Probe[] {
  const dirs = trails.flatMap((trail) => {
    const dir = trail.reduce((from, to) => absolute(to, from, scope.home), scope.shellDir);
    // `cd` may read `..` by name or by what is on disk.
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
  const { reads, writes } = conductOf(command);
  const here = command.trails.some((trail) => trail.length) ? [HERE] : [];
  return {
    reads: probesOf([...reads, ...here], command.trails, scope),
    writes: probesOf(writes, command.trails, scope),
  };
}

function redirected(shell: Shell, writes: boolean, scope: Scope): Probe[] {
  return shell.redirects.filter((r) => r.writes === writes).flatMap((r) => probesOf([r.word], r.trails, scope));
}

function touchedByAll(shell: Shell, scope: Scope): { reads: Probe[]; writes: Probe[] } {
  const touched = shell.commands.filter((command) => !command.onlyRunsScript).map((c) => touchedBy(c, scope));
  return {
    reads: [...touched.flatMap(({ reads }) => reads), ...redirected(shell, false, scope)],
    writes: [...touched.flatMap(({ writes }) => writes), ...redirected(shell, true, scope)],
  };
}

export function shellProbes(shell: Shell, scope: Scope): Probe[] {
  const { reads, writes } = touchedByAll(shell, scope);
  return [...reads, ...writes];
}

/** Whether running the line twice, or beside another, could do no harm. */
export function changesNothing(shell: Shell): boolean {
  return !shell.opaque && !shell.redirects.some((redirect) => redirect.writes) &&
    shell.commands.every((command) => command.onlyRunsScript || conductOf(command).kind === "reads");
}

/** The first of `rules` that forbids a command of the line, or a file that one of them names. */
export function forbiddingShell(rules: readonly Rule[], shell: Shell, scope: Scope, locate: Locate): Rule | undefined {
  const byCommand = rules.find(({ tool, specifier }) =>
    tool === "Bash" && specifier !== undefined &&
    (shell.hidden || matchesLine(specifier, shell.source.trim().replace(/\s+/g, " ")) ||
      shell.commands.some((command) => possiblyMatches(specifier, command)))
  );
  const { reads, writes } = touchedByAll(shell, scope);
  const first = (probes: Probe[], tools: string[]): Rule | undefined =>
    probes.flatMap(locate).map((file) => forbidding(pathRules(rules, tools), file, scope)).find(Boolean);
  return byCommand ?? first(reads, ["Read"]) ?? first(writes, ["Read", ...EDIT_RULES]);
}

export function writesPastFence(shell: Shell, scope: Scope, locate: Locate): boolean {
  return touchedByAll(shell, scope).writes.flatMap(locate).some((file) => isFenced(file, scope));
}

/** Whether the line stays within patterns from an agent's `tools`. */
export function staysWithin(patterns: readonly Rule[], shell: Shell): boolean {
  return !shell.opaque && !shell.redirects.some((redirect) => redirect.writes) &&
    shell.commands.every((command) =>
      command.onlyRunsScript || patterns.some((rule) => certainlyMatches(rule.specifier!, command))
    );
}

/** For a line that nothing forbids: every command and redirection must pass, by a pattern or by the mode. */
export function approveShell(shell: Shell, scope: Scope, locate: Locate): Decision {
  const { say } = scope;
  const ask = (reason: string): Decision => ({ behavior: "ask", reason });
  if (shell.opaque) return ask(say("shellOpaque"));

  const barred = [...scope.deny, ...scope.ask];
  const mayRead = (file: Located): boolean =>
    !wholeToolRule(barred, "Read") &&
    (isReadable(file, scope) || !!allowing(pathRules(scope.allow, ["Read"]), file, scope));
  const isEditAllowed = (file: Located): boolean => !!allowing(pathRules(scope.allow, ["Edit"]), file, scope);
  const acceptsEdits = scope.mode === "acceptEdits" && !EDIT_RULES.some((tool) => wholeToolRule(barred, tool));
  const mayWrite = (file: Located): boolean =>
    isEditAllowed(file) || isMemory(file, scope) || (acceptsEdits && isEditable(file, scope));

  const used: Rule[] = [];
  for (const command of shell.commands.filter(({ onlyRunsScript }) => !onlyRunsScript)) {
    const { kind, recursive, reads: named } = conductOf(command);
    const touched = touchedBy(command, scope);
    const [reads, writes] = [touched.reads.flatMap(locate), touched.writes.flatMap(locate)];
    const text = [...command.assignments, ...command.words].map((word) => word.text).join(" ").slice(0, 200);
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
    const sources = named.length ? probesOf(named, command.trails, scope).flatMap(locate) : writes;
    const guards = pathRules(barred, kind === "reads" ? ["Read"] : ["Read", ...EDIT_RULES]);
    const guard = recursive && sources.some((file) => !file.isFile) &&
      reachedBelow(guards, [...sources, ...writes], scope);
    if (guard) return ask(say("shellRecursive", { command: text, rule: ruleText(guard) }));
  }
  const stray = redirected(shell, true, scope).flatMap(locate).find((file) => !mayWrite(file)) ??
    redirected(shell, false, scope).flatMap(locate).find((file) => !mayRead(file));
  if (stray) return ask(say("shellRedirect", { path: stray.real }));
  return used[0]
    ? byRule("allow", used[0], say)
    : { behavior: "allow", reason: say("modeAllows", { mode: scope.mode }) };
}
