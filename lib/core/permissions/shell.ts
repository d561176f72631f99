import { basename } from "node:path";
import { matchesWildcard } from "./rule.ts";
import { innerCommands, mayTakeValue } from "./wrappers.ts";

export interface Word {
  /** As typed. */
  text: string;
  /** With quotes removed. */
  value: string;
  /** `variable` holds a plain `$NAME`; `dynamic` holds anything else that only running it would tell. */
  kind: "literal" | "glob" | "variable" | "dynamic";
}

export interface Command {
  words: Word[];
  assignments: Word[];
  /** For each directory in which it might run, the `cd` arguments that lead there. */
  cdPaths: string[][];
  /** It is `bash -c SCRIPT` and no more; the script's commands are listed on their own. */
  isShellWrapper?: boolean;
}

/** What a shell line would run. */
export interface Shell {
  source: string;
  commands: Command[];
  redirects: { word: Word; writes: boolean; cdPaths: string[][] }[];
  /** It has loops, substitutions or the like, so no allow rule can approve it. */
  opaque: boolean;
  /** It may run commands that are not in `commands`, so every `Bash(…)` deny or ask rule counts as matching. */
  hidesCommands: boolean;
}

/** Any other variable, such as PATH, LD_PRELOAD or GIT_PAGER, could make an allowed command run other code. */
const HARMLESS_VARIABLE = /^(NODE_ENV|CI|TZ|LANG|LC_\w+|TERM|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE|RUST_LOG)=/;
/** Skipped with their values, so that `git -C dir push` does not get past a rule against `git push`. */
const GIT_OPTION_WITH_VALUE = /^(-[cC]|--(git-dir|work-tree|namespace|config-env|attr-source))$/;
/** Bounds the work on a command with very many options. Half are taken from each end. */
const MAX_SUBCOMMAND_STARTS = 32;

/** The current directory, as a word. */
export const CURRENT_DIR: Word = { text: ".", value: ".", kind: "literal" };

/** Whether the word's value is known without running anything. */
export function isKnown(word: Word): boolean {
  return word.kind === "literal" || word.kind === "glob";
}

/** The command without harmless variables and `timeout N`; undefined when it sets a variable that could matter. */
export function unwrap({ words, assignments }: Command): Word[] | undefined {
  if (!assignments.every((word) => word.kind === "literal" && HARMLESS_VARIABLE.test(word.value))) return undefined;
  if (words[0]?.value === "timeout" && /^[\d.]+[smhd]?$/.test(words[1]?.text ?? "")) return words.slice(2);
  return words;
}

/** `cmd:*` and `cmd *` match the bare command too, and need a word boundary. */
export function matchesLine(specifier: string, line: string): boolean {
  const pattern = specifier.replace(/\s+/g, " ").replace(/:\*$/, " *");
  return matchesWildcard(pattern, line) || (pattern.endsWith(" *") && matchesWildcard(pattern.slice(0, -2), line));
}

/** Whether `command` is certainly one that the specifier describes. */
export function certainlyMatches(specifier: string, command: Command): boolean {
  const forms = [[...command.assignments, ...command.words], unwrap(command) ?? []];
  return forms.some((words) =>
    words.length > 0 && words.every(isKnown) &&
    // A space inside one word must not pass for the gap between two.
    (matchesLine(specifier, words.map((word) => word.value.replace(/\s/g, "\0")).join(" ")) ||
      matchesLine(specifier, words.map((word) => word.text).join(" ")))
  );
}

/** Whether `command` could be one that the specifier describes, through a wrapper, a path, options or a variable. */
export function possiblyMatches(specifier: string, { words }: Command): boolean {
  const prefix = specifier.replace(/\s+/g, " ").replace(/:\*$/, " *").split("*")[0]!;
  // `xargs git` gets the rest of its words from its input.
  const takesArgsFromInput = words.some((word) => /^(xargs|parallel)$/.test(basename(word.value)));
  const fits = (program: string, args: Word[]): boolean => {
    const line = (some: Word[], form: "text" | "value" = "value"): string =>
      [program, ...some.map((word) => word[form])].join(" ");
    if (matchesLine(specifier, line(args)) || matchesLine(specifier, line(args, "text"))) return true;
    const unknown = args.findIndex((word) => !isKnown(word));
    if (unknown < 0 && !takesArgsFromInput) return false;
    const known = `${line(unknown < 0 ? args : args.slice(0, unknown))} `;
    return prefix !== "" && (prefix.startsWith(known) || (specifier.includes("*") && known.startsWith(prefix)));
  };
  return innerCommands(words).some(([name, ...args]) => {
    const program = basename(name.value);
    return subcommandStarts(program, args).some((at) =>
      fits(name.value, args.slice(at)) || fits(program, args.slice(at))
    );
  });
}

/** Where the arguments proper could start. Options may stand before a subcommand, as in `git -C dir push`. */
function subcommandStarts(program: string, args: readonly Word[]): number[] {
  const starts = [0];
  for (let i = 0; i < args.length && (args[i]!.value.startsWith("-") || mayTakeValue(args[i - 1])); i++) {
    if (program === "git" && !args[i]!.value.startsWith("-")) break;
    if (program === "git" && GIT_OPTION_WITH_VALUE.test(args[i]!.value)) i++;
    starts.push(i + 1);
  }
  const half = MAX_SUBCOMMAND_STARTS / 2;
  return starts.length > MAX_SUBCOMMAND_STARTS ? [...starts.slice(0, half), ...starts.slice(-half)] : starts;
}
