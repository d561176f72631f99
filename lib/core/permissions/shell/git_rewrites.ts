/** The files of the work tree that a git command would rewrite or remove. */
import {
  EVERY_STASH,
  EVERY_TRACKED_FILE,
  listDiff,
  listFiles,
  listLog,
  listStash,
  listUncommitted,
  listUntracked,
  reachByGit,
  UNKNOWN_REACH,
} from "./git_listings.ts";
import { ENTERS_SUBMODULES, toPathspec } from "./git_prints.ts";
import { hasOption, listOptionValues, type OptionTable, type ParsedArguments, parseOptions } from "./options.ts";
import type { GitReach, Reach } from "../reach.ts";
import { hasMatch, type Word } from "./shell.ts";

interface Rewriter extends OptionTable {
  find(parsed: ParsedArguments, operands: string[]): GitReach | undefined;
}

const DISCARDS = /^(f|force|discard-changes)$/;

/** A change of branch that discards nothing is not among these, nor is a merge: they only apply commits. */
const REWRITERS = new Map<string, Rewriter>([
  ["checkout", {
    flags: "f l m p q t detach force guess merge no-guess no-track ours patch progress quiet theirs track",
    valued: "b B orphan conflict",
    find: findInCheckout,
  }],
  ["switch", {
    flags: "d f m q t detach discard-changes force guess merge no-guess no-track progress quiet track",
    valued: "c C create force-create orphan conflict",
    find: (parsed) => hasOption(parsed, DISCARDS) ? reachByGit(...listUncommitted()) : undefined,
  }],
  ["restore", {
    flags: "m p q S W ignore-unmerged merge no-overlay ours overlay patch progress quiet staged theirs worktree",
    valued: "s source conflict",
    find: findInRestore,
  }],
  ["reset", {
    flags: "N p q hard keep merge mixed patch quiet soft",
    valued: "",
    find: (parsed, [commit = "HEAD"]) =>
      hasOption(parsed, /^(hard|keep|merge)$/) ? reachByGit(listDiff(["--no-renames", commit, "--"])) : undefined,
  }],
  ["rm", {
    flags: "f n q r cached dry-run force ignore-unmatch quiet",
    valued: "",
    find: (parsed, paths) =>
      hasOption(parsed, /^(n|dry-run|cached)$/) ? undefined : reachByGit(listFiles(["--", ...paths])),
  }],
  ["clean", { flags: "d f i n q x X dry-run force interactive quiet", valued: "e exclude", find: findInClean }],
  ["stash", {
    flags: "a k p q S u all include-untracked index keep-index no-keep-index patch quiet staged",
    valued: "m message",
    find: findInStash,
  }],
]);

/** Undefined for a command that rewrites no file, or only those that it names. */
export function findRewritten(name: string, args: readonly Word[]): Reach | undefined {
  const rewriter = REWRITERS.get(name);
  if (!rewriter) return undefined;
  if (hasMatch(args, ENTERS_SUBMODULES)) return UNKNOWN_REACH;
  if (name === "stash" && /^(list|show)$/.test(args[0]?.value ?? "")) return undefined;
  const parsed = parseOptions(args.map((arg) => arg.kind === "inert" ? { ...arg, kind: "literal" } : arg), rewriter);
  if (parsed) return rewriter.find(parsed, parsed.operands.map(toPathspec));
  const untracked = name === "clean" || name === "stash" ? [listUntracked([], true)] : [];
  return reachByGit(...EVERY_TRACKED_FILE.listings, ...untracked);
}

function findInCheckout(parsed: ParsedArguments, operands: string[]): GitReach | undefined {
  const { beforeDashes } = parsed;
  const discarded = hasOption(parsed, DISCARDS) && beforeDashes === operands.length ? listUncommitted() : [];
  if (hasOption(parsed, /^([bB]|orphan|detach)$/)) return discarded.length ? reachByGit(...discarded) : undefined;
  // A checkout leaves alone the files that its source lacks.
  const list = (args: string[]): string[] => listDiff(["--no-renames", "--diff-filter=a", ...args]);
  // A lone operand may be a branch, which as a path matches nothing.
  const isLone = operands.length < 2 && !hasOption(parsed, /^(p|patch)$/);
  if ((isLone || !beforeDashes) && !discarded.length) return findRestoredFromIndex(operands);
  if (beforeDashes < operands.length) {
    return reachByGit(list([...operands.slice(0, beforeDashes), "--", ...operands.slice(beforeDashes)]));
  }
  return reachByGit(list(isLone ? ["--", ...operands] : operands), ...discarded);
}

function findInRestore(parsed: ParsedArguments, paths: string[]): GitReach | undefined {
  const isStaged = hasOption(parsed, /^(S|staged)$/);
  if (isStaged && !hasOption(parsed, /^(W|worktree|p|patch)$/)) return undefined;
  const source = listOptionValues(parsed, /^(s|source)$/).at(-1)?.value ?? (isStaged ? "HEAD" : undefined);
  return source ? reachByGit(listDiff(["--no-renames", source, "--", ...paths])) : findRestoredFromIndex(paths);
}

function findRestoredFromIndex(paths: string[]): GitReach {
  const atMost = [listFiles(["--", ...paths]), listUntracked(paths)];
  return { ...reachByGit(listDiff(["--", ...paths])), atMost };
}

function findInClean(parsed: ParsedArguments, operands: string[]): GitReach | undefined {
  if (hasOption(parsed, /^(n|dry-run)$/)) return undefined;
  const excludes = listOptionValues(parsed, /^(e|exclude)$/).map(({ value }) => `--exclude=${value}`);
  const ignored = hasOption(parsed, /^X$/) ? ["--ignored"] : [];
  const standard = hasOption(parsed, /^x$/) ? [] : ["--exclude-standard"];
  return reachByGit(listFiles(["--others", ...ignored, ...standard, ...excludes, "--", ...operands]));
}

function findInStash(parsed: ParsedArguments, operands: string[]): GitReach | undefined {
  const [action = "push", ...rest] = parsed.beforeDashes ? operands : ["push", ...operands];
  if (/^(drop|clear|store)$/.test(action)) return undefined;
  if (/^(pop|apply|branch)$/.test(action)) {
    const entry = listStash(rest.slice(action === "branch" ? 1 : 0));
    return { ...reachByGit(entry), atMost: [entry, listLog(EVERY_STASH), ...listUncommitted()] };
  }
  const paths = action === "push" ? rest : [];
  const withIgnored = hasOption(parsed, /^(a|all)$/);
  const untracked = withIgnored || hasOption(parsed, /^(u|include-untracked)$/);
  return reachByGit(...listUncommitted(paths), ...untracked ? [listUntracked(paths, withIgnored)] : []);
}
