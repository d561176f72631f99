/** Git commands that list files by name, from which a git command's reach is made. */
import type { GitReach, Reach } from "../reach.ts";

/** Makes `diff` or `log` print names, and run no program that the repository names. */
const NAMES_ONLY = ["-z", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-color", "--ignore-submodules=dirty"];

export const UNKNOWN_REACH: Reach = { by: "unknown" };

export function reachByGit(...listings: string[][]): GitReach {
  return { by: "git", listings };
}

export function listFiles(args: readonly string[]): string[] {
  return ["ls-files", "-z", "--full-name", ...args];
}

/** `--numstat` compares content. Other formats also list a file of which only the timestamp has changed. */
export function listDiff(args: readonly string[], command: readonly string[] = ["diff"]): string[] {
  return [...command, "--numstat", ...NAMES_ONLY, ...args];
}

export function listLog(args: readonly string[]): string[] {
  return ["log", "--raw", "--format=", "--no-show-signature", ...NAMES_ONLY, ...args];
}

/** The arguments with which `log` walks the stash's entries. */
export const EVERY_STASH = ["-g", "--first-parent", "--ignore-missing", "refs/stash"];

export function listStash(entry: readonly string[]): string[] {
  return listDiff(entry, ["stash", "show", "--include-untracked"]);
}

export function listUntracked(paths: readonly string[], withIgnored = false): string[] {
  return listFiles(["--others", ...withIgnored ? [] : ["--exclude-standard"], "--", ...paths.length ? paths : [":/"]]);
}

/** The tracked files that have changes, staged or not. */
export function listUncommitted(paths: readonly string[] = []): string[][] {
  return [listDiff(["--", ...paths]), listDiff(["--cached", "--", ...paths])];
}

/** Every file that the repository holds or has held. */
export const EVERY_TRACKED_FILE: GitReach = reachByGit(
  listFiles(["--", ":/"]),
  listLog(["--all", "--reflog", "--root", "-m", "--no-renames"]),
);
