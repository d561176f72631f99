/** A command's body, with its arguments filled in. Each value is put in once, and is never searched for more syntax. */
import { lookUp } from "../data.ts";
import { say } from "../text/wording.ts";
import type { Command } from "./command.ts";
import { isPlainText, quoteAfter } from "./shell_quoting.ts";

/** The values of `${NAME}`, such as `CLAUDE_SKILL_DIR`. */
export type Variables = Record<string, string | undefined>;

export interface Template {
  /** Text, and the shell lines whose output stands between it. */
  parts: (string | { shell: string })[];
  /** What follows each `@`, which may be a file's path. */
  mentions: string[];
}

const MAX_SHELL_LINES = 100;
const MAX_MENTIONS = 200;
const MAX_FILLED_CHARS = 16 * 2 ** 20;

const SHELL_BLOCK = /^[ \t]*```![ \t]*\n(?<block>(?:(?!```)[^])*)```/;
const SHELL_SPAN = /(?<!\w)!`(?<span>[^`]+)`/;
/** Matched so that the `!` or `@` in a span such as `x!` starts nothing. */
const CODE_SPAN = /``[^`\n].{0,500}?``|`[^`\n]+(?<![\s:=]!)`/;
const MENTION = /(?<![^\s(])@(?:"(?<quoted>[^"\n]+)"|(?<bare>[^\s`]+))/;
const SYNTAX = new RegExp([SHELL_BLOCK, SHELL_SPAN, CODE_SPAN, MENTION].map(({ source }) => source).join("|"), "gm");
const PLACEHOLDER = /(\\?)\$(?:\{(\w+)\}|ARGUMENTS\[(\d+)\]|(ARGUMENTS|\d+\b|[A-Za-z_]\w*))/g;

export function fillVariables(text: string, variables: Variables): string {
  return text.replace(/\$\{(\w+)\}/g, (whole, name: string) => lookUp(variables, name) ?? whole);
}

/** Splits at blanks. Quotes group words, but an apostrophe inside a word is only an apostrophe. */
function splitArguments(args: string): string[] {
  return [...args.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|([^\s="']+=)"([^"]*)"(?!\S)|\S+/g)]
    .map(([word, double, single, key, value]) => double ?? single ?? (key ? key + value : word));
}

/** Arguments for which the body has no place are added at its end. */
export function expandCommandBody(
  { body, argumentNames }: Pick<Command, "body" | "argumentNames">,
  args: string,
  variables: Variables,
): Template | { error: string } {
  const filler = new Filler(args, argumentNames, variables);
  const parts: Template["parts"] = [];
  const mentions = new Set<string>();
  let end = 0;
  for (const match of body.matchAll(SYNTAX)) {
    const { block, span, quoted, bare } = { ...match.groups };
    const [mention, shell] = [quoted ?? bare, block ?? span];
    if (mention !== undefined) mentions.add(filler.fill(mention));
    if (shell === undefined) continue;
    parts.push(filler.fill(body.slice(end, match.index)), { shell: filler.fill(shell.trim(), "shell") });
    end = match.index + match[0].length;
  }
  if (parts.length / 2 > MAX_SHELL_LINES) return { error: say("commandTooManyLines", { limit: MAX_SHELL_LINES }) };
  if (mentions.size > MAX_MENTIONS) return { error: say("commandTooManyMentions", { limit: MAX_MENTIONS }) };
  parts.push(filler.fill(body.slice(end)));
  if (args && !filler.hasUsedArguments) parts.push(say("skillArguments", { args }));
  return filler.error ? { error: filler.error } : { parts, mentions: [...mentions] };
}

class Filler {
  hasUsedArguments = false;
  error?: string;
  private readonly positional: string[];
  private charsLeft = MAX_FILLED_CHARS;

  constructor(private readonly args: string, private readonly names: string[], private readonly variables: Variables) {
    this.positional = splitArguments(args);
  }

  /** A placeholder with no value stays as it is, since `$5` may be a price, or awk's. */
  fill(text: string, kind: "prose" | "shell" = "prose"): string {
    let [filled, end] = ["", 0];
    for (const match of text.matchAll(PLACEHOLDER)) {
      const [whole, backslash, braced, index, bare] = match;
      const name = braced ?? index ?? bare;
      if (name === undefined) continue;
      const variable = braced && lookUp(this.variables, braced);
      const value = variable ?? this.argument(name);
      if (value === undefined || this.error) continue;
      filled += text.slice(end, match.index);
      end = match.index + whole.length;
      if (backslash) {
        filled += kind === "shell" ? whole : whole.slice(1);
        continue;
      }
      this.hasUsedArguments ||= variable === undefined;
      const written = kind === "prose" || (variable && isPlainText(value)) ? value : quoteAfter(filled, value);
      if (written === undefined) this.error = say("commandCannotQuote", { placeholder: whole, line: text });
      else if ((this.charsLeft -= written.length) < 0) this.error = say("commandTooLarge");
      else filled += written;
    }
    return filled + text.slice(end);
  }

  private argument(name: string): string | undefined {
    if (name === "ARGUMENTS") return this.args;
    if (/^\d+$/.test(name)) return this.positional[Number(name)];
    return this.names.includes(name) ? this.positional[this.names.indexOf(name)] ?? "" : undefined;
  }
}
