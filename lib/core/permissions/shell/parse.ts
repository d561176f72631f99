import * as bash from "npm:unbash@6.0.6";
import { basename } from "node:path";
import { markGitDoubts } from "./git_doubt.ts";
import * as rules from "./rules.ts";
import { namesPrintedBy } from "./programs.ts";
import { isKnown, OWN_VARIABLE, type Shell, type SimpleCommand, unwrap, type Word } from "./shell.ts";
import { expandShellWord, isInert, likelyWord, readHeredocConstant, readShellWord, variableName } from "./words.ts";
import { commandStarts, innerCommands, MAX_STARTS, mayTakeValue } from "./wrappers.ts";

/** For each directory in which the next command might run, the `cd` arguments that lead there. */
type CdPaths = string[][];

const MAX_SOURCE_CHARS = 200_000;
const MAX_DEPTH = 8;
const MAX_CD_PATHS = 16;
const MAX_OWN_VARIABLES = 64;
/** How many times the bodies of a line's loops are read, once for each word of their lists. */
const MAX_LOOP_ROUNDS = 64;
/** Variables that hold no secret, and the shell's own parameters, such as `$?`. */
const PUBLIC_VARIABLE = /^(PWD|HOME|PATH|\d+|[?#$!*@-])$/;
/** The shell joins the lines before it reads the expansion, and the parser does not. */
const SPLIT_EXPANSION = /\$(\\\n|\w+\\\n[\w\\])/;
const SHELLS = /^(ba|da|z|k|a)?sh$/;
/** A redirection to one of these touches no file. */
const DEVICES = /^\/dev\/(null|stdout|stderr|stdin)$/;

/** Every command and redirection in a shell line, however deeply nested. Never throws. */
export function parseShell(source: string): Shell {
  const shell: Shell = { source, commands: [], redirects: [], opaque: false, hidesCommands: false, rules };
  try {
    new Walker(shell, 0).parse(source, [[]]);
    markGitDoubts(shell.commands);
  } catch {
    // Nesting deep enough to exhaust the stack.
    shell.hidesCommands = true;
  }
  shell.opaque ||= shell.hidesCommands;
  return shell;
}

class Walker {
  private readonly bindings = new Map<string, Word>();
  /** The last value that the line has given each variable. */
  private readonly assigned = new Map([["PWD", "."], ["HOME", "~"]]);
  private readonly commands = new Map<bash.SyntaxNode, SimpleCommand>();
  private readonly quoted = new Set<bash.SyntaxNode>();
  /** The variables that the line has certainly set by now, so that they no longer hold the environment's values. */
  private own: ReadonlySet<string> = new Set();
  /** How many expansions of other variables have been met. */
  private expansions = 0;
  private rounds = 0;
  private source = "";

  constructor(private readonly shell: Shell, private readonly depth: number) {}

  parse(source: string, cdPaths: CdPaths): void {
    this.source = source;
    if (SPLIT_EXPANSION.test(source)) this.shell.hidesCommands = true;
    if (source.length > MAX_SOURCE_CHARS || source.includes("\0") || this.depth > MAX_DEPTH) {
      this.shell.hidesCommands = true;
    } else this.visit(bash.parse(source), cdPaths);
  }

  /** Returns where the shell is if `node` succeeds. */
  private visit(node: bash.SyntaxNode, cdPaths: CdPaths): CdPaths {
    const { own, expansions } = this;
    const name = variableName(node);
    if (name && !own.has(name) && !PUBLIC_VARIABLE.test(name)) this.expansions++;
    if (node.type === "Command") this.children(node, cdPaths);
    const first = this.shell.commands.length;
    const after = this.visitByType(node, cdPaths);
    if (this.expansions > expansions && (node.type === "Command" || node.type === "Redirected")) {
      for (const command of this.shell.commands.slice(first)) command.expandsEnvironment = true;
    }
    // Whatever else holds a command may skip it, or run it in a subshell.
    if (!/^(Command|Statement|AndOr)$/.test(node.type)) this.own = own;
    return after;
  }

  private visitByType(node: bash.SyntaxNode, cdPaths: CdPaths): CdPaths {
    switch (node.type) {
      case "Command":
        return this.command(node, cdPaths);
      case "AndOr":
        return this.chain(node, cdPaths);
      case "Pipeline": {
        const after = this.children(node, cdPaths);
        this.connect(node);
        return after;
      }
      case "For":
        return this.loop(node, cdPaths);
      case "DoubleQuoted":
        for (const part of node.parts) this.quoted.add(part);
        break;
      case "Word":
        if (!isInert(node)) break;
        for (const part of node.parts ?? []) this.quoted.add(part);
        break;
      case "Redirect":
        this.redirect(node, cdPaths);
        break;
      case "Script":
        if ("errors" in node && node.errors?.length) this.shell.hidesCommands = true;
        break;
      case "Statement":
        if (node.background) this.shell.opaque = true;
        break;
      case "CommandExpansion":
        if (readHeredocConstant(node) !== undefined) return cdPaths;
        if (!node.script) this.shell.hidesCommands = true;
        if (!this.quoted.has(node)) this.shell.opaque = true;
        break;
      case "ProcessSubstitution":
        if (!node.script) this.shell.hidesCommands = true;
        this.shell.opaque = true;
        break;
      case "AnsiCQuoted":
        // A plain sh ends the string at this quote, and runs what follows.
        if (node.text.includes("\\'")) this.shell.hidesCommands = true;
        break;
      default:
        if (!ANALYSABLE.has(node.type) && !variableName(node)) this.shell.opaque = true;
    }
    return this.children(node, cdPaths);
  }

  /** A `cd` may fail, be skipped or be in a subshell, so whatever follows could run before or after it. */
  private children(node: bash.SyntaxNode, cdPaths: CdPaths): CdPaths {
    const { own } = this;
    bash.forEachChild(node, (child) => {
      cdPaths = [...new Set([...cdPaths, ...this.visit(child, cdPaths)])];
      if (node.type === "Pipeline" || node.type === "AndOr") this.own = own;
      if (cdPaths.length <= MAX_CD_PATHS) return;
      this.shell.opaque = true;
      cdPaths = cdPaths.slice(0, MAX_CD_PATHS);
    });
    return cdPaths;
  }

  /** Of the commands joined by `&&`, each runs after those before it, and only the first is certain to run. */
  private chain(node: bash.AndOr, cdPaths: CdPaths): CdPaths {
    if (node.operators.includes("||")) return this.children(node, cdPaths);
    let [at, afterFirst] = [cdPaths, this.own];
    for (const [i, next] of node.commands.entries()) {
      at = this.visit(next, at);
      if (i === 0) afterFirst = this.own;
    }
    this.own = afterFirst;
    return at.concat(cdPaths);
  }

  /** Tells each command of a pipeline what the one before it prints. */
  private connect({ commands: nodes }: bash.Pipeline): void {
    const isRedirected = (node: bash.SyntaxNode): boolean =>
      node.type !== "Command" || !node.redirects.every(isQuietErrors);
    for (const [i, node] of nodes.entries()) {
      const [previous, command] = [nodes[i - 1], this.commands.get(node)];
      if (!previous || !command || isRedirected(node)) continue;
      const before = this.commands.get(previous);
      command.isPiped = true;
      if (before && !isRedirected(previous)) command.input = namesPrintedBy(before);
      const likely = before?.likelyWords && namesPrintedBy({ ...before, words: before.likelyWords });
      if (likely) command.likelyInput = likely;
    }
  }

  /** Reads the body of a `for` once for each word of its list. */
  private loop(node: bash.For, cdPaths: CdPaths): CdPaths {
    const name = node.name.text;
    const words = node.wordlist?.flatMap((word) => expandShellWord(word, this.bindings)) ?? [];
    this.rounds += words.length;
    const isBindable = OWN_VARIABLE.test(name) && this.rounds <= MAX_LOOP_ROUNDS &&
      !maySet(name, this.source.slice(node.body.pos, node.body.end));
    if (!isBindable || !words.length || !words.every(isKnown)) this.shell.opaque = true;
    if (!isBindable || !words.length) return this.children(node, cdPaths);
    for (const word of node.wordlist!) this.visit(word, cdPaths);
    this.own = new Set([...this.own, name]);
    let after = cdPaths;
    for (const word of words) {
      if (isKnown(word)) this.bindings.set(name, word);
      else this.bindings.delete(name);
      this.assigned.set(name, likelyWord(word, this.assigned).value);
      after = this.visit(node.body, after);
    }
    this.bindings.delete(name);
    // A wildcard makes any number of rounds, and each `cd` starts where the last one ended.
    if (after.length > cdPaths.length) this.shell.opaque = true;
    return after;
  }

  private redirect(node: bash.Redirect, cdPaths: CdPaths): void {
    if (node.descriptor?.type === "FileDescriptorVariable" || !node.target) this.shell.opaque = true;
    if (!node.target) return;
    const word = readShellWord(node.target, this.bindings);
    if (word.kind === "literal" && DEVICES.test(word.value)) return;
    // `2>&1` and `>&-` copy or close a descriptor.
    if (node.operator.endsWith("&") && /^(\d+|-)$/.test(word.text)) return;
    // Bash opens a network connection for /dev/tcp/… and /dev/udp/….
    if (word.kind !== "literal" || /^\/dev\/(tcp|udp)\//.test(word.value)) this.shell.opaque = true;
    for (const reading of new Set([word, likelyWord(word, this.assigned)])) {
      this.shell.redirects.push({ word: reading, writes: node.operator.includes(">"), cdPaths });
    }
  }

  private command(node: bash.Command, cdPaths: CdPaths): CdPaths {
    const words = [node.name, ...node.args].flatMap((word) => word ? expandShellWord(word, this.bindings) : []);
    const assignments = node.prefix.flatMap((item) =>
      item.type === "Assignment" ? [readShellWord(item, this.bindings)] : []
    );
    for (const word of words[0]?.value === "export" ? words : assignments) {
      const [, name, value] = /^(\w+)=(.*)$/s.exec(word.value) ?? [];
      if (name && value !== undefined) this.assigned.set(name, likelyWord({ ...word, value }, this.assigned).value);
    }
    if ((!words.length || words[0]?.value === "export") && !node.redirects.length) {
      const set = (words.length ? words : assignments).flatMap(({ text }) => /^\w+(?==)/.exec(text) ?? []);
      this.own = new Set([...this.own, ...set].slice(-MAX_OWN_VARIABLES));
    }
    // To a plain sh, `a &>x b` is two commands.
    const bothStreams = node.suffix.findIndex((item) => item.type === "Redirect" && item.operator.startsWith("&"));
    if (bothStreams >= 0 && node.suffix.slice(bothStreams).some((item) => item.type === "Word")) {
      this.shell.hidesCommands = true;
    }
    if (!words.length && !assignments.length) return cdPaths;
    const starts = commandStarts(words);
    const mayBeValue = (i: number): boolean => mayTakeValue(words[i - 1]) && i + 1 < words.length;
    if (words.some((word, i) => starts.includes(i) && !namesProgram(word) && !mayBeValue(i))) {
      this.shell.hidesCommands = true;
    }
    if (starts.length > MAX_STARTS) {
      this.shell.hidesCommands = true;
      return cdPaths;
    }

    const command: SimpleCommand = { words, assignments, cdPaths };
    const likelyWords = words.map((word) => likelyWord(word, this.assigned));
    if (likelyWords.some((word, i) => word !== words[i])) command.likelyWords = likelyWords;
    this.shell.commands.push(command);
    this.commands.set(node, command);
    for (const inner of innerCommands(words)) this.parseNested(inner, cdPaths);
    const [program, option, ...code] = unwrap(command) ?? [];
    if (program && option && code.length === 1 && /^(ba)?sh$/.test(program.value) && /^-[eux]*c$/.test(option.value)) {
      command.isShellWrapper = true;
    }
    return /^(cd|pushd|popd)$/.test(words[0]?.value ?? "") ? this.changeFolder(words, cdPaths) : cdPaths;
  }

  /** Only `cd` with one literal folder can be followed. */
  private changeFolder(words: Word[], cdPaths: CdPaths): CdPaths {
    const target = words[1];
    const isPlain = words[0]?.value === "cd" && words.length === 2 && target?.kind === "literal";
    if (isPlain && !target.value.startsWith("-")) return cdPaths.map((cdPath) => [...cdPath, target.value]);
    this.shell.opaque = true;
    return cdPaths;
  }

  /** Parses the code that `sh -c`, `eval` and the like are given as text. */
  private parseNested([name, ...args]: [Word, ...Word[]], cdPaths: CdPaths): void {
    const follow = (code: Word[]): void => {
      if (code.some((word) => word.kind !== "literal")) this.shell.hidesCommands = true;
      else new Walker(this.shell, this.depth + 1).parse(code.map((word) => word.value).join(" "), cdPaths);
    };
    const program = basename(name.value);
    if (program === "eval" || program === "trap") {
      this.shell.opaque = true;
      follow(program === "eval" ? args : args.slice(0, 1));
    } else if (program === "alias" || (program === "env" && args.some((arg) => /^(-\w*S|--sp)/.test(arg.value)))) {
      // An alias changes what later words run, and `env -S` splits a string into a command.
      this.shell.hidesCommands = true;
    } else if (program === "source" || program === ".") {
      // Code sourced from a pipe or from stdin cannot be seen.
      if (/^(<\(|\/dev\/)/.test(args[0]?.text ?? "")) this.shell.hidesCommands = true;
    } else if (/^(su|flock|watch|parallel)$/.test(program)) {
      for (const arg of args.filter((arg) => /[\s;&|]/.test(arg.value))) follow([arg]);
    } else if (SHELLS.test(program)) {
      const flag = args.findIndex((arg) => /^-[^\Wc]*c\w*$/.test(arg.value));
      const operands = args.slice(flag + 1).filter((arg) => !/^[-+]/.test(arg.value));
      // Stops `curl … | sh`: a shell that reads its commands from stdin could run anything.
      const readsInput = !operands[0] || operands[0].kind !== "literal" || operands[0].value.startsWith("/dev/") ||
        args.some((arg) => /^-[^\Ws]*s\w*$/.test(arg.value));
      if (flag >= 0) operands.slice(0, args[flag + 1] === operands[0] ? 1 : undefined).forEach((arg) => follow([arg]));
      else if (readsInput && !args.some((arg) => /^--(version|help)$/.test(arg.value))) this.shell.hidesCommands = true;
    }
  }
}

/** The syntax whose effect is known without running it. Any other makes the line opaque. */
const ANALYSABLE = new Set<string>([
  ...["If", "Elif", "Subshell", "BraceGroup", "CompoundList", "Redirected", "Time", "Negation", "Assignment"],
  ...["Literal", "Glob", "BraceExpansion", "SingleQuoted", "FileDescriptor"],
  ...["HereDoc", "HereDocDelimiter", "HereDocBody", "HereString"],
]);

/** Whether the word tells which program runs, if not from which folder. */
function namesProgram({ kind, text }: Word): boolean {
  return kind === "literal" || (kind === "variable" && /\/[\w.+-]+"?$/.test(text));
}

/** Whether a loop's body could give its variable another value. */
function maySet(name: string, body: string): boolean {
  const setters = "read|readarray|mapfile|getopts|declare|typeset|local|let|unset|eval|source|printf +-v";
  return new RegExp(String.raw`\b(${name}(\+?=|\[)|(for|select)\s+${name}\b|(${setters})\b)`).test(body);
}

/** Whether it is `2>/dev/null`, which changes neither what a command gets nor what it prints. */
function isQuietErrors(node: bash.Redirection): boolean {
  return node.type === "Redirect" && node.descriptor?.type === "FileDescriptor" && node.descriptor.value === 2 &&
    node.target?.text === "/dev/null";
}
