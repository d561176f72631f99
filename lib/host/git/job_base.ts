/** The base of the pull or merge request that a CI job runs for. */
import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { type Env, isFields } from "../../core/data.ts";
import { readText, tryStat } from "../files.ts";
import { Git } from "./git.ts";

/** GitHub's limit for a webhook's payload. */
const MAX_EVENT_BYTES = 25 * 2 ** 20;
const QUEUE_REF = "refs/heads/gh-readonly-queue/";

export function isPullRequestJob(env: Env): boolean {
  return !!(env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_DIFF_BASE_SHA || env.GITHUB_REF?.startsWith(QUEUE_REF)) ||
    /^(?:pull_request|merge_group)/.test(env.GITHUB_EVENT_NAME ?? "");
}

/** The base, as the clone in `root` has it. Throws `BadInput`, naming the fetch, if the clone lacks it. */
export async function findJobBase(root: string, env: Env): Promise<{ ref: string; commit: string }> {
  const git = new Git(root, env);
  const { refs, fetch } = env.CI_MERGE_REQUEST_DIFF_BASE_SHA
    ? { refs: [env.CI_MERGE_REQUEST_DIFF_BASE_SHA], fetch: env.CI_MERGE_REQUEST_DIFF_BASE_SHA }
    : await listGitHubBases(git, env);
  for (const ref of refs) {
    const commit = await git.findTrustedCommit(ref, "the pull request's base");
    if (commit) return { ref, commit };
  }
  throw new BadInput(
    "this job runs for a pull request, so the project's configuration comes from its base, which this clone lacks; " +
      `fetch it with "git fetch origin ${fetch}" (or fetch-depth: 0 on GitHub, GIT_DEPTH: 0 on GitLab), ` +
      "or pass --config-ref HEAD to trust the pull request with the key",
  );
}

/** Refs that may name the base in this clone, most reliable first, and what to fetch if none exists. */
async function listGitHubBases(git: Git, env: Env): Promise<{ refs: string[]; fetch: string }> {
  const at = openEvent(env, git.dir);
  const queued = env.GITHUB_REF?.startsWith(QUEUE_REF) ? env.GITHUB_REF.slice(QUEUE_REF.length).split("/") : [];
  const branch = env.GITHUB_BASE_REF || at("pull_request", "base", "ref") ||
    at("merge_group", "base_ref")?.replace(/^refs\/heads\//, "") || queued.slice(0, -1).join("/");
  const commit = at("pull_request", "base", "sha") ?? at("merge_group", "base_sha");

  // A fork has branches of the same names. They may be what was cloned, or what is checked out.
  const fork = at("pull_request", "head", "repo", "full_name");
  const origin = (await git.attempt(["remote", "get-url", "origin"]))?.replace(/\.git$/, "");
  const isForkCloned = !!fork && fork !== env.GITHUB_REPOSITORY && !!origin?.endsWith(fork);
  const isHeadNamedAlike = branch === (env.GITHUB_HEAD_REF || at("pull_request", "head", "ref"));
  const branches = isForkCloned || !branch
    ? []
    : [`refs/remotes/origin/${branch}`, ...isHeadNamedAlike ? [] : [`refs/heads/${branch}`]];
  return {
    refs: [...commit ? [commit] : [], ...branches],
    fetch: branches.length ? `${branch}:refs/remotes/origin/${branch}` : commit ?? "BASE",
  };
}

/** The head that a job on a trial merge was started for. */
export function readJobHead(env: Env, cwd: string): string | undefined {
  return env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || openEvent(env, cwd)("pull_request", "head", "sha");
}

/** Gives the text at a path of keys in a GitHub job's event. */
function openEvent(env: Env, cwd: string): (...keys: string[]) => string | undefined {
  // A container may be given the job's variables without its files.
  const event = tryStat(env.GITHUB_EVENT_PATH ?? "") && readJobEvent(env, cwd);
  return (...keys) => {
    const found = keys.reduce<unknown>((from, key) => isFields(from) ? from[key] : undefined, event);
    return typeof found === "string" && found ? found : undefined;
  };
}

/** The event that started a GitHub job. Throws `BadInput` if its file cannot be read. */
export function readJobEvent({ GITHUB_EVENT_PATH: file }: Env, cwd: string): unknown {
  if (!file) return undefined;
  const text = readText(resolve(cwd, file), file, MAX_EVENT_BYTES);
  try {
    return JSON.parse(text);
  } catch {
    throw new BadInput(`${file}:1: GITHUB_EVENT_PATH names a file that is not JSON`);
  }
}
