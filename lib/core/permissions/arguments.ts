import { isKnown, type Word } from "./shell.ts";

/** As much of a program's syntax as it takes to tell its patterns and formats from its files. */
export interface Syntax {
  /** The short options that take no value. */
  flags?: string;
  /** The short options whose value names no file. */
  text?: string;
  /** The long options whose value names no file. */
  longText?: RegExp;
  /** Its first operand is a pattern or program, unless one of these options is given. */
  script?: RegExp;
}

export interface Arguments {
  /** The words that are certainly text. */
  texts: Word[];
  rest: Word[];
  /** Whether one of the rest is certainly an operand. */
  hasOperand: boolean;
}

/** Sets aside the words that name no file. After an unknown option, which may take the next word, nothing is certain. */
export function withoutText(args: readonly Word[], { flags = "", text = "", longText, script }: Syntax): Arguments {
  const short = new RegExp(`^-[${flags}]*(?:([${text}])(.*))?$`, "s");
  const texts = new Set<Word | undefined>();
  let wantsScript = !!script && !args.some((arg) => script.test(arg.value));
  let [hasOperand, hasEnded] = [false, false];
  for (let i = 0; i < args.length; i++) {
    const { value } = args[i]!;
    if (hasEnded || !/^-./.test(value)) {
      if (wantsScript) texts.add(args[i]);
      else hasOperand = true;
      wantsScript = false;
    } else if (value === "--") {
      hasEnded = true;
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

export function operandsOf(args: readonly Word[]): Word[] {
  const end = args.findIndex((arg) => arg.value === "--");
  return args.filter((arg, i) => (end >= 0 && i > end) || !/^-./.test(arg.value));
}

export function withValue(word: Word, value: string): Word {
  return { ...word, value };
}

/** Every word that could name a file, the values of options such as `--file=x` and `-fx` included. */
export function pathsIn(args: readonly Word[]): Word[] {
  const operands = new Set(operandsOf(args));
  return args.filter(isKnown).flatMap((arg) => {
    if (operands.has(arg)) return [arg];
    if (arg.value.startsWith("--")) {
      return arg.value.includes("=") ? [withValue(arg, arg.value.replace(/^.*?=/s, ""))] : [];
    }
    const attached = /^-\w*?[fXO](.+)$/s.exec(arg.value)?.[1];
    return attached ? [withValue(arg, attached)] : [];
  }).filter(({ value }) => value !== "" && value !== "/dev/null" && value.length < 4096);
}
