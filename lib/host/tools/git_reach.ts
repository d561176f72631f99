/** Lists the files in a git command's reach. It writes nothing, and runs no program that the repository names. */
import { join, relative, resolve } from "node:path";
import type { Env } from "../../core/data.ts";
import type { ProbeBelow } from "../../core/permissions/shell/decide.ts";
import { EVERY_TRACKED_FILE } from "../../core/permissions/shell/git_listings.ts";
import { mayCoverBelow } from "../../core/permissions/paths.ts";
import type { GitReach } from "../../core/permissions/reach.ts";
import type { Located } from "../../core/permissions/scope.ts";
import { repositoryRoot } from "../files.ts";
import { Git } from "../git/git.ts";

/** git fetches an object that a partial clone lacks, with a program that the repository's config may name. */
const NO_FETCH = { GIT_ALLOW_PROTOCOL: "none" };
/** Otherwise `git diff` rewrites the index, and `git log -m` may run merge drivers. */
const NO_WRITES: [string, string][] = [["diff.autoRefreshIndex", "false"], ["log.diffMerges", "separate"]];
/** What `--raw` and `--numstat` print beside a name. */
const STATISTICS = /^\n*(:+\d{6} [\w .]+$|[\d-]+\t[\d-]+\t)/;
/** The substitutions that the shell parser lets stand for a commit. */
const COMMIT_LOOKUP = /\$\(git (merge-base( \w[\w/.~^-]*){2}|rev-parse (--short )?HEAD[~^\d]*)\)/;

/** Throws if any rule protects a file of the repository. */
export function refuseUnknownReach(start: Located, below: ProbeBelow): void {
  if (!mayBreakRule(start, below)) return;
  throw new Error(
    "the files that git would reach cannot be listed beforehand, and a rule protects some; " +
      "run it as a command of its own, in a work tree, with no option or variable that points it elsewhere",
  );
}

function mayBreakRule({ real }: Located, { protections }: ProbeBelow): boolean {
  return mayCoverBelow(protections.flat(), repositoryRoot(real) ?? real);
}

/** Undefined outside a repository. */
export async function listByGit(
  start: Located,
  reach: GitReach,
  below: ProbeBelow,
  env: Env,
): Promise<Located[] | undefined> {
  if (!below.reach.isPassedOn && !mayBreakRule(start, below)) return [];
  const git = await new Git(start.real, env, NO_FETCH).with({}, NO_WRITES).withoutFilters();
  const top = await git.attempt(["rev-parse", "--show-toplevel"]);
  if (!top) {
    if (await git.attempt(["rev-parse", "--git-dir"])) refuseUnknownReach(start, below);
    return undefined;
  }
  const [named, listed] = [await findObjectPaths(git, top, reach.objects ?? []), await runListings(git, reach)];
  const rest = named && listed ? [] : await runListings(git, EVERY_TRACKED_FILE);
  if (!rest) refuseUnknownReach(start, below);
  return [...new Set([named, listed, rest].flatMap((names) => names ?? []))].map((name) => {
    const real = join(top, name);
    return { path: `${start.path}/${relative(start.real, real)}`, real };
  });
}

/** Undefined if one of them fails. */
async function runListings(git: Git, { listings }: GitReach): Promise<string[] | undefined> {
  const outputs = [];
  for (const listing of listings) {
    const args = await Promise.all(listing.map((arg) => fillInCommit(git, arg)));
    const output = await git.attempt(args);
    if (output === undefined && !(await lacksTree(git, args))) return undefined;
    outputs.push(output ?? "");
  }
  return outputs.flatMap((output) => output.split("\0")).map((field) => field.replace(STATISTICS, "")).filter(Boolean);
}

/** Whether the listing is of a tree that does not exist: an empty stash, or a path as in `git grep x src`. */
async function lacksTree(git: Git, args: readonly string[]): Promise<boolean> {
  const tree = args[0] === "stash"
    ? "refs/stash"
    : args.find((arg) => arg.startsWith("--with-tree="))?.slice("--with-tree=".length);
  return !!tree && !(await git.attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", `${tree}^{tree}`]));
}

async function fillInCommit(git: Git, arg: string): Promise<string> {
  const [lookup, command] = COMMIT_LOOKUP.exec(arg) ?? [];
  const commit = command && await git.attempt(command.split(" "));
  return lookup && commit ? arg.replace(lookup, commit) : arg;
}

/** The paths, from the top, of the objects given as `REV:path`. Undefined if a file or a folder is given by its id. */
async function findObjectPaths(git: Git, top: string, objects: readonly string[]): Promise<string[] | undefined> {
  if (!objects.length) return [];
  const parts = objects.map((object) => {
    const [, revision = object, path] = /^((?:[^:{]|\{[^{}]*\})*):(?:[0-3]:)?(.*)$/s.exec(object) ?? [];
    return { revision: revision.replace(/\^\{tree\}$/, ""), path };
  });
  const input = parts.map(({ revision }) => `${revision.replaceAll("\n", " ")}^{}\n`).join("");
  const types = await git.attempt(["cat-file", "--batch-check=%(objecttype)"], input);
  if (types === undefined || /^(blob|tree)$/m.test(types)) return undefined;
  return parts.flatMap(({ path }) => path ?? [])
    .map((path) => /^\.\.?\//.test(path) ? relative(top, resolve(git.dir, path)) : path);
}
