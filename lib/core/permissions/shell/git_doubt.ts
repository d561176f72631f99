/**
 * The files that a git command reaches are listed before the line runs. This widens that list for what the rest of the
 * line may do.
 */
import { basename } from "node:path";
import { gitCall, onlyReports } from "./git.ts";
import { EVERY_TRACKED_FILE, listUncommitted, listUntracked, UNKNOWN_REACH } from "./git_listings.ts";
import type { GitDoubt, SimpleCommand, Word } from "./shell.ts";
import { innerCommands } from "./wrappers.ts";

/** A variable that could point git at another repository, or change what it prints. */
const GIT_VARIABLE = /^GIT_(?!PAGER=|AUTHOR_|COMMITTER_|EDITOR=|TERMINAL_PROMPT=)\w+=/;
const BRINGS_COMMITS = /^(fetch|pull|clone|remote|submodule|am|fast-import)$/;

/** Sets `gitDoubts` on each command of a line. They are in the order in which they run. */
export function markGitDoubts(commands: readonly SimpleCommand[]): void {
  const earlier = new Set<GitDoubt>();
  for (const command of commands) {
    const { words, assignments } = command;
    if ([...assignments, ...words].some(({ value }) => GIT_VARIABLE.test(value))) earlier.add("elsewhere");
    const inner = innerCommands(words);
    const getsArguments = inner.some(([name]) => /^(xargs|parallel|find)$/.test(basename(name.value)));
    command.gitDoubts = getsArguments ? [...earlier, "anyPath"] : [...earlier];
    for (const [name, ...args] of inner) {
      const doubt = findDoubtAfter(basename(name.value), args);
      if (doubt) earlier.add(doubt);
    }
  }
}

function findDoubtAfter(program: string, args: readonly Word[]): GitDoubt | undefined {
  if (/^(cd|pushd|popd)$/.test(program)) {
    return program === "cd" && args.length === 1 && args[0]?.kind === "literal" ? undefined : "anyPath";
  }
  if (program !== "git") return undefined;
  const [subcommand, ...rest] = gitCall(args).words;
  const name = subcommand?.value ?? "";
  if (name === "grep" || name === "clean" || onlyReports(name, rest)) return undefined;
  return BRINGS_COMMITS.test(name) ? "fetched" : /^(add|restore)$/.test(name) ? "staged" : "moved";
}

/** Widens a word's reach to allow for `doubts`, if git lists that reach. */
export function widenGitReach(word: Word, doubts: readonly GitDoubt[]): Word {
  const { reach } = word;
  if (reach?.by !== "git" || !doubts.length) return word;
  const withListings = (listings: string[][]): Word => ({ ...word, reach: { ...reach, listings } });
  if (doubts.includes("elsewhere")) return { ...word, reach: UNKNOWN_REACH };
  const onlyStaged = doubts.every((doubt) => doubt === "staged");
  if (reach.atMost && !doubts.includes("anyPath")) return withListings(reach.atMost);
  if (doubts.includes("fetched")) return { ...word, reach: UNKNOWN_REACH };
  // With no listing, the command prints only the objects that it names.
  if (onlyStaged && !reach.listings.length) return word;
  const more = onlyStaged ? listUncommitted() : EVERY_TRACKED_FILE.listings;
  return withListings([...reach.listings, ...more, listUntracked([])]);
}
