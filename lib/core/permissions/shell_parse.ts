import * as bash from "npm:unbash@6.0.6";
import { basename } from "node:path";
import { type Command, type Shell, unwrap, type Word } from "./shell.ts";
import { commandStarts, innerCommands, mayTakeValue, MOST_STARTS } from "./wrappers.ts";

/** The `cd` arguments that lead to each directory in which the next command might run. */
type Trails = string[][];

const MAX_LENGTH = 200_000;
const MAX_DEPTH = 8;
const MAX_TRAILS = 16;
const SHELLS = /^(ba|da|z|k|a)?sh$/;
const DEVICES = /^\/dev\/(null|stdout|stderr|stdin)$/;

/** Every command and redirection in a shell line, however deeply nested. Never throws. */
export function parseShell(source: string): Shell {
  const shell: Shell = { source, commands: [], redirects: [], opaque: false, hidden: false };
  try {
    new Walker(shell, 0).script(source, [[]]);
  } catch {
    // Nesting deep enough to exhaust the stack.
    shell.hidden = true;
  }
  shell.opaque ||= shell.hidden;
  return shell;
}

class Walker {
  constructor(private readonly shell: Shell, private readonly depth: number) {}

  script(source: string, trails: Trails): void {
    if (source.length > MAX_LENGTH || source.includes("\0") || this.depth > MAX_DEPTH) this.shell.hidden = true;
    else this.visit(bash.parse(source), trails);
  }

  /** Returns where the shell is if `node` succeeds. */
  private visit(node: bash.SyntaxNode, trails: Trails): Trails {
    switch (node.type) {
      case "Command":
        this.children(node, trails);
        return this.command(node, trails);
      case "AndOr":
        if (node.operators.includes("||")) break;
        return node.commands.reduce((at, next) => this.visit(next, at), trails).concat(trails);
      case "Redirect":
        this.redirect(node, trails);
        break;
      case "Script":
        if ("errors" in node && node.errors?.length) this.shell.hidden = true;
        break;
      case "Statement":
        if (node.background) this.shell.opaque = true;
        break;
      case "CommandExpansion":
      case "ProcessSubstitution":
        if (!node.script) this.shell.hidden = true;
        this.shell.opaque = true;
        break;
      case "AnsiCQuoted":
        // A plain sh ends the string at this quote, and runs what follows.
        if (node.text.includes("\\'")) this.shell.hidden = true;
        break;
      default:
        if (!ANALYSABLE.has(node.type) && !isPlainVariable(node)) this.shell.opaque = true;
    }
    return this.children(node, trails);
  }

  /** A `cd` may fail, be skipped or be in a subshell, so whatever follows could run before or after it. */
  private children(node: bash.SyntaxNode, trails: Trails): Trails {
    bash.forEachChild(node, (child) => {
      trails = [...new Set([...trails, ...this.visit(child, trails)])];
      if (trails.length > MAX_TRAILS) [this.shell.opaque, trails] = [true, trails.slice(0, MAX_TRAILS)];
    });
    return trails;
  }

  private redirect(node: bash.Redirect, trails: Trails): void {
    if (node.descriptor?.type === "FileDescriptorVariable" || !node.target) this.shell.opaque = true;
    if (!node.target) return;
    const word = wordOf(node.target);
    if (word.kind === "literal" && DEVICES.test(word.value)) return;
    if (node.operator.endsWith("&") && /^(\d+|-)$/.test(word.text)) return;
    if (word.kind !== "literal" || /^\/dev\/(tcp|udp)\//.test(word.value)) this.shell.opaque = true;
    this.shell.redirects.push({ word, writes: node.operator.includes(">"), trails });
  }

  private command(node: bash.Command, trails: Trails): Trails {
    const words = [node.name, ...node.args].flatMap((word) => word ? [wordOf(word)] : []);
    const assignments = node.prefix.flatMap((item) => item.type === "Assignment" ? [wordOf(item)] : []);
    // To a plain sh, `a &>x b` is two commands.
    const both = node.suffix.findIndex((item) => item.type === "Redirect" && item.operator.startsWith("&"));
    if (both >= 0 && node.suffix.slice(both).some((item) => item.type === "Word")) this.shell.hidden = true;
    if (!words.length && !assignments.length) return trails;
    const starts = commandStarts(words);
    const mayBeValue = (i: number): boolean => mayTakeValue(words[i - 1]) && i + 1 < words.length;
    if (starts.some((i) => !namesProgram(words[i]!) && !mayBeValue(i))) this.shell.hidden = true;
    if (starts.length > MOST_STARTS) {
      this.shell.hidden = true;
      return trails;
    }

    const command: Command = { words, assignments, trails };
    this.shell.commands.push(command);
    for (const inner of innerCommands(words)) this.nested(inner, trails);
    const inner = unwrap(command) ?? [];
    if (inner.length === 3 && /^(ba)?sh$/.test(inner[0]!.value) && /^-[eux]*c$/.test(inner[1]!.value)) {
      command.onlyRunsScript = true;
    }

    if (!/^(cd|pushd|popd)$/.test(words[0]?.value ?? "")) return trails;
    const target = words[1];
    const isPlain = words[0]!.value === "cd" && words.length === 2 && target?.kind === "literal";
    if (isPlain && !target.value.startsWith("-")) return trails.map((trail) => [...trail, target.value]);
    this.shell.opaque = true;
    return trails;
  }

  /** Follows the code that `sh -c`, `eval` and their kin are given as text. */
  private nested([name, ...args]: Word[], trails: Trails): void {
    const follow = (code: Word[]): void => {
      if (code.some((word) => word.kind !== "literal")) this.shell.hidden = true;
      else new Walker(this.shell, this.depth + 1).script(code.map((word) => word.value).join(" "), trails);
    };
    const program = basename(name!.value);
    if (program === "eval" || program === "trap") {
      this.shell.opaque = true;
      follow(program === "eval" ? args : args.slice(0, 1));
    } else if (program === "alias" || (program === "env" && args.some((arg) => /^(-\w*S|--sp)/.test(arg.value)))) {
      this.shell.hidden = true;
    } else if (program === "source" || program === ".") {
      if (/^(<\(|\/dev\/)/.test(args[0]?.text ?? "")) this.shell.hidden = true;
    } else if (/^(su|flock|watch|parallel)$/.test(program)) {
      for (const arg of args.filter((arg) => /[\s;&|]/.test(arg.value))) follow([arg]);
    } else if (SHELLS.test(program)) {
      const flag = args.findIndex((arg) => /^-\w*c\w*$/.test(arg.value));
      const operands = args.slice(flag + 1).filter((arg) => !/^[-+]/.test(arg.value));
      const readsInput = !operands[0] || operands[0].kind !== "literal" || operands[0].value.startsWith("/dev/") ||
        args.some((arg) => /^-\w*s\w*$/.test(arg.value));
      if (flag >= 0) operands.slice(0, args[flag + 1] === operands[0] ? 1 : undefined).forEach((arg) => follow([arg]));
      else if (readsInput && !args.some((arg) => /^--(version|help)$/.test(arg.value))) this.shell.hidden = true;
    }
  }
}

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
