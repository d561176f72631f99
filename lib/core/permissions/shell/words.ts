/** Turns the parser's words into deputy's, working out each expansion whose result is known beforehand. */
import type * as bash from "npm:unbash@6.0.6";
import type { Word } from "./shell.ts";

/** The values of loop variables. */
export type Bindings = ReadonlyMap<string, Word>;

const MAX_BRACE_WORDS = 64;
const PROCESSOR_COUNT = /^(-[a-zA-Z]|--[\w-]+=)?"?\$\(nproc\)"?$/;
const COMMIT_ID = /^"?\$\(git (merge-base( \w[\w/.~^-]*){2}|rev-parse (--short )?HEAD[~^\d]*)\)(\.{2,3}HEAD)?"?$/;

/** Whether the word expands to a number or a commit's id, so that it can neither name a file nor add an option. */
export function isInert({ text }: bash.Word): boolean {
  return PROCESSOR_COUNT.test(text) || COMMIT_ID.test(text);
}

/** The name in `$NAME` or `${NAME}`. */
export function variableName(node: bash.SyntaxNode): string | undefined {
  if (node.type === "SimpleExpansion") return node.text.slice(1);
  return node.type === "ParameterExpansion" ? /^\$\{(\w+)\}$/.exec(node.text)?.[1] : undefined;
}

/** The text that `$(cat <<'EOF' … EOF)` stands for. */
export function readHeredocConstant(node: bash.SyntaxNode): string | undefined {
  if (node.type !== "CommandExpansion" || !node.text.startsWith("$(") || node.script?.errors?.length) return undefined;
  const [statement, ...more] = node.script?.commands ?? [];
  const command = statement?.command;
  if (more.length || statement?.background || command?.type !== "Command" || command.name?.text !== "cat") {
    return undefined;
  }
  const [doc, ...others] = [...command.prefix, ...command.suffix];
  if (others.length || doc?.type !== "HereDoc" || !doc.delimiter?.quoted || !doc.closing || doc.descriptor) {
    return undefined;
  }
  return (doc.operator === "<<-" ? doc.body.text.replace(/^\t+/gm, "") : doc.body.text).replace(/(?<!\n)\n+$/, "");
}

/** One word, or several where braces expand. */
export function expandShellWord(node: bash.Word | bash.Assignment, bindings: Bindings): Word[] {
  const word = readShellWord(node, bindings);
  const hasBraces = node.type === "Word" && node.parts?.some(({ type }) => type === "BraceExpansion");
  if (!hasBraces || !/^[\w./*?=@%+:,{}-]+$/.test(node.text)) return [word];
  let texts = [node.text];
  while (texts.some((text) => /[{}]/.test(text))) {
    if (texts.length > MAX_BRACE_WORDS) return [word];
    const expanded: string[] = [];
    for (const text of texts) {
      const [, before, choices, after] = /^([^{}]*)\{([^{},]*,[^{}]*)\}(.*)$/.exec(text) ?? [];
      if (!choices) return [word];
      for (const choice of choices.split(",")) expanded.push(before + choice + after);
    }
    texts = expanded;
  }
  return texts.filter(Boolean).map((text) => ({ text, value: text, kind: /[*?]/.test(text) ? "glob" : "literal" }));
}

export function readShellWord(node: bash.Word | bash.Assignment, bindings: Bindings): Word {
  const { text } = node;
  if (node.type === "Assignment") {
    const inner = node.value.type === "Word" && !node.index ? readShellWord(node.value, bindings) : undefined;
    return { text, value: `${node.name}=${inner?.value ?? ""}`, kind: inner?.kind ?? "dynamic" };
  }
  if (isInert(node)) return { text, value: node.value, kind: "inert" };
  const parts = (node.parts ?? []).flatMap((part) =>
    part.type === "DoubleQuoted"
      ? part.parts.map((inner) => ({ part: inner as bash.WordPart, isQuoted: true }))
      : [{ part, isQuoted: false }]
  );
  const only = parts.length === 1 ? parts[0] : undefined;
  const bound = only && bindings.get(variableName(only.part) ?? "");
  if (only && bound?.kind === "glob") return { ...bound, text, ...!only.isQuoted && { splits: true } };

  const pieces = parts.map(({ part, isQuoted }) => readWordPart(part, isQuoted, bindings));
  const has = (kind: Word["kind"]): boolean => pieces.some((piece) => piece.kind === kind);
  const kind = /^~[^/]/.test(text) ? "dynamic" : (["dynamic", "variable", "glob"] as const).find(has) ?? "literal";
  const value = pieces.length ? pieces.map((piece) => piece.value).join("") : node.value;
  // A quoted tilde names a file in the current directory.
  const isQuotedTilde = value.startsWith("~") && !text.startsWith("~") && !bound;
  return { text, value: isQuotedTilde ? `./${value}` : value, kind };
}

function readWordPart(part: bash.WordPart, isQuoted: boolean, bindings: Bindings): Pick<Word, "value" | "kind"> {
  if ("value" in part) return { value: part.value, kind: part.type === "Glob" ? "glob" : "literal" };
  const name = variableName(part);
  const bound = bindings.get(name ?? "");
  const value = bound?.kind === "literal" ? bound.value : readHeredocConstant(part);
  // Outside quotes the shell splits a value at blanks, expands its wildcards, and drops it if it is empty.
  if (value !== undefined && (isQuoted || /^[^\s*?[]+$/.test(value))) return { value, kind: "literal" };
  return { value: part.text, kind: name || (isQuoted && part.type === "CommandExpansion") ? "variable" : "dynamic" };
}

/**
 * What a word that is not known most likely is: `$PWD/x`, `$HOME/x`, or a variable that the line has set. That is enough
 * for a rule to forbid it, but not to allow it.
 */
export function likelyWord(word: Word, assigned: ReadonlyMap<string, string>): Word {
  if (word.kind !== "variable" && word.kind !== "dynamic") return word;
  const value = word.value.replace(/^(\$\(pwd\)|`pwd`|~\+)/, ".").replace(
    /\$\{(\w+)\}|\$(\w+)/g,
    (whole, braced, bare) => assigned.get(braced ?? bare) ?? whole,
  );
  if (value === word.value || /[$`]/.test(value)) return word;
  return { text: word.text, value, kind: /[*?[]/.test(value) ? "glob" : "literal" };
}
