import type { Env } from "../core/data.ts";
import type { NewThread } from "./core/posting.ts";
import type { Account, Comment, Discussion, FilePatch, ForgeName, PullRequest } from "./core/pull_request.ts";
import { type Target, targetOf } from "./core/target.ts";
import { readJobEvent } from "../host/git/job_base.ts";

/** One pull request on a forge. Every method throws `ForgeError` when the forge fails. */
export interface Forge {
  readonly name: ForgeName;
  pullRequest(): Promise<PullRequest>;
  discussion(): Promise<Discussion>;
  files(): Promise<FilePatch[]>;
  canPush(account: Account): Promise<boolean>;
  /** Who gave the comment its present text. */
  lastWriter(comment: Comment): Promise<Account>;
  /** Posts the threads as one review of `head`. */
  openThreads(threads: readonly NewThread[], head: string): Promise<void>;
  resolve(thread: Comment): Promise<void>;
  comment(body: string): Promise<void>;
  edit(comment: Comment, body: string): Promise<void>;
}

/** The forge and the pull request that the environment names. `number` is `--number`. */
export function findTarget(env: Env, cwd: string, number?: number): Target {
  return targetOf(env, readJobEvent(env, cwd), number);
}
