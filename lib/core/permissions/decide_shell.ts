import { say } from "../text/wording.ts";
import { basename, resolve } from "node:path";
import { absolute } from "../tools/target.ts";
import { gitCall } from "./git.ts";
import { type PathPattern, patternsOf } from "./paths.ts";
import { fileAccessOf, withoutIgnoreRules } from "./programs.ts";
import { isMisreadable, type Reach } from "./reach.ts";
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

const EDIT_TOOLS = ["Edit", "Write"];
const MAX_COMMAND_CHARS_SHOWN = 200;
/** A file that says what a search leaves out. */
const IGNORE_FILE = /(ignore|\/info\/exclude)$/;

function probesOf(words: readonly Word[], cdPaths: readonly string[][], scope: Scope, writes = false): Probe[] {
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
  const rules = pathRules([...scope.deny, ...scope.ask], writes ? ["Read", ...EDIT_TOOLS] : ["Read"]);
  const protections = rules.map((rule) => patternsOf(rule, scope, true));
  if (!protections.length && !reach.isPassedOn) return {};
  return { below: { reach, protections, cwd, ...!/^[/~]/.test(value) && { from: cwd } } };
}

interface Touched {
  reads: Probe[];
  writes: Probe[];
  /** Those of the writes that need what a redirection needs. */
  outputs: Probe[];
}

function touchedBy(command: Command, scope: Scope, trustsIgnoreRules: boolean): Touched {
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
function keepsIgnoreFiles({ commands, redirects }: Shell): boolean {
  const written = commands.map(fileAccessOf).flatMap(({ writes, outputs = [] }) => [...writes, ...outputs]);
  return ![...written, ...redirects.filter(({ writes }) => writes).map(({ word }) => word)]
    .some(({ kind, value }) => kind === "glob" || IGNORE_FILE.test(value));
}

function redirectProbes(shell: Shell, writes: boolean, scope: Scope): Probe[] {
  return shell.redirects.filter((r) => r.writes === writes).flatMap((r) => probesOf([r.word], r.cdPaths, scope));
}

/** The command, and what it likely is once its variables are filled in. */
function readingsOf(command: Command): Command[] {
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
    probes.flatMap(locate).map((file) => forbidding(pathRules(rules, tools), file, scope)).find(Boolean);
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
  const trustsIgnoreRules = keepsIgnoreFiles(shell);
  for (const command of shell.commands.filter(({ isShellWrapper }) => !isShellWrapper)) {
    const { kind, recursive, reads: named, enters = [] } = fileAccessOf(command);
    const touched = touchedBy(command, scope, trustsIgnoreRules);
    const [reads, writes] = [touched.reads.flatMap(locate), touched.writes.flatMap(locate)];
    const text = [...command.assignments, ...command.words].map((word) => word.text).join(" ").slice(
      0,
      MAX_COMMAND_CHARS_SHOWN,
    );
    const output = touched.outputs.flatMap(locate).find((file) => !mayWrite(file));
    if (output) return ask(say("shellRedirect", { path: output.real }));
    const unseen = mayReachUnseen(pathRules(denyOrAsk, ["Read"]), touched.reads, scope, locate);
    if (unseen) return ask(say("shellRecursive", { command: text, rule: ruleText(unseen) }));
    const staysInWorkspace = !enters.length ||
      reads.every((file) => file.real === scope.workspace || isEditable(file, scope));
    const forms = staysInWorkspace ? [command, withoutGitOptions(command)] : [command];
    const rule = pathRules(scope.allow, ["Bash"]).find((rule) =>
      forms.some((form) => certainlyMatches(rule.specifier!, form))
    );
    if (rule && writes.every((file) => file.real === scope.workspace || isEditable(file, scope) || mayWrite(file))) {
      used.push(rule);
      continue;
    }
    // A wildcard may expand to a file whose name reads as an option.
    const mayGainOption = [...touched.reads, ...touched.writes].filter((probe) => probe.glob).flatMap(locate)
      .some((file) => basename(file.path).startsWith("-"));
    const passes = (kind === "reads" || (kind === "edits" && acceptsEdits)) && !mayGainOption &&
      !mayMisreadNames(command, touched, locate) &&
      reads.every(mayRead) && writes.every(mayWrite);
    if (!passes) return ask(say("shellUnapproved", { command: text }));
    if (!recursive) continue;
    const sources = named.length ? probesOf(named, command.cdPaths, scope).flatMap(locate) : writes;
    const protections = pathRules(denyOrAsk, ["Read", ...EDIT_TOOLS]);
    // Stops `cp -r` or `mv` from making, below a folder, a file that a rule protects.
    const protection = sources.some((file) => !file.isFile) &&
      reachedBelow(protections, [...sources, ...writes], scope);
    if (protection) return ask(say("shellRecursive", { command: text, rule: ruleText(protection) }));
  }
  const unapproved = redirectProbes(shell, true, scope).flatMap(locate).find((file) => !mayWrite(file)) ??
    redirectProbes(shell, false, scope).flatMap(locate).find((file) => !mayRead(file));
  if (unapproved) return ask(say("shellRedirect", { path: unapproved.real }));
  return used[0] ? byRule("allow", used[0]) : { behavior: "allow", reason: say("modeAllows", { mode: scope.mode }) };
}

/** Where no disk was consulted: the first rule that could cover a file in a command's reach. */
function mayReachUnseen(rules: readonly Rule[], probes: Probe[], scope: Scope, locate: Locate): Rule | undefined {
  const unseen = probes.filter(({ below }) => below).flatMap(locate).filter((file) => !file.isFile && !file.isSearched);
  return reachedBelow(rules, unseen, scope);
}

/** Whether a name that `xargs` or an unquoted variable passes on could turn into other names. */
function mayMisreadNames({ words, input = [] }: Command, { reads, writes }: Touched, locate: Locate): boolean {
  const splits = [...words, ...input].some((word) => word.splits);
  return [...reads, ...writes].filter(({ glob, below }) => (glob && splits) || below?.reach.isPassedOn).some(
    (probe) => {
      // The first file is the probe's own path, in which a wildcard is not yet expanded.
      const [own, ...found] = locate(probe);
      const names = found.map(({ path }) => path.slice(commonFolder(probe).length));
      return names.some(isMisreadable) || (!!input.length && /\s/.test(own!.path.slice(commonFolder(probe).length)));
    },
  );
}

/** The start of a probe's path that the names passed on do not include, as far as it is known. */
function commonFolder({ below }: Probe): string {
  return below?.from ?? "";
}

/** `git -C DIR --no-pager add` is `git add` to an allow rule. */
function withoutGitOptions(command: Command): Command {
  const [name, ...args] = command.words;
  const call = name?.value === "git" ? gitCall(args) : undefined;
  return call?.isPlain ? { ...command, words: [name!, ...call.words] } : command;
}
