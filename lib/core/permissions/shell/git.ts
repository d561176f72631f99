/** What a git command reads and writes. */
import { listOperands, pathsIn, withValue } from "./arguments.ts";
import { type FileAccess, reaching, readAccess, realFiles } from "../file_access.ts";
import { EVERY_TRACKED_FILE, listFiles, reachByGit, UNKNOWN_REACH } from "./git_listings.ts";
import { ENTERS_SUBMODULES, findPrinted } from "./git_prints.ts";
import { findRewritten } from "./git_rewrites.ts";
import { valuesAfter } from "./options.ts";
import { type Reach, WHOLE_FOLDER } from "../reach.ts";
import { gitGrepSearch, unknownSearch } from "./searches.ts";
import { CURRENT_DIR, GIT_OPTION_WITH_VALUE, hasMatch, isSettled, type Word } from "./shell.ts";

const READ_ONLY = new Set(
  `status diff log show blame rev-parse ls-files ls-tree merge-base shortlog rev-list describe cat-file for-each-ref
  show-ref name-rev diff-tree count-objects cherry check-ignore version`.split(/\s+/),
);
/** Refuses whatever runs a diff driver, a text converter, a filter, gpg or a manual viewer, or takes names from input. */
const UNSAFE = /^--(ext|textc|filters|show-sig|help|batch)|%G|%\(signature/;
const OUTPUT = /^--ou(t(p(ut?)?)?)?$/;
/** Options whose value is text and not a file. */
const ATTACHED_TEXT = /^(-[SG]|--(grep|author|format|pretty|date|message)=)/;
const TEXT_FOLLOWS: Record<string, RegExp> = {
  commit: /^(-[aqsnv]*m|--message)$/,
  stash: /^(-m|--message)$/,
  checkout: /^-[bB]$/,
  log: /^(-[SG]|--grep)$/,
};
/** `git branch NAME` and `git tag NAME` create one, unless one of these options makes it a listing. */
const LIST_FILTER = /^(-l|--(list|(no-)?(contains|merged)|points-at))$/;
const BRANCH_STYLE = /^(-[arv]+|--(all|remotes|verbose|show-current|no-color|(sort|format)=.*))$/;
const TAG_STYLE = /^(-n\d*|--(sort|format)=.*)$/;
/** For commands that can also change things: the arguments with which they only report. */
const REPORTS = new Map([
  ["remote", /^(-v|--verbose|get-url \w[\w.-]*)?$/],
  ["stash", /^(list|show)( |$)/],
  ["worktree", /^list( --porcelain)?$/],
  ["submodule", /^status$/],
  ["reflog", /^(show( |$)|-(n |n?\d)|$)/],
  ["symbolic-ref", /^(--short )?[\w/]*HEAD$/],
  // Other keys, and the whole list, may hold credentials.
  ["config", /^(--(get|local|global) )*(user\.(name|email)|(core|init|pull|push|branch)\.[\w./-]+)$/],
]);
/** Commands that change the files that they name. */
const CHANGES_FILES = /^(rm|mv|checkout|restore|clean|stash)$/;
/** Settings for `-c` that leave a command's reach as it is. */
const KEEPS_REACH = /^(color\.|pager\.|user\.|advice\.|core\.(pager|quotepath)=)/i;
/** A pathspec that leaves files out. */
const EXCLUSION = /^:([!^]|\(exclude\))/;

/** A git command without the options before its subcommand. */
export interface GitCall {
  words: Word[];
  /** The values of `-C`. */
  enters: string[];
  /** None of those options changes what git runs, or which repository it reads. */
  isPlain: boolean;
  /** None of them changes which files it reaches. */
  keepsReach: boolean;
}

export function gitCall(args: readonly Word[]): GitCall {
  const enters: string[] = [];
  let [at, isPlain, keepsReach] = [0, true, true];
  for (let value; (value = args[at]?.value)?.startsWith("-"); at++) {
    const given = GIT_OPTION_WITH_VALUE.test(value) ? args[++at] : undefined;
    if (value === "-C" && given?.kind === "literal") enters.push(given.value);
    else if (!/^(-P|--no-pager|--no-optional-locks)$/.test(value)) {
      isPlain = false;
      keepsReach &&= value === "-c" && KEEPS_REACH.test(given?.value ?? "");
    }
  }
  return { words: args.slice(at), enters, isPlain, keepsReach };
}

/** `findMoved` gives the files that `mv` would change with these operands. */
export function gitAccess(args: readonly Word[], findMoved: (operands: Word[]) => Word[]): FileAccess {
  const { words: [subcommand, ...rest], enters, isPlain, keepsReach } = gitCall(args);
  const name = subcommand?.value ?? "";
  const named = name === "grep" ? grepAccess(rest, keepsReach) : subcommandAccess(name, rest);
  const reached = (reach?: Reach): Word[] => reach ? reaching([CURRENT_DIR], keepsReach ? reach : UNKNOWN_REACH) : [];
  // An alias or a variable could stand for any command.
  const isHidden = hasMatch(args, /^alias\./i) || (!!subcommand && subcommand.kind !== "literal");
  const access = {
    ...named,
    reads: [...named.reads, ...reached(isHidden ? UNKNOWN_REACH : findPrinted(name, rest))],
    writes: name === "mv" ? findMoved(listOperands(rest)) : [...named.writes, ...reached(findRewritten(name, rest))],
  };
  return isPlain ? { ...access, enters } : { ...access, enters, kind: "other", lists: undefined };
}

function grepAccess(args: Word[], keepsReach: boolean): FileAccess {
  const search = keepsReach ? gitGrepSearch(args) : undefined;
  if (search) return search;
  const stored = keepsReach && !hasMatch(args, ENTERS_SUBMODULES) ? EVERY_TRACKED_FILE : UNKNOWN_REACH;
  const reads = [...unknownSearch(withRevisionPaths(args), false, false), ...reaching([CURRENT_DIR], stored)];
  return { kind: "other", reads, writes: [] };
}

/** `REV:path` names a file too. */
function withRevisionPaths(args: readonly Word[]): Word[] {
  return args.flatMap((arg) => arg.value.includes(":") ? [arg, withValue(arg, arg.value.replace(/^.*:/, ""))] : arg);
}

function subcommandAccess(name: string, args: Word[]): FileAccess {
  const reports = onlyReports(name, args);
  const isSafe = reports && !hasMatch(args, UNSAFE) && args.every(isSettled);
  if (name === "check-ignore") return readAccess([], isSafe);
  const operands = new Set(listOperands(args));
  const textFollows = Object.hasOwn(TEXT_FOLLOWS, name) ? TEXT_FOLLOWS[name] : undefined;
  const dashes = args.findIndex(({ value }) => value === "--");
  const isText = (arg: Word, i: number): boolean =>
    operands.has(arg)
      ? arg.kind === "literal" && (dashes < 0 || i < dashes) && !!textFollows?.test(args[i - 1]?.value ?? "")
      : ATTACHED_TEXT.test(arg.value);
  const files = args.filter((arg, i) => !isText(arg, i) && !EXCLUSION.test(arg.value));
  const outputs = valuesAfter(args, /^(archive|format-patch)$/.test(name) ? /^(-o|--output.*)$/ : OUTPUT);
  const access: FileAccess = readAccess(
    withRevisionPaths(files),
    isSafe && outputs.every(({ kind }) => kind === "literal"),
  );
  // These also open files that git ignores. A diff implies --no-index if one of two paths is outside the repository.
  const mayLeave = name === "diff" && operands.size === 2 && hasMatch([...operands], /^[/~]|(^|\/)\.\.(\/|$)/);
  if (mayLeave || hasMatch(args, name === "add" ? /^(-\w*f|--f)/ : /^--no-index$/)) {
    access.reads = reaching(operands.size ? access.reads : [CURRENT_DIR], WHOLE_FOLDER);
  }
  if (!reports && CHANGES_FILES.test(name)) access.writes = pathsIn(listOperands(files));
  return { ...access, outputs: realFiles(outputs), lists: name === "ls-files" ? trackedFiles(args) : undefined };
}

function trackedFiles(args: readonly Word[]): Word[] | undefined {
  if (!args.every(({ kind, value }) => kind === "literal" && /^([^-]|-z$|--$)/.test(value))) return undefined;
  const pathspecs = listOperands(args).map(({ value }) => value);
  return reaching([CURRENT_DIR], reachByGit(listFiles(["--", ...pathspecs])));
}

export function onlyReports(name: string, args: readonly Word[]): boolean {
  if (name === "branch" || name === "tag") {
    const [style, filters] = [name === "tag" ? TAG_STYLE : BRANCH_STYLE, hasMatch(args, LIST_FILTER)];
    return args.every(({ value }) =>
      style.test(value) || LIST_FILTER.test(value) || (filters && !value.startsWith("-"))
    );
  }
  return READ_ONLY.has(name) || !!REPORTS.get(name)?.test(args.map(({ value }) => value).join(" "));
}
