import { BadInput } from "../core/bad_input.ts";
import type { Size } from "./core/mine/cases.ts";
import { type Commit, CommitGraph, type Pair } from "./core/mine/commit_graph.ts";
import type { Diffs } from "./core/mine/trace.ts";
import { type FileChange, parseDiff } from "../review/core/diff/diff.ts";
import { PLAIN_DIFF } from "../review/git/change.ts";
import type { Git } from "../host/git/git.ts";

const LOG = ["log", "-z", "--no-color", "--no-show-signature", "--encoding=UTF-8"];
const SIZES = ["--numstat", "--find-renames", "--no-relative", "--no-textconv", "--diff-algorithm=myers"];
/** A hash, or a row of `--numstat -z`, in which a rename has two paths. */
const NUMSTAT = /(?:([0-9a-f]{40,})|(\d+|-)\t(\d+|-)\t(?:\0[^\0]*\0)?([^\0]+))\0\n?/gy;

export async function readCommitGraph(git: Git): Promise<CommitGraph> {
  const isShallow = (await git.run(["rev-parse", "--is-shallow-repository"])).trim() === "true";
  if (!await git.resolveCommit("HEAD")) throw new BadInput("--mine: this branch has no commits yet");
  const log = await git.run([...LOG, "--date-order", "--format=%H %P%n%B", "HEAD", "--"]);
  const commits = log.split("\0").filter(Boolean).map((record): Commit => {
    const end = record.indexOf("\n");
    const hashEnd = record.indexOf(" ");
    const parents = record.slice(hashEnd, end).split(" ").filter(Boolean);
    return { hash: record.slice(0, hashEnd), parents, message: record.slice(end + 1) };
  });
  return new CommitGraph(commits, isShallow);
}

/** The size of each commit, by hash. */
export async function readSizes(git: Git, commits: Commit[]): Promise<Map<string, Size>> {
  const sizes = new Map<string, Size>();
  // With no commit on stdin, git would show HEAD.
  if (!commits.length) return sizes;
  const args = ["--no-walk", "--stdin", "-m", "--first-parent", "--root", "--format=%H"];
  const input = commits.map(({ hash }) => `${hash}\n`).join("");
  const log = await git.run([...LOG, ...args, ...SIZES], input);
  let size: Size = { lines: 0, paths: [] };
  for (const [, hash, added, removed, path] of log.matchAll(NUMSTAT)) {
    if (hash) {
      sizes.set(hash, size = { lines: 0, paths: [] });
    } else if (path) {
      size.lines += (Number(added) || 0) + (Number(removed) || 0);
      size.paths.push(path);
    }
  }
  return sizes;
}

export async function readDiffs(git: Git, pair: Pair): Promise<Diffs> {
  const diff = async (from: string, to: string, flags: string[] = [], paths: string[] = []): Promise<FileChange[]> => {
    const pathspecs = paths.map((path) => `:(top,literal)${path}`);
    const text = await git.run([...PLAIN_DIFF, ...flags, from, to, "--", ...pathspecs]);
    return parseDiff(text, `${from}..${to}`);
  };
  const own = ({ hash }: Commit): Promise<FileChange[]> => diff(`${hash}^`, hash);
  const [blamed, fix] = await Promise.all([own(pair.blamed), own(pair.fix)]);
  // The files that the fix touched, and those of the blamed commit that may have been renamed to them.
  const paths = [...fix.map(({ oldPath }) => oldPath), ...blamed.map(({ path }) => path)];
  const flags = ["--ignore-all-space", "--find-renames=30%"];
  const between = fix.length ? await diff(pair.blamed.hash, `${pair.fix.hash}^`, flags, paths) : [];
  return { blamed, between, fix };
}
