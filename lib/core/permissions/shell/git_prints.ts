/** The files whose content a git command would print, or pack. */
import { listOperands } from "./arguments.ts";
import {
  EVERY_STASH,
  EVERY_TRACKED_FILE,
  listDiff,
  listFiles,
  listLog,
  listStash,
  listUncommitted,
  reachByGit,
  UNKNOWN_REACH,
} from "./git_listings.ts";
import type { GitReach, Reach } from "../reach.ts";
import { hasMatch, isSettled, type Word } from "./shell.ts";

function longOptions(names: string): Set<string> {
  return new Set(names.split(/\s+/).map((name) => `--${name}`));
}

/** Options that choose commits or files. A listing gets these, and no other. */
const SELECTS = longOptions(`all author-date-order ancestry-path all-match branches cached cc cherry cherry-pick
  date-order extended-regexp find-copies find-copies-harder find-renames first-parent fixed-strings follow full-diff
  full-history invert-grep left-only merge-base merges no-merges no-renames no-walk pickaxe-all pickaxe-regex reflog
  regexp-ignore-case remotes reverse right-only root staged tags topo-order walk-reflogs`);
const SELECTS_SHORT = /^-(\d+|[nSG].+|[BCM][\d%]*|[cgimrEFR])$/s;
/** The same, with a value that may be the next word. */
const SELECTS_BY_VALUE = /^(-[nSG]|--(grep|author|committer|since|until|after|before|max-count|skip|diff-filter))$/;
/** Options that only change how the output looks. */
const STYLES = longOptions(`abbrev abbrev-commit binary check color color-moved color-words date decorate
  diff-algorithm dst-prefix exit-code format full-index function-context histogram ignore-all-space ignore-blank-lines
  ignore-cr-at-eol ignore-space-at-eol ignore-space-change left-right minimal no-abbrev no-color no-commit-id
  no-decorate no-ext-diff no-notes no-prefix no-textconv oneline output parents patch patch-with-raw patch-with-stat
  patience pretty relative relative-date src-prefix stdout text unified word-diff`);
const STYLES_BY_VALUE = /^(-o|--(output|date|diff-algorithm|(src|dst)-prefix))$/;
const STYLES_SHORT = /^-([abpuwzW]+|U\d*)$/;
/** Options that replace the patch with names and counts. */
const SUMMARY = /^(-s|--((short|num|dir)?stat|name-only|name-status|raw|(compact-)?summary|no-patch|quiet)(=.*)?)$/s;
const PATCH =
  /^(-[abcmrstuwzRW]*[puUL]|-c$|--(patch|unified|binary|cc|dd|diff-merges|remerge|check|word-diff|color-w))/;
/** `REV:path` or `:path`, but not `HEAD^{/fix: x}`, `:/text` or a pathspec such as `:!path`. */
const REVISION_PATH = /^(([^:{]|\{[^{}]*\})+:|:[^!^(/])/;
/** With these, the content comes from other repositories too. */
export const ENTERS_SUBMODULES = /^--(submodule=diff|recurse-s|remote\b(?!s))/;

/** Commands that print or pack content, and whose arguments are not worked out. */
const PRINTS_ANY_FILE =
  /^(range-diff|difftool|fast-export|bundle|merge-tree|pack-objects|unpack-file|checkout-index|request-pull|rerere)$/;

/** The arguments of a command that takes those of `git diff` or `git log`. */
interface Selection {
  options: string[];
  /** The operands before `--`: revisions, then perhaps paths. */
  operands: string[];
  /** `--` and the paths after it. */
  paths: string[];
  /** The files of `log -L`. */
  traced: string[];
  isUnderstood: boolean;
  hasSummary: boolean;
  hasPatch: boolean;
}

/** A word as a pathspec that matches at least what the shell would expand it to, folders included. */
export function toPathspec({ kind, value }: Word): string {
  return kind === "glob" && !value.startsWith(":") ? `${value}*` : value;
}

function parseSelection(args: readonly Word[]): Selection {
  const dashes = args.findIndex(({ value }) => value === "--");
  const words = dashes < 0 ? args : args.slice(0, dashes);
  const selection: Selection = {
    ...{ options: [], operands: [], traced: [], hasSummary: false },
    paths: args.slice(words.length).map(toPathspec),
    isUnderstood: args.every(isSettled),
    hasPatch: hasMatch(words, PATCH) || !words.every(isSettled),
  };
  const rest = words.toReversed();
  for (let word; (word = rest.pop());) {
    const { value } = word;
    const [name = ""] = value.split("=");
    if (!value.startsWith("-")) selection.operands.push(toPathspec(word));
    else if (SELECTS_BY_VALUE.test(value)) selection.options.push(value, rest.pop()?.value ?? "");
    else if (SELECTS.has(name) || SELECTS_BY_VALUE.test(name) || SELECTS_SHORT.test(value)) {
      selection.options.push(value);
    } else if (value === "--graph") selection.options.push("--topo-order");
    else if (value === "--not") selection.operands.push(value);
    else if (STYLES_BY_VALUE.test(value)) rest.pop();
    else if (value.startsWith("-L")) {
      const range = (value === "-L" ? rest.pop()?.value : value) ?? "";
      selection.traced.push(range.slice(range.lastIndexOf(":") + 1));
    } else if (SUMMARY.test(value)) selection.hasSummary = true;
    else if (!STYLES.has(name) && !STYLES_SHORT.test(value)) selection.isUnderstood = false;
  }
  return selection;
}

/** Undefined for a command that prints no content, or only that of the files that it names. */
export function findPrinted(name: string, args: readonly Word[]): Reach | undefined {
  const reach = findPrintedHere(name, args);
  return reach && hasMatch(args, ENTERS_SUBMODULES) ? UNKNOWN_REACH : reach;
}

function findPrintedHere(name: string, args: readonly Word[]): GitReach | undefined {
  switch (name) {
    case "diff":
      if (hasMatch(args, /^--no-index$/)) return undefined;
      return findInPatch(args, true, (selection) => findInDiff(selection, [name]));
    case "diff-files":
    case "diff-index":
    case "diff-tree":
      return findInPatch(args, false, (selection) => findInDiff(selection, [name, "-r", "--no-commit-id"]));
    case "log":
    case "whatchanged":
      return findInPatch(args, false, findInLog);
    case "reflog":
      return findInPatch(args.slice(args[0]?.value === "show" ? 1 : 0), false, (all) => findInLog(all, ["-g"]));
    case "show":
      return findInShow(parseSelection(args));
    case "format-patch":
      return findInMails(parseSelection(args));
    case "stash":
      return findInStash(args);
    case "cat-file":
      if (!args.every(isSettled) || hasMatch(args, /^--b/)) return EVERY_TRACKED_FILE;
      return hasMatch(args, /^-[est]$/) ? undefined : { ...reachByGit(), objects: listOperands(args).map(toPathspec) };
    case "archive":
      return findInArchive(args);
    case "status":
    case "commit":
      return hasMatch(args, /^(-[abqsn]*[vp]|--(v|patch|interactive))/) ? reachByGit(...listUncommitted()) : undefined;
    case "add":
    case "reset":
      return hasMatch(args, /^(-[Auv]*[eip]|--(patch|interactive|edit))/) ? EVERY_TRACKED_FILE : undefined;
    default:
      return PRINTS_ANY_FILE.test(name) || hasMatch(args, /^--show-current-patch/) ? EVERY_TRACKED_FILE : undefined;
  }
}

function findInPatch(
  args: readonly Word[],
  isPatchDefault: boolean,
  find: (selection: Selection) => GitReach,
): GitReach | undefined {
  const selection = parseSelection(args);
  const { hasPatch, hasSummary, isUnderstood } = selection;
  // An unknown option may take the one that asks for a summary as its value.
  if (!hasPatch && (!isPatchDefault || (hasSummary && isUnderstood))) return undefined;
  return isUnderstood ? find(selection) : EVERY_TRACKED_FILE;
}

function findInDiff({ options, operands, paths }: Selection, command: string[]): GitReach {
  // The diff of two folders or files given as `REV:path` has no paths from the repository's top.
  if (operands.some((operand) => REVISION_PATH.test(operand))) return EVERY_TRACKED_FILE;
  const objects = operands.flatMap((operand) => operand.startsWith(":") ? [] : operand.split(/\.{2,3}/));
  return { ...reachByGit(listDiff([...options, ...operands, ...paths], command)), objects };
}

function findInLog({ options, operands, paths, traced }: Selection, implied: string[] = []): GitReach {
  if (!traced.length) return reachByGit(listLog([...implied, ...options, ...operands, ...paths]));
  return reachByGit(...traced.map((file) => listLog(["--follow", ...operands, "--", file])));
}

function findInShow(selection: Selection): GitReach {
  const { options, operands: objects, hasPatch, hasSummary, isUnderstood } = selection;
  if (!isUnderstood) return EVERY_TRACKED_FILE;
  const operands = objects.filter((operand) => !REVISION_PATH.test(operand));
  if ((hasSummary && !hasPatch) || (objects.length && !operands.length)) return { ...reachByGit(), objects };
  // As `git show` does, unless told otherwise, it prints where a merge differs from all its parents.
  const merges = options.includes("--first-parent") || options.includes("-m") ? [] : ["--cc"];
  return { ...findInLog({ ...selection, operands }, ["--no-walk", ...merges]), objects };
}

/** `git format-patch REV` takes the commits after REV, and `git format-patch -1 REV` takes REV. */
function findInMails(selection: Selection): GitReach {
  const { options, operands, isUnderstood } = selection;
  if (!isUnderstood || options.some((option) => !/^-\d+$/.test(option))) return EVERY_TRACKED_FILE;
  const isSince = !options.length && operands.length === 1 && !/\.\.|\^!/.test(operands.join());
  return findInLog({ ...selection, operands: isSince ? [`${operands[0]}..`] : operands }, ["--no-merges", "--root"]);
}

function findInStash([action, ...args]: readonly Word[]): GitReach | undefined {
  if (action?.value === "list") {
    return findInPatch(args, false, (selection) => findInLog(selection, EVERY_STASH));
  }
  if (action?.value !== "show") return undefined;
  const rest = args.filter(({ value }) => !/^(-u|--(include|only)-untracked)$/.test(value));
  // Any other option replaces the default summary with a patch.
  return findInPatch(rest, hasMatch(rest, /^-/), ({ operands }) => reachByGit(listStash(operands)));
}

function findInArchive(args: readonly Word[]): GitReach {
  const takesValue = /^(-o|--(output|format|prefix))$/;
  const rest = args.filter((arg, i) => !takesValue.test(arg.value) && !takesValue.test(args[i - 1]?.value ?? ""));
  const [tree, ...paths] = listOperands(rest).map(toPathspec);
  const isUnderstood = args.every(isSettled) && !hasMatch(rest, /^-(?!-(output|format|prefix)=|-$|[v\d]$)/);
  if (!tree || tree.includes(":") || !isUnderstood) return EVERY_TRACKED_FILE;
  return { ...reachByGit(listFiles([`--with-tree=${tree}`, "--", ...paths])), objects: [tree] };
}
