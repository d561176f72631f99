/** Which commits a review lies between. */
import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { repositoryRoot } from "../host/files.ts";
import { Git } from "../host/git/git.ts";
import { findJobBase, isPullRequestJob, readJobHead } from "../host/git/job_base.ts";
import type { ReviewRequest } from "./make_job.ts";

/** The commits of a pull request, as far as the job's environment and the forge tell them. */
export interface PullRequestRange {
  /** The head that this job was started for. */
  jobHead?: string;
  /** The head that the forge has now. It counts only if the job names none. */
  forgeHead?: string;
  /** The branch that the pull request is to be merged into. */
  baseRef?: string;
  baseCommit?: string;
  /** The forge's merge of the head into the base. */
  trialMerge?: string;
  /** The commit that a merge queue is testing. */
  queueCommit?: string;
}

/** Where a change starts from, and what messages give as the reason. */
export interface Base {
  ref: string;
  reason: string;
}

const PULL_REQUEST_BASE = "the pull request's base";

/**
 * Checks that the right commit is checked out, and returns the base of the change. Only a patch can have none. Throws
 * `BadInput` if the range is wrong, unclear, or not in the clone.
 */
export async function checkRange(
  { base, patch, range, sources: { cwd } }: Pick<ReviewRequest, "base" | "patch" | "range" | "sources">,
  env: Env,
): Promise<Base | undefined> {
  const given = base === undefined ? undefined : { ref: base, reason: "--base" };
  const root = repositoryRoot(cwd);
  if (!root && !patch) throw new BadInput(`${cwd} is not in a git repository; pass --diff to review a patch`);
  if (!root) return given;
  const git = new Git(root, env).with({ GIT_NO_REPLACE_OBJECTS: "1" });
  const isInJob = isPullRequestJob(env);
  // A patch says nothing of the checkout. In a job, `chooseConfigSource` finds its base if one is needed.
  if (patch) return given ?? (isInJob ? undefined : (await listBases(git, range))[0]);

  const merged = range
    ? await checkHead(git, range, given)
    : !given && isInJob && await findTrialBase(git, readJobRange(git, env));
  if (merged) return merged;
  if (given) return given;
  if (isInJob) return { ref: (await findJobBase(root, env)).ref, reason: PULL_REQUEST_BASE };
  const named = range?.baseCommit ?? (range?.baseRef && `origin/${range.baseRef}`);
  if (!named) return await findDefaultBase(git);
  return (await listBases(git, range))[0] ?? await requireBase(git, named, PULL_REQUEST_BASE);
}

/** Throws unless `HEAD` belongs to the pull request. Returns the base if `HEAD` is a commit that the forge made. */
async function checkHead(git: Git, range: PullRequestRange, given?: Base): Promise<Base | undefined> {
  const head = range.jobHead ?? range.forgeHead;
  const { commit, parents } = await readHead(git);
  if (commit === range.queueCommit) {
    const ref = range.baseCommit ?? (parents.length > 1 ? parents[0] : undefined);
    return ref ? await requireBase(git, ref, "the merge queue's base") : undefined;
  }
  if (commit === head) return undefined;
  const base = await findTrialBase(git, range, given);
  if (base) return base;
  const expected = range.queueCommit ?? head;
  throw new BadInput(
    expected
      ? `--pr: HEAD is ${commit}, which is not the pull request's head, its trial merge or its queue commit; check out ${expected}`
      : "--pr: neither the job nor the forge names the pull request's head, so HEAD cannot be checked against it",
  );
}

/** The first parent of `HEAD`, if that is a trial merge. */
async function findTrialBase(git: Git, range: PullRequestRange, given?: Base): Promise<Base | undefined> {
  const head = range.jobHead ?? range.forgeHead;
  const { commit, parents: [first, second] } = await readHead(git);
  if (!first || !second || commit === head) return undefined;
  const reason = "the trial merge's first parent";
  const isGivenHere = given && await git.findTrustedCommit(given.ref, given.reason);
  if (commit === range.trialMerge) return await requireBase(git, first, reason);
  if (second !== head) return undefined;
  // Anyone can push a merge of that shape, and its first parent would then configure the review.
  for (const { ref } of [...await listBases(git, range), ...isGivenHere ? [given] : []]) {
    if (await git.attempt(["merge-base", "--is-ancestor", first, ref]) !== undefined) return { ref: first, reason };
  }
  return undefined;
}

/** The parents come from the commit itself, since a shallow clone hides them from other commands. */
async function readHead(git: Git): Promise<{ commit: string; parents: string[] }> {
  const commit = await git.resolveCommit("HEAD");
  if (!commit) throw new BadInput("this branch has no commits yet");
  const [header = ""] = (await git.run(["cat-file", "commit", commit])).split("\n\n", 1);
  return { commit, parents: header.split("\n").flatMap((line) => /^parent (\w+)$/.exec(line)?.[1] ?? []) };
}

function readJobRange(git: Git, env: Env): PullRequestRange {
  const isMerge = env.GITHUB_EVENT_NAME === "pull_request" || !!env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA;
  const jobHead = isMerge ? readJobHead(env, git.dir) : undefined;
  const baseRef = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  return { jobHead, baseRef, trialMerge: jobHead && (env.GITHUB_SHA || env.CI_COMMIT_SHA) };
}

/** The names of the pull request's base that this clone has, most exact first. */
async function listBases(git: Git, { baseCommit, baseRef }: PullRequestRange = {}): Promise<Base[]> {
  const bases: Base[] = [];
  for (const ref of [baseCommit, baseRef && `refs/remotes/origin/${baseRef}`]) {
    if (ref && await git.findTrustedCommit(ref, PULL_REQUEST_BASE)) bases.push({ ref, reason: PULL_REQUEST_BASE });
  }
  return bases;
}

async function requireBase(git: Git, ref: string, reason: string): Promise<Base> {
  await git.trustedCommit(ref, reason);
  return { ref, reason };
}

async function findDefaultBase(git: Git): Promise<Base> {
  const reason = "the default base";
  const target = await git.attempt(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
  for (const full of [target ?? "refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"]) {
    const exists = await git.attempt(["show-ref", "--verify", "--quiet", full]) !== undefined;
    if (exists) return await requireBase(git, full.replace(/^refs\/(heads|remotes)\//, ""), reason);
  }
  throw new BadInput("review needs --base REF or --diff FILE, since this clone has no origin/HEAD, main or master");
}
