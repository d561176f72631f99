/** The shell: a command line as the rules see it, and whether a `Bash(…)` specifier matches one of its commands. */
import { basename } from "node:path";
import { removeSharedOptions } from "./option_sets.ts";
import type { Reach } from "../reach.ts";
import { matchesWildcard, respellPrefixPattern } from "../rule.ts";
import { innerCommands, mayTakeValue } from "./wrappers.ts";

export interface Word {
  /** As typed. */
  text: string;
  /** With quotes removed. */
  value: string;
  /**
   * `variable` holds a plain `$NAME` or a quoted substitution; `inert` is a number or a commit's id; `dynamic` holds
   * anything else that only running it would tell.
   */
  kind: "literal" | "glob" | "variable" | "inert" | "dynamic";
  /** The word's "reach": the files below the folder it names that the command would also touch. */
  reach?: Reach;
  /** The shell splits each name that it expands to at blanks. */
  splits?: boolean;
}

/** What the rest of a line may do to the reach of a git command in it. */
export type GitDoubt =
  /** Changes are staged first. */
  | "staged"
  /** Commits are made or checked out first. */
  | "moved"
  /** Commits are fetched first. */
  | "fetched"
  /** Its folder or its arguments are known only once the line runs. */
  | "anyPath"
  /** It may read another repository. */
  | "elsewhere";

/** One program with its arguments and variables, as against a pipeline, a list or a loop. */
export interface SimpleCommand {
  words: Word[];
  assignments: Word[];
  /** For each directory in which it might run, the `cd` arguments that lead there. */
  cdPaths: string[][];
  /** It is `bash -c SCRIPT` and no more; the script's commands are listed on their own. */
  isShellWrapper?: boolean;
  /** Its input is a pipe. */
  isPiped?: boolean;
  /** The names that arrive on that pipe, if they are known. */
  input?: Word[];
  /** Its words with the variables that can be guessed filled in. Rules that forbid look at these too. */
  likelyWords?: Word[];
  likelyInput?: Word[];
  /** Its words or its input hold a variable of the environment, which may be a secret. */
  expandsEnvironment?: boolean;
  gitDoubts?: GitDoubt[];
}

/** What a shell line would run. */
export interface Shell {
  source: string;
  commands: SimpleCommand[];
  redirects: { word: Word; writes: boolean; cdPaths: string[][] }[];
  /** It has background jobs, functions or the like, so no allow rule can approve it. */
  opaque: boolean;
  /** It may run commands that are not in `commands`, so every `Bash(…)` deny or ask rule counts as matching. */
  hidesCommands: boolean;
  rules: typeof import("./rules.ts");
}

/** Any other variable, such as PATH, LD_PRELOAD or GIT_PAGER, could make an allowed command run other code. */
const HARMLESS_VARIABLES = [
  /^(NODE_ENV|CI|TZ|LANG|LC_\w+|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|DEBUG|VERBOSE|LOG_LEVEL|PORT)=/,
  /^(RUST_BACKTRACE|RUST_LOG|CGO_ENABLED|GOOS|GOARCH|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED))=/,
  /^((GIT_)?PAGER=cat|NODE_OPTIONS=--max-old-space-size=\d+)$/,
];
/** Names that a line may use freely. Others, such as PATH, IFS or https_proxy, may mean something to a program. */
export const OWN_VARIABLE = /^(?!.*_proxy$|npm_)([a-z][a-z\d_]*|[A-Z]|FILE|DIR)$/;
/** Folders below the current one. That is harmless only for a test runner, which runs the code there anyway. */
const LOCAL_PYTHON_PATH = /^PYTHONPATH=(?!\/|.*(\.\.|:\/))[\w./:-]+$/;
const PYTHON_TESTS = /^(pytest|python3? -m (pytest|unittest))( |$)/;
/** Git's own options that take a value. Both are skipped, so that a rule against `git push` stops `git -C dir push`. */
export const GIT_OPTION_WITH_VALUE = /^(-[cC]|--(git-dir|work-tree|namespace|config-env|attr-source))$/;
/** Bounds the work on a command with very many options. Half are taken from each end. */
const MAX_SUBCOMMAND_STARTS = 32;

/** The current directory, as a word. */
export const CURRENT_DIR: Word = { text: ".", value: ".", kind: "literal" };

/** Whether the word's value is known without running anything. */
export function isKnown(word: Word): boolean {
  return word.kind === "literal" || word.kind === "glob";
}

/** Whether the word is known, or could make no difference to a decision. */
export function isSettled(word: Word): boolean {
  return isKnown(word) || word.kind === "inert";
}

export function hasMatch(args: readonly Word[], pattern?: RegExp): boolean {
  return !!pattern && args.some((arg) => pattern.test(arg.value));
}

export function isHarmlessAssignment(word: Word): boolean {
  return isKnown(word) && HARMLESS_VARIABLES.some((pattern) => pattern.test(word.value));
}

/** The command without harmless variables, `env` and `timeout N`; undefined when it sets a variable that could matter. */
export function unwrap({ words, assignments }: Pick<SimpleCommand, "words" | "assignments">): Word[] | undefined {
  const afterEnv = words[0]?.value === "env" ? words.findIndex((word, i) => i > 0 && !/^\w+=/.test(word.value)) : 0;
  const rest = words.slice(Math.max(afterEnv, 0));
  const inner = rest[0]?.value === "timeout" && /^[\d.]+[smhd]?$/.test(rest[1]?.text ?? "") ? rest.slice(2) : rest;
  const runsTests = PYTHON_TESTS.test(inner.slice(0, 3).map((word) => word.value).join(" "));
  const isHarmless = (word: Word): boolean =>
    isHarmlessAssignment(word) || (runsTests && word.kind === "literal" && LOCAL_PYTHON_PATH.test(word.value));
  return [...assignments, ...words.slice(1, Math.max(afterEnv, 0))].every(isHarmless) ? inner : undefined;
}

/** A `Bash` specifier with single spaces, and with `cmd:*` written as `cmd *`. */
function normalizeSpecifier(specifier: string): string {
  return respellPrefixPattern(specifier.replace(/\s+/g, " "));
}

/** `cmd:*` and `cmd *` match the bare command too, and need a word boundary. */
export function matchesLine(specifier: string, line: string): boolean {
  const pattern = normalizeSpecifier(specifier);
  return matchesWildcard(pattern, line) || (pattern.endsWith(" *") && matchesWildcard(pattern.slice(0, -2), line));
}

/** Whether `command` is certainly one that the specifier describes. */
export function certainlyMatches(specifier: string, command: SimpleCommand): boolean {
  const forms = [[...command.assignments, ...command.words], unwrap(command) ?? []];
  return forms.some((words) =>
    words.length > 0 && words.every(isSettled) &&
    // A space inside one word must not pass for the gap between two.
    (matchesLine(specifier, words.map((word) => word.value.replace(/\s/g, "\0")).join(" ")) ||
      matchesLine(specifier, words.map((word) => word.text).join(" ")))
  );
}

/** Whether `command` could be one that the specifier describes, through a wrapper, a path, options or a variable. */
export function possiblyMatches(specifier: string, { words, likelyWords }: SimpleCommand): boolean {
  const [prefix = ""] = normalizeSpecifier(specifier).split("*");
  // `xargs git` gets the rest of its words from its input.
  const takesArgsFromInput = words.some((word) => /^(xargs|parallel)$/.test(basename(word.value)));
  const fits = (program: string, args: Word[]): boolean => {
    const line = (some: Word[], form: "text" | "value" = "value"): string =>
      [program, ...some.map((word) => word[form])].join(" ");
    if (matchesLine(specifier, line(args)) || matchesLine(specifier, line(args, "text"))) return true;
    if (matchesOptionSet(specifier, program, args)) return true;
    const unknown = args.findIndex((word) => !isKnown(word));
    if (unknown < 0 && !takesArgsFromInput) return false;
    const known = `${line(unknown < 0 ? args : args.slice(0, unknown))} `;
    return prefix !== "" && (prefix.startsWith(known) || (specifier.includes("*") && known.startsWith(prefix)));
  };
  return [...innerCommands(words), ...innerCommands(likelyWords ?? [])].some(([name, ...args]) => {
    const program = basename(name.value);
    return subcommandStarts(program, args).some((at) =>
      fits(name.value, args.slice(at)) || fits(program, args.slice(at))
    );
  });
}

/** Whether the command has the specifier's options, in any order and spelling, and matches it otherwise. */
function matchesOptionSet(specifier: string, program: string, args: readonly Word[]): boolean {
  // The star in `rm -rf*` stands for more letters and for more words.
  const pattern = normalizeSpecifier(specifier).replace(/( -\w+)\*$/, "$1 *").replace(/ --[\w-]+\*$/, "$& *");
  const rest = removeSharedOptions(pattern.split(" "), [program, ...args.map(({ value }) => value)]);
  return !!rest && matchesLine(rest.pattern, rest.line);
}

/** Where the arguments proper could start. Options may stand before a subcommand, as in `git -C dir push`. */
function subcommandStarts(program: string, args: readonly Word[]): number[] {
  const starts = [0];
  for (let i = 0, arg; (arg = args[i]) && (arg.value.startsWith("-") || mayTakeValue(args[i - 1])); i++) {
    if (program === "git" && !arg.value.startsWith("-")) break;
    if (program === "git" && GIT_OPTION_WITH_VALUE.test(arg.value)) i++;
    starts.push(i + 1);
  }
  const half = MAX_SUBCOMMAND_STARTS / 2;
  return starts.length > MAX_SUBCOMMAND_STARTS ? [...starts.slice(0, half), ...starts.slice(-half)] : starts;
}
