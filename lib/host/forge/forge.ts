import { resolve } from "node:path";
import { parseJson } from "../../core/documents/json.ts";
import type { NewThread } from "../../core/forge/posting.ts";
import type { Account, Comment, Discussion, FilePatch, ForgeName, PullRequest } from "../../core/forge/pull_request.ts";
import { type Target, targetOf } from "../../core/forge/target.ts";
import type { Env } from "../../core/settings/merge.ts";
import { readText } from "../files.ts";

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

/** GitHub's limit on the size of an event. */
const MAX_EVENT_BYTES = 25 * 2 ** 20;

/** The forge and the pull request that the environment names. `number` is `--number`. */
export function findTarget(env: Env, cwd: string, number?: number): Target {
  const file = env.GITHUB_EVENT_PATH;
  const event = file && parseJson(readText(resolve(cwd, file), file, MAX_EVENT_BYTES), file).value;
  return targetOf(env, event, number);
}
