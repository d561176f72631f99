import { MAX_PATH_CHARS } from "../paths.ts";
import { isKnown, type Word } from "./shell.ts";

/** As much of a program's syntax as it takes to tell its patterns and formats from its files. */
export interface Syntax {
  /** The short options that take no value. */
  flags?: string;
  /** The short options whose value names no file. */
  text?: string;
  /** The long options whose value names no file. */
  longText?: RegExp;
  /** Set when the first operand is a pattern or program. Matches the options that supply it in another way (`-e`). */
  patternOption?: RegExp;
}

export interface Arguments {
  /** The words that are certainly text. */
  texts: Word[];
  rest: Word[];
  /** Whether one of the rest is certainly an operand. */
  hasOperand: boolean;
}

/**
 * Sets aside the arguments that name no file, such as grep's pattern. It stops at an unknown option, because that
 * option may take the next word as its value.
 */
export function withoutText(
  args: readonly Word[],
  { flags = "", text = "", longText, patternOption }: Syntax,
): Arguments {
  const short = new RegExp(`^-[${flags}]*(?:([${text}])(.*))?$`, "s");
  const texts = new Set<Word | undefined>();
  let wantsPattern = !!patternOption && !args.some((arg) => patternOption.test(arg.value));
  let [hasOperand, isPastOptions] = [false, false];
  for (let i = 0, arg; (arg = args[i]); i++) {
    const { value } = arg;
    if (isPastOptions || !/^-./.test(value)) {
      if (wantsPattern) texts.add(args[i]);
      else hasOperand = true;
      wantsPattern = false;
    } else if (value === "--") {
      isPastOptions = true;
    } else {
      const [isShort, letter, attached] = short.exec(value) ?? [];
      const [name = "", given] = value.split("=");
      if (letter || longText?.test(name)) {
        texts.add(args[i]);
        if (letter ? !attached : given === undefined) texts.add(args[++i]);
      } else if (!isShort && !(name.startsWith("--") && given !== undefined)) break;
    }
  }
  // A wildcard may expand to several words, of which only the first is text.
  const isText = (arg: Word): boolean => texts.has(arg) && arg.kind === "literal";
  return { texts: args.filter(isText), rest: args.filter((arg) => !isText(arg)), hasOperand };
}

/** The arguments that are not options. */
export function listOperands(args: readonly Word[]): Word[] {
  const end = args.findIndex((arg) => arg.value === "--");
  return args.filter((arg, i) => (end >= 0 && i > end) || !/^-./.test(arg.value));
}

export function withValue(word: Word, value: string): Word {
  return { ...word, value };
}

/** Every word that could name a file, the values of options such as `--file=x` and `-fx` included. */
export function pathsIn(args: readonly Word[]): Word[] {
  const operands = new Set(listOperands(args));
  return args.filter(isKnown).flatMap((arg) => {
    if (operands.has(arg)) return [arg];
    if (arg.value.startsWith("--")) {
      return arg.value.includes("=") ? [withValue(arg, arg.value.replace(/^.*?=/s, ""))] : [];
    }
    const attached = /^-\w*?[fXO](.+)$/s.exec(arg.value)?.[1];
    return attached ? [withValue(arg, attached)] : [];
  }).filter(({ value }) => value !== "" && value !== "/dev/null" && value.length < MAX_PATH_CHARS);
}
