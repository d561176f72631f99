/** Whether the allow rules and the mode let a shell line run, once no rule forbids it. */
import { basename } from "node:path";
import { say } from "../../text/wording.ts";
import {
  EDIT_TOOLS,
  isOnlyForRules,
  keepsIgnoreFiles,
  listWordProbes,
  type Locate,
  type Probe,
  redirectProbes,
  type Touched,
  touchedBy,
} from "./decide.ts";
import type { FileAccess } from "../file_access.ts";
import { gitCall } from "./git.ts";
import { findFileAccess } from "./programs.ts";
import { isMisreadable } from "../reach.ts";
import { type Rule, ruleText } from "../rule.ts";
import {
  allowing,
  byRule,
  type Decision,
  isEditable,
  isMemory,
  isReadable,
  type Located,
  reachedBelow,
  rulesWithSpecifier,
  type Scope,
  wholeToolRule,
} from "../scope.ts";
import { certainlyMatches, type Shell, type SimpleCommand, type Word } from "./shell.ts";

const MAX_COMMAND_CHARS_SHOWN = 200;

/** Every command and redirection must pass, by a `Bash(…)` rule or by the mode. Otherwise the answer is to ask. */
export function approveShell(shell: Shell, scope: Scope, locate: Locate): Decision {
  if (shell.opaque) return ask(say("shellOpaque"));
  const approver = new Approver(scope, locate, keepsIgnoreFiles(shell));
  let firstRule: Rule | undefined;
  for (const command of shell.commands.filter(({ isShellWrapper }) => !isShellWrapper)) {
    const { objection, rule } = approver.check(command);
    if (objection) return ask(objection);
    firstRule ??= rule;
  }
  const unapproved = redirectProbes(shell, true, scope).flatMap(locate).find((file) => !approver.mayWrite(file)) ??
    redirectProbes(shell, false, scope).flatMap(locate).find((file) => !approver.mayRead(file));
  if (unapproved) return ask(say("shellRedirect", { path: unapproved.real }));
  const rule = firstRule ?? approver.firstPathRule;
  return rule ? byRule("allow", rule) : { behavior: "allow", reason: say("modeAllows", { mode: scope.mode }) };
}

function ask(reason: string): Decision {
  return { behavior: "ask", reason };
}

class Approver {
  /** The first `Edit` or `Read` rule that let the line touch a file. */
  firstPathRule?: Rule;
  private readonly denyOrAsk: Rule[];
  private readonly acceptsEdits: boolean;

  constructor(
    private readonly scope: Scope,
    private readonly locate: Locate,
    private readonly trustsIgnoreRules: boolean,
  ) {
    this.denyOrAsk = [...scope.deny, ...scope.ask];
    this.acceptsEdits = scope.mode === "acceptEdits" && !EDIT_TOOLS.some((tool) => wholeToolRule(this.denyOrAsk, tool));
  }

  /** Why the command is not allowed, or the rule that allows it. With neither, the mode allows it. */
  check(command: SimpleCommand): { objection?: string; rule?: Rule } {
    const { scope, locate } = this;
    const access = findFileAccess(command);
    const touched = touchedBy(command, scope, this.trustsIgnoreRules);
    const mayBreak = (rule: Rule): { objection: string } => ({
      objection: say("shellRecursive", { command: renderCommand(command), rule: ruleText(rule) }),
    });
    const output = touched.outputs.flatMap(locate).find((file) => !this.mayWrite(file));
    if (output) return { objection: say("shellRedirect", { path: output.real }) };
    const unseen = mayReachUnseen(rulesWithSpecifier(this.denyOrAsk, ["Read"]), touched.reads, scope, locate);
    if (unseen) return mayBreak(unseen);
    const rule = this.allowRule(command, access, touched);
    if (rule) return { rule };
    if (!this.passesByMode(command, access, touched)) {
      return { objection: say("shellUnapproved", { command: renderCommand(command) }) };
    }
    const protection = this.protectionBelow(command, access, touched);
    return protection ? mayBreak(protection) : {};
  }

  mayRead(file: Located): boolean {
    const { scope } = this;
    return !wholeToolRule(this.denyOrAsk, "Read") &&
      (isReadable(file, scope) || this.passesByPathRule("Read", file));
  }

  mayWrite(file: Located): boolean {
    const { scope } = this;
    return isMemory(file, scope) || (this.acceptsEdits && isEditable(file, scope)) ||
      this.passesByPathRule("Edit", file);
  }

  private passesByPathRule(tool: "Read" | "Edit", file: Located): boolean {
    const rule = allowing(rulesWithSpecifier(this.scope.allow, [tool]), file, this.scope);
    this.firstPathRule ??= rule;
    return !!rule;
  }

  /** A `Bash(…)` rule does not let a command write outside the workspace, or to a protected path in it. */
  private allowRule(command: SimpleCommand, { enters }: FileAccess, { reads, writes }: Touched): Rule | undefined {
    const { scope, locate } = this;
    const isInWorkspace = (file: Located): boolean => file.real === scope.workspace || isEditable(file, scope);
    const staysInWorkspace = !enters?.length || reads.flatMap(locate).every(isInWorkspace);
    const forms = [command, withVariablesAsText(command), ...staysInWorkspace ? [withoutGitOptions(command)] : []];
    const rule = rulesWithSpecifier(scope.allow, ["Bash"]).find((rule) =>
      forms.some((form) => certainlyMatches(rule.specifier, form))
    );
    const named = writes.filter(({ below }) => !isOnlyForRules(below?.reach));
    return rule && named.flatMap(locate).every((file) => isInWorkspace(file) || this.mayWrite(file)) ? rule : undefined;
  }

  private passesByMode(command: SimpleCommand, { kind }: FileAccess, touched: Touched): boolean {
    const { locate } = this;
    // A wildcard may expand to a file whose name reads as an option.
    const mayGainOption = [...touched.reads, ...touched.writes].filter((probe) => probe.glob).flatMap(locate)
      .some((file) => basename(file.path).startsWith("-"));
    return (kind === "reads" || (kind === "edits" && this.acceptsEdits)) && !mayGainOption &&
      !mayMisreadNames(command, touched, locate) &&
      touched.reads.flatMap(locate).every((file) => this.mayRead(file) && !file.isInBareRepository) &&
      touched.writes.flatMap(locate).every((file) => this.mayWrite(file));
  }

  /** Stops `cp -r` or `mv` from making, below a folder, a file that a rule protects. */
  private protectionBelow(
    command: SimpleCommand,
    { recursive, reads: named }: FileAccess,
    touched: Touched,
  ): Rule | undefined {
    const { scope, locate } = this;
    if (!recursive) return undefined;
    const writes = touched.writes.flatMap(locate);
    const sources = named.length ? listWordProbes(named, command.cdPaths, scope).flatMap(locate) : writes;
    if (sources.every((file) => file.isFile)) return undefined;
    return reachedBelow(rulesWithSpecifier(this.denyOrAsk, ["Read", ...EDIT_TOOLS]), [...sources, ...writes], scope);
  }
}

function renderCommand({ assignments, words }: SimpleCommand): string {
  return [...assignments, ...words].map((word) => word.text).join(" ").slice(0, MAX_COMMAND_CHARS_SHOWN);
}

/** For a decision made without a disk: the first rule that could cover a file in a command's reach. */
function mayReachUnseen(rules: readonly Rule[], probes: Probe[], scope: Scope, locate: Locate): Rule | undefined {
  const unseen = probes.filter(({ below }) => below).flatMap(locate).filter((file) => !file.isFile && !file.isSearched);
  return reachedBelow(rules, unseen, scope);
}

/** Whether a name that `xargs` or an unquoted variable passes on could turn into other names. */
function mayMisreadNames({ words, input = [] }: SimpleCommand, { reads, writes }: Touched, locate: Locate): boolean {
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

/** A pattern can allow `echo $NAME`, since the value is only printed. Elsewhere it could be a path or an option. */
function withVariablesAsText(command: SimpleCommand): SimpleCommand {
  if (findFileAccess({ ...command, expandsEnvironment: false }).kind !== "reads") return command;
  const words = command.words.map((word): Word => word.kind === "variable" ? { ...word, kind: "literal" } : word);
  return { ...command, words };
}

/** `git -C DIR --no-pager add` is `git add` to an allow rule. */
function withoutGitOptions(command: SimpleCommand): SimpleCommand {
  const [name, ...args] = command.words;
  if (name?.value !== "git") return command;
  const call = gitCall(args);
  return call.isPlain ? { ...command, words: [name, ...call.words] } : command;
}
