/** Which forge and which pull request a CI job belongs to. */
import { BadInput } from "../../core/bad_input.ts";
import { type Env, isFields, quote } from "../../core/data.ts";
import type { ForgeName } from "./pull_request.ts";

export interface Target {
  forge: ForgeName;
  /** The REST API's root, with no final slash. */
  api: string;
  /** `owner/name`, or GitLab's project id. */
  project: string;
  tokenVariable: string;
  /** Absent when the job belongs to no pull request. */
  number?: number;
  /** The job tests a merge queue's commit, which is not the pull request's to comment on. */
  isQueued?: boolean;
  /** The commit that the forge made for this job by merging `head` into the base. */
  trialMerge?: { commit?: string; head?: string };
}

export function findGitHubTarget(env: Env, event: unknown): Omit<Target, "forge"> {
  const project = env.GITHUB_REPOSITORY?.trim() ?? "";
  if (!/^[\w.-]+\/[\w.-]+$/.test(project)) {
    throw new BadInput(`GITHUB_REPOSITORY must be OWNER/NAME, not ${quote(project)}`);
  }
  const at = (...path: string[]): unknown => path.reduce((from, key) => isFields(from) ? from[key] : undefined, event);
  const commented = at("issue", "pull_request") ? at("issue", "number") : undefined;
  const queued = /\/pr-(\d+)-[0-9a-f]+$/.exec(String(at("merge_group", "head_ref")))?.[1];
  return {
    api: readApiRoot("GITHUB_API_URL", env.GITHUB_API_URL || "https://api.github.com"),
    project,
    tokenVariable: "GITHUB_TOKEN",
    number: numberIn(at("pull_request", "number") ?? commented ?? queued, "the event's pull request number"),
    isQueued: !!at("merge_group"),
    // Under `pull_request_target`, GITHUB_SHA is a commit of the base.
    trialMerge: env.GITHUB_EVENT_NAME === "pull_request"
      ? { commit: env.GITHUB_SHA, head: String(at("pull_request", "head", "sha")) }
      : undefined,
  };
}

export function findGitLabTarget(env: Env): Omit<Target, "forge"> {
  const project = (env.CI_MERGE_REQUEST_PROJECT_ID || env.CI_PROJECT_ID)?.trim();
  if (!project) throw new BadInput("CI_API_V4_URL is set, but CI_PROJECT_ID is not");
  return {
    api: readApiRoot("CI_API_V4_URL", env.CI_API_V4_URL ?? ""),
    project,
    tokenVariable: "GITLAB_TOKEN",
    number: numberIn(env.CI_MERGE_REQUEST_IID, "CI_MERGE_REQUEST_IID"),
    isQueued: env.CI_MERGE_REQUEST_EVENT_TYPE === "merge_train",
    trialMerge: { commit: env.CI_COMMIT_SHA, head: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA },
  };
}

function readApiRoot(variable: string, url: string): string {
  const root = url.trim().replace(/(?<!\/)\/+$/, "");
  if (/^https?:\/\/[^@?#]+$/i.test(root) && URL.canParse(root)) return root;
  throw new BadInput(`${variable} must be an http or https URL, with no password or query`);
}

function numberIn(value: unknown, name: string): number | undefined {
  if (value === undefined || value === "") return undefined;
  if (/^\s*[1-9]\d{0,14}\s*$/.test(String(value))) return Number(value);
  throw new BadInput(`${name} must be a whole number, not ${quote(value)}`);
}
