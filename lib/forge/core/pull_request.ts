/** A job belongs to the first whose variable is set. */
export const FORGE_NAMES = ["GitLab", "GitHub"] as const;
export type ForgeName = typeof FORGE_NAMES[number];

export interface Account {
  login: string;
  /** GitLab looks a member up by number. */
  id?: number;
  isBot?: boolean;
}

export interface PullRequest {
  title: string;
  description: string;
  author: Account;
  head: string;
  baseRef?: string;
  baseCommit?: string;
}

export interface Comment {
  id: number;
  body: string;
  writer: Account;
  /** `thread` is the first comment on a line of the diff, and `review` is the text of a whole review. */
  kind: "general" | "thread" | "reply" | "review";
  /** The forge's other name for it: GitHub's node id, or the id of GitLab's discussion. */
  handle: string;
  /** The same for all comments of one thread on the diff. */
  thread?: string;
  /** Someone other than its writer may have changed its text. */
  mayBeEdited?: boolean;
}

/** A pull request's comments, oldest first. */
export interface Discussion {
  comments: Comment[];
  /** The token's account. Absent when the forge will not name it, as for a GitHub App's token. */
  self?: Account;
}

/** One file of the forge's own diff. */
export interface FilePatch {
  path: string;
  oldPath: string;
  /** Its hunks. Empty when the forge finds the file too large to show. */
  patch: string;
}

export function isSameAccount(a: Account, b: Account): boolean {
  return a.login.toLowerCase() === b.login.toLowerCase();
}

/** Whether this is the token's account. GitHub does not name that of a job's token, and then any bot counts. */
export function isOwn(account: Account, self: Account | undefined): boolean {
  return self ? isSameAccount(account, self) : account.isBot === true;
}

/** How one forge's Markdown differs from another's. */
export interface MarkdownDialect {
  /** The info string of a code block that replaces the commented line and `linesBelow` more, if the forge has one. */
  suggestionFence(linesBelow: number): string | undefined;
}
