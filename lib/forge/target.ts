/** Which forge and which pull request a CI job belongs to. */
import { BadInput } from "../core/bad_input.ts";
import { type Env, isFields, quote } from "../core/data.ts";
import type { PullRequestRange } from "../review/range.ts";
import type { ForgeName } from "./core/pull_request.ts";

export interface Target {
  forge: ForgeName;
  /** The REST API's root, with no final slash. */
  api: string;
  /** `owner/name`, or GitLab's project id. */
  project: string;
  tokenVariable: string;
  /** Absent when the job belongs to no pull request. */
  number?: number;
  /** The commits that the job's event and variables name. */
  range: PullRequestRange;
  links: JobLinks;
}

/** The forge's pages that a summary links to, as far as the job's variables tell them. */
export interface JobLinks {
  runUrl?: string;
  linkToLine(commit: string, file: string, line: number): string | undefined;
}

/** The events under which GITHUB_SHA is the trial merge. Under `pull_request_target` it is a commit of the base. */
const TRIAL_MERGE_EVENTS = ["pull_request", "pull_request_review", "pull_request_review_comment"];

export function findGitHubTarget(env: Env, event: unknown): Omit<Target, "forge"> {
  const project = env.GITHUB_REPOSITORY?.trim() ?? "";
  if (!/^[\w.-]+\/[\w.-]+$/.test(project)) {
    throw new BadInput(`GITHUB_REPOSITORY must be OWNER/NAME, not ${quote(project)}`);
  }
  const at = (...path: string[]): unknown => path.reduce((from, key) => isFields(from) ? from[key] : undefined, event);
  const textAt = (...path: string[]): string | undefined => {
    const found = at(...path);
    return typeof found === "string" && found ? found : undefined;
  };
  const page = `${env.GITHUB_SERVER_URL || "https://github.com"}/${project}`;
  const commented = at("issue", "pull_request") ? at("issue", "number") : undefined;
  const queued = /\/pr-(\d+)-[0-9a-f]+$/.exec(String(at("merge_group", "head_ref")))?.[1];
  return {
    api: readApiRoot("GITHUB_API_URL", env.GITHUB_API_URL || "https://api.github.com"),
    project,
    tokenVariable: "GITHUB_TOKEN",
    number: numberIn(at("pull_request", "number") ?? commented ?? queued, "the event's pull request number"),
    links: makeLinks(`${page}/blob`, env.GITHUB_RUN_ID && `${page}/actions/runs/${env.GITHUB_RUN_ID}`),
    range: {
      jobHead: textAt("pull_request", "head", "sha"),
      baseRef: textAt("pull_request", "base", "ref") ??
        textAt("merge_group", "base_ref")?.replace(/^refs\/heads\//, "") ??
        (env.GITHUB_BASE_REF || undefined),
      baseCommit: textAt("pull_request", "base", "sha") ?? textAt("merge_group", "base_sha"),
      trialMerge: TRIAL_MERGE_EVENTS.includes(env.GITHUB_EVENT_NAME ?? "") && env.GITHUB_SHA || undefined,
      queueCommit: at("merge_group") ? textAt("merge_group", "head_sha") ?? env.GITHUB_SHA : undefined,
    },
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
    links: makeLinks(`${env.CI_MERGE_REQUEST_PROJECT_URL || env.CI_PROJECT_URL}/-/blob`, env.CI_JOB_URL),
    range: env.CI_MERGE_REQUEST_IID ? readGitLabRange(env) : {},
  };
}

/** GitLab names the source branch's commit only in a pipeline that runs on another. */
function readGitLabRange(env: Env): PullRequestRange {
  const [commit, source] = [env.CI_COMMIT_SHA || undefined, env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || undefined];
  const isTrain = env.CI_MERGE_REQUEST_EVENT_TYPE === "merge_train";
  return {
    jobHead: isTrain ? source : source ?? commit,
    baseRef: env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME || undefined,
    baseCommit: env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || env.CI_MERGE_REQUEST_DIFF_BASE_SHA || undefined,
    trialMerge: !isTrain && source && source !== commit ? commit : undefined,
    queueCommit: isTrain ? commit : undefined,
  };
}

function makeLinks(blobRoot: string, runUrl = ""): JobLinks {
  return {
    runUrl: isWebAddress(runUrl) ? runUrl : undefined,
    linkToLine(commit, file, line): string | undefined {
      const names = file.toWellFormed().split("/");
      // A model names the file, and must not lead the link out of the repository.
      if (!isWebAddress(blobRoot) || names.some((name) => /^\.{0,2}$/.test(name))) return undefined;
      // A forge draws Markdown with no line numbers, unless it is asked for the source.
      const query = /\.(?:md|markdown)$/i.test(file) ? "?plain=1" : "";
      return `${blobRoot}/${commit}/${names.map(encodeURIComponent).join("/")}${query}#L${line}`;
    },
  };
}

function isWebAddress(url: string): boolean {
  return /^https?:\/\/[^@?#]+$/i.test(url) && URL.canParse(url);
}

function readApiRoot(variable: string, url: string): string {
  const root = url.trim().replace(/(?<!\/)\/+$/, "");
  if (isWebAddress(root)) return root;
  throw new BadInput(`${variable} must be an http or https URL, with no password or query`);
}

function numberIn(value: unknown, name: string): number | undefined {
  if (value === undefined || value === "") return undefined;
  if (/^\s*[1-9]\d{0,14}\s*$/.test(String(value))) return Number(value);
  throw new BadInput(`${name} must be a whole number, not ${quote(value)}`);
}
