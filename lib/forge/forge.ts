import type { NewThread } from "./core/threads.ts";
import type { Account, Comment, Discussion, FilePatch, MarkdownDialect, PullRequest } from "./core/pull_request.ts";

/** One pull request on a forge. Every method throws `ForgeError` when the forge fails. */
export interface Forge extends MarkdownDialect {
  /** What to add to the warning when a thread cannot be resolved. */
  readonly resolveAdvice: string;
  pullRequest(): Promise<PullRequest>;
  discussion(): Promise<Discussion>;
  files(): Promise<FilePatch[]>;
  canPush(account: Account): Promise<boolean>;
  /** Who gave the comment its present text. */
  lastWriter(comment: Comment): Promise<Account>;
  /** Posts the threads as one review of `head`. */
  openThreads(threads: readonly NewThread[], head: string): Promise<void>;
  reply(to: Comment, body: string): Promise<void>;
  resolve(thread: Comment): Promise<void>;
  comment(body: string): Promise<void>;
  edit(comment: Comment, body: string): Promise<void>;
}
