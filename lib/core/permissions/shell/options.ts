/** Splits the arguments of a program whose options are all known, as GNU's getopt would. */
import { withValue } from "./arguments.ts";
import { isKnown, type Word } from "./shell.ts";

/** Each list has options without their dashes, separated by spaces. A long flag may still be given `=value`. */
export interface OptionTable {
  flags: string;
  valued: string;
}

export interface ParsedArguments {
  options: { name: string; value?: Word }[];
  operands: Word[];
  /** How many of the operands stand before `--`. */
  beforeDashes: number;
}

/** Undefined at an option that is not in the table, or a word that only running the line would tell. */
export function parseOptions(args: readonly Word[], table: OptionTable): ParsedArguments | undefined {
  if (!args.every(isKnown)) return undefined;
  const [flags, valued] = [new Set(table.flags.split(/\s+/)), new Set(table.valued.split(/\s+/))];
  const options: ParsedArguments["options"] = [];
  const operands: Word[] = [];
  for (let i = 0, arg; (arg = args[i]); i++) {
    if (arg.value === "--") {
      return { options, operands: [...operands, ...args.slice(i + 1)], beforeDashes: operands.length };
    }
    if (!/^-./s.test(arg.value)) {
      operands.push(arg);
      continue;
    }
    const [, long, given] = /^--([^=]{2,})(?:=(.*))?$/s.exec(arg.value) ?? [];
    const names = long ? [long] : arg.value.slice(1).split("");
    for (const [at, name] of names.entries()) {
      if (flags.has(name) || /^\d$/.test(name)) {
        options.push({ name });
        continue;
      }
      const attached = long ? given : arg.value.slice(at + 2) || undefined;
      const value = attached === undefined ? args[++i] : withValue(arg, attached);
      // A wildcard on its own may expand to several words, of which only the first is the value.
      if (!valued.has(name) || !value || (attached === undefined && value.kind === "glob")) return undefined;
      options.push({ name, value });
      break;
    }
  }
  return { options, operands, beforeDashes: operands.length };
}

export function hasOption({ options }: ParsedArguments, names: RegExp): boolean {
  return options.some(({ name }) => names.test(name));
}

export function listOptionValues({ options }: ParsedArguments, names: RegExp): Word[] {
  return options.flatMap(({ name, value }) => value && names.test(name) ? [value] : []);
}

/**
 * The values of some options of a program whose other options are not known. `names` matches an option with its
 * dashes. The value follows `=`, is the next word, or is attached to a short option.
 */
export function valuesAfter(args: readonly Word[], names: RegExp): Word[] {
  return args.flatMap((arg, i) => {
    const [, name = "", given] = /^(-[^=]+)(?:=(.*))?$/s.exec(arg.value) ?? [];
    if (names.test(name)) return given === undefined ? args.slice(i + 1, i + 2) : [withValue(arg, given)];
    const letters = /^-[a-zA-Z]+/.exec(arg.value)?.[0] ?? "";
    const last = [...letters].findIndex((_, at) => names.test(letters.slice(0, at + 1)));
    return last > 0 ? [withValue(arg, arg.value.slice(last + 1))] : [];
  });
}
