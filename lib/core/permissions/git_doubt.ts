/** A git command's reach is listed before its line runs. Here it is widened by what the rest of the line may do. */
import { basename } from "node:path";
import { gitCall, onlyReports } from "./git.ts";
import { EVERY_TRACKED_FILE, listUncommitted, listUntracked, UNKNOWN_REACH } from "./git_listings.ts";
import type { GitDoubt, SimpleCommand, Word } from "./shell.ts";
import { innerCommands } from "./wrappers.ts";

const BY_GRAVITY: readonly GitDoubt[] = ["unknown", "anyFile", "staged"];
/** A variable that could point git at another repository, or change what it prints. */
const GIT_VARIABLE = /^GIT_(?!PAGER=|AUTHOR_|COMMITTER_|EDITOR=|TERMINAL_PROMPT=)\w+=/;
const BRINGS_COMMITS = /^(fetch|pull|clone|remote|submodule|am|fast-import)$/;

/** Sets `gitDoubt` on each command of a line. They are in the order in which they run. */
export function markGitDoubts(commands: readonly SimpleCommand[]): void {
  const earlier = new Set<GitDoubt | undefined>();
  for (const command of commands) {
    const { words, assignments } = command;
    if ([...assignments, ...words].some(({ value }) => GIT_VARIABLE.test(value))) earlier.add("unknown");
    const inner = innerCommands(words);
    const getsArguments = inner.some(([name]) => /^(xargs|parallel|find)$/.test(basename(name.value)));
    const doubt = BY_GRAVITY.find((one) => earlier.has(one) || (one === "anyFile" && getsArguments));
    if (doubt) command.gitDoubt = doubt;
    for (const [name, ...args] of inner) earlier.add(findDoubtAfter(basename(name.value), args));
  }
}

function findDoubtAfter(program: string, args: readonly Word[]): GitDoubt | undefined {
  if (/^(cd|pushd|popd)$/.test(program)) {
    return program === "cd" && args.length === 1 && args[0]?.kind === "literal" ? undefined : "anyFile";
  }
  if (program !== "git") return undefined;
  const [subcommand, ...rest] = gitCall(args).words;
  const name = subcommand?.value ?? "";
  if (name === "grep" || name === "clean" || onlyReports(name, rest)) return undefined;
  return BRINGS_COMMITS.test(name) ? "unknown" : /^(add|restore)$/.test(name) ? "staged" : "anyFile";
}

/** The word with a reach that allows for the doubt, if it is one that git lists. */
export function widenGitReach(word: Word, doubt: GitDoubt): Word {
  const { reach } = word;
  if (reach?.by !== "git") return word;
  if (doubt === "unknown") return { ...word, reach: UNKNOWN_REACH };
  const more = doubt === "staged" ? listUncommitted() : EVERY_TRACKED_FILE.listings;
  // With no listing, the command prints only the objects that it names.
  if (!reach.listings.length && doubt === "staged") return word;
  return { ...word, reach: { ...reach, listings: [...reach.listings, ...more, listUntracked([])] } };
}
