// Finds the commits or folders that a case names, and checks that its labels fit them.

import { join, resolve } from "node:path";
import { getErrorMessage } from "../core/bad_input.ts";
import { type Env, type KeyPath, quote } from "../core/data.ts";
import { NEAR_LINES } from "./core/score.ts";
import type { Case, Place } from "./core/suite.ts";
import { readLoosely, tryStat } from "../host/files.ts";
import { Git } from "../host/git/git.ts";

/** A change that is known to exist. `base` is the merge base, and the paths are real ones. */
export type CaseChange =
  | { kind: "commits"; repo: string; base: string; head: string }
  | { kind: "folders"; before: string; after: string; message?: string };

/** Where the paths of a suite start from: `repo`, `before` and `after` from `suiteDir`, and refs from `cwd`. */
export interface SuitePlace {
  suiteDir: string;
  cwd: string;
  env: Env;
}

/** A side of a change, which gives the text of a file if it has that file. */
type Side = (file: string) => Promise<string | undefined> | string | undefined;

/** Finds a case's change, and checks its labels against it. Throws `BadInput` with the line in the suite. */
export async function findChange(one: Case, place: SuitePlace): Promise<CaseChange> {
  const { source } = one;
  if (source.kind === "folders") {
    const before = resolveFolder(one, "before", source.before, place);
    const after = resolveFolder(one, "after", source.after, place);
    if (before === after) throw one.problem(["after"], "is the same folder as before");
    const openFolder = (dir: string): Side => (file) =>
      tryStat(join(dir, file))?.isFile ? readLoosely(join(dir, file)) : undefined;
    await checkLabels(one, [openFolder(after), openFolder(before)]);
    return { kind: "folders", before, after, message: source.message };
  }

  const git = new Git(source.repo ? resolveFolder(one, "repo", source.repo, place) : place.cwd, place.env);
  await git.run(["rev-parse", "--git-dir"]).catch((error) => {
    throw one.problem(source.repo ? ["repo"] : [], `needs a git repository in ${git.dir}: ${getErrorMessage(error)}`);
  });
  const commitAt = async (key: "base" | "head"): Promise<string> => {
    const commit = await git.resolveCommit(source[key]);
    if (commit) return commit;
    throw one.problem([key], `is ${quote(source[key])}, which is no commit of ${git.dir}; is all history fetched?`);
  };
  const [start, head] = [await commitAt("base"), await commitAt("head")];
  const base = await git.attempt(["merge-base", start, head]);
  if (!base) throw one.problem(["base"], "has no history in common with head; is all history fetched?");
  const trees = (await git.run(["rev-parse", `${base}^{tree}`, `${head}^{tree}`])).split("\n");
  if (trees[0] === trees[1]) throw one.problem(["head"], "changes nothing since base; are the two swapped?");
  if (await lacksFiles(git, [base, head])) {
    throw one.problem([], `has files that the partial clone ${git.dir} lacks; clone it without --filter`);
  }
  await checkLabels(one, [head, base].map((commit): Side => (file) => readEntry(git, commit, file)));
  return { kind: "commits", repo: await git.attempt(["rev-parse", "--show-toplevel"]) || git.dir, base, head };
}

/** The text that a diff shows for a path: a file's content, or a submodule's one line. */
async function readEntry(git: Git, commit: string, file: string): Promise<string | undefined> {
  const [text] = (await git.readTexts([`${commit}:${file}`])).values();
  if (text !== undefined) return text;
  const entry = await git.attempt(["--literal-pathspecs", "ls-tree", "--full-tree", commit, "--", file]);
  return entry?.startsWith("160000 ") ? "Subproject commit" : undefined;
}

/** An export knows no remote, so it cannot fetch what a partial clone has left out. */
async function lacksFiles(git: Git, commits: readonly string[]): Promise<boolean> {
  if (!await git.attempt(["config", "--get-regexp", "^remote\\..*\\.promisor$"])) return false;
  return /^\?/m.test(await git.run(["rev-list", "--objects", "--no-walk", "--missing=print", ...commits]));
}

function resolveFolder(one: Case, key: string, given: string, { suiteDir }: SuitePlace): string {
  const path = resolve(suiteDir, given);
  if (!tryStat(path)?.isDirectory) throw one.problem([key], `is ${quote(given)}, but ${path} is not a folder`);
  return Deno.realPathSync(path);
}

/** A label that no finding could match would pass for a miss in every run. */
async function checkLabels({ expect, problem }: Case, sides: readonly Side[]): Promise<void> {
  const checkPlace = async ({ file, lines: [first] }: Place, at: KeyPath): Promise<void> => {
    const texts = await Promise.all(sides.map((side) => side(file)));
    const lengths = texts.flatMap((text) => text?.split("\n").length ?? []);
    if (!lengths.length) throw problem([...at, "file"], `is ${quote(file)}, which this case does not have`);
    if (first > Math.max(...lengths) + NEAR_LINES) throw problem([...at, "lines"], `is past the end of ${file}`);
  };
  for (const [i, defect] of expect.entries()) {
    await checkPlace(defect, ["expect", i]);
    for (const [j, place] of (defect.also ?? []).entries()) await checkPlace(place, ["expect", i, "also", j]);
  }
}
