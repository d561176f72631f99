import * as bash from "npm:unbash@6.0.6";
import { basename } from "node:path";
import { type Command, type Shell, unwrap, type Word } from "./shell.ts";
import { commandStarts, innerCommands, MAX_STARTS, mayTakeValue } from "./wrappers.ts";

/** For each directory in which the next command might run, the `cd` arguments that lead there. */
type CdPaths = string[][];

const MAX_SOURCE_CHARS = 200_000;
const MAX_DEPTH = 8;
const MAX_CD_PATHS = 16;
const SHELLS = /^(ba|da|z|k|a)?sh$/;
/** A redirection to one of these touches no file. */
const DEVICES = /^\/dev\/(null|stdout|stderr|stdin)$/;

/** Every command and redirection in a shell line, however deeply nested. Never throws. */
export function parseShell(source: string): Shell {
  const shell: Shell = { source, commands: [], redirects: [], opaque: false, hidesCommands: false };
  try {
    new Walker(shell, 0).parse(source, [[]]);
  } catch {
    // Nesting deep enough to exhaust the stack.
    shell.hidesCommands = true;
  }
  shell.opaque ||= shell.hidesCommands;
  return shell;
}

class Walker {
  constructor(private readonly shell: Shell, private readonly depth: number) {}

  parse(source: string, cdPaths: CdPaths): void {
    if (source.length > MAX_SOURCE_CHARS || source.includes("\0") || this.depth > MAX_DEPTH) {
      this.shell.hidesCommands = true;
    } else this.visit(bash.parse(source), cdPaths);
  }

  /** Returns where the shell is if `node` succeeds. */
  private visit(node: bash.SyntaxNode, cdPaths: CdPaths): CdPaths {
    switch (node.type) {
      case "Command":
        this.children(node, cdPaths);
        return this.command(node, cdPaths);
      case "AndOr":
        if (node.operators.includes("||")) break;
        return node.commands.reduce((at, next) => this.visit(next, at), cdPaths).concat(cdPaths);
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
      case "ProcessSubstitution":
        if (!node.script) this.shell.hidesCommands = true;
        this.shell.opaque = true;
        break;
      case "AnsiCQuoted":
        // A plain sh ends the string at this quote, and runs what follows.
        if (node.text.includes("\\'")) this.shell.hidesCommands = true;
        break;
      default:
        if (!ANALYSABLE.has(node.type) && !isPlainVariable(node)) this.shell.opaque = true;
    }
    return this.children(node, cdPaths);
  }

  /** A `cd` may fail, be skipped or be in a subshell, so whatever follows could run before or after it. */
  private children(node: bash.SyntaxNode, cdPaths: CdPaths): CdPaths {
    bash.forEachChild(node, (child) => {
      cdPaths = [...new Set([...cdPaths, ...this.visit(child, cdPaths)])];
      if (cdPaths.length > MAX_CD_PATHS) [this.shell.opaque, cdPaths] = [true, cdPaths.slice(0, MAX_CD_PATHS)];
    });
    return cdPaths;
  }

  private redirect(node: bash.Redirect, cdPaths: CdPaths): void {
    if (node.descriptor?.type === "FileDescriptorVariable" || !node.target) this.shell.opaque = true;
    if (!node.target) return;
    const word = wordOf(node.target);
    if (word.kind === "literal" && DEVICES.test(word.value)) return;
    // `2>&1` and `>&-` copy or close a descriptor.
    if (node.operator.endsWith("&") && /^(\d+|-)$/.test(word.text)) return;
    // Bash opens a network connection for /dev/tcp/… and /dev/udp/….
    if (word.kind !== "literal" || /^\/dev\/(tcp|udp)\//.test(word.value)) this.shell.opaque = true;
    this.shell.redirects.push({ word, writes: node.operator.includes(">"), cdPaths });
  }

  private command(node: bash.Command, cdPaths: CdPaths): CdPaths {
    const words = [node.name, ...node.args].flatMap((word) => word ? [wordOf(word)] : []);
    const assignments = node.prefix.flatMap((item) => item.type === "Assignment" ? [wordOf(item)] : []);
    // To a plain sh, `a &>x b` is two commands.
    const bothStreams = node.suffix.findIndex((item) => item.type === "Redirect" && item.operator.startsWith("&"));
    if (bothStreams >= 0 && node.suffix.slice(bothStreams).some((item) => item.type === "Word")) {
      this.shell.hidesCommands = true;
    }
    if (!words.length && !assignments.length) return cdPaths;
    const starts = commandStarts(words);
    const mayBeValue = (i: number): boolean => mayTakeValue(words[i - 1]) && i + 1 < words.length;
    if (starts.some((i) => !namesProgram(words[i]!) && !mayBeValue(i))) this.shell.hidesCommands = true;
    if (starts.length > MAX_STARTS) {
      this.shell.hidesCommands = true;
      return cdPaths;
    }

    const command: Command = { words, assignments, cdPaths };
    this.shell.commands.push(command);
    for (const inner of innerCommands(words)) this.parseNested(inner, cdPaths);
    const inner = unwrap(command) ?? [];
    if (inner.length === 3 && /^(ba)?sh$/.test(inner[0]!.value) && /^-[eux]*c$/.test(inner[1]!.value)) {
      command.isShellWrapper = true;
    }

    if (!/^(cd|pushd|popd)$/.test(words[0]?.value ?? "")) return cdPaths;
    const target = words[1];
    const isPlain = words[0]!.value === "cd" && words.length === 2 && target?.kind === "literal";
    if (isPlain && !target.value.startsWith("-")) return cdPaths.map((cdPath) => [...cdPath, target.value]);
    this.shell.opaque = true;
    return cdPaths;
  }

  /** Parses the code that `sh -c`, `eval` and the like are given as text. */
  private parseNested([name, ...args]: Word[], cdPaths: CdPaths): void {
    const follow = (code: Word[]): void => {
      if (code.some((word) => word.kind !== "literal")) this.shell.hidesCommands = true;
      else new Walker(this.shell, this.depth + 1).parse(code.map((word) => word.value).join(" "), cdPaths);
    };
    const program = basename(name!.value);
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
      const flag = args.findIndex((arg) => /^-\w*c\w*$/.test(arg.value));
      const operands = args.slice(flag + 1).filter((arg) => !/^[-+]/.test(arg.value));
      // Stops `curl … | sh`: a shell that reads its commands from stdin could run anything.
      const readsInput = !operands[0] || operands[0].kind !== "literal" || operands[0].value.startsWith("/dev/") ||
        args.some((arg) => /^-\w*s\w*$/.test(arg.value));
      if (flag >= 0) operands.slice(0, args[flag + 1] === operands[0] ? 1 : undefined).forEach((arg) => follow([arg]));
      else if (readsInput && !args.some((arg) => /^--(version|help)$/.test(arg.value))) this.shell.hidesCommands = true;
    }
  }
}

/** The syntax whose effect is known without running it. Any other makes the line opaque. */
const ANALYSABLE = new Set<string>([
  ...["Pipeline", "Subshell", "BraceGroup", "CompoundList", "Redirected", "Time", "Negation", "Assignment"],
  ...["Word", "Literal", "Glob", "SingleQuoted", "DoubleQuoted", "FileDescriptor"],
  ...["HereDoc", "HereDocDelimiter", "HereDocBody", "HereString"],
]);

/** Whether the word tells which program runs, if not from which folder. */
function namesProgram({ kind, text }: Word): boolean {
  return kind === "literal" || (kind === "variable" && /\/[\w.+-]+"?$/.test(text));
}

function isPlainVariable(node: bash.SyntaxNode): boolean {
  return node.type === "SimpleExpansion" || (node.type === "ParameterExpansion" && /^\$\{\w+\}$/.test(node.text));
}

function wordOf(node: bash.Word | bash.Assignment): Word {
  if (node.type === "Assignment") {
    const inner = node.value.type === "Word" && !node.index ? wordOf(node.value) : undefined;
    return { text: node.text, value: `${node.name}=${inner?.value ?? ""}`, kind: inner?.kind ?? "dynamic" };
  }
  const parts = (node.parts ?? []).flatMap((part): readonly bash.WordPart[] =>
    part.type === "DoubleQuoted" ? part.parts : [part]
  );
  const types = new Set(
    parts.map((part) => isPlainVariable(part) ? "SimpleExpansion" : part.type).filter((type) =>
      !/^(Literal|SingleQuoted|AnsiCQuoted)$/.test(type)
    ),
  );
  const isGlob = types.delete("Glob");
  const hasVariable = types.delete("SimpleExpansion");
  const kind = types.size || /^~[^/]/.test(node.text)
    ? "dynamic"
    : hasVariable
    ? "variable"
    : isGlob
    ? "glob"
    : "literal";
  // A quoted tilde names a file in the current directory.
  const value = node.value.startsWith("~") && !node.text.startsWith("~") ? `./${node.value}` : node.value;
  return { text: node.text, value, kind };
}
