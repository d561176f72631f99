// Mining makes an eval suite of a repository's history. A commit "blames" an earlier one when its message names that one
// as the cause of a fault. The blaming commit is the "fix". This file reads the messages.

/** How a message names another commit. A rebase changes a hash, so the subject may stand in for it. */
export interface Reference {
  hash?: string;
  pullRequest?: string;
  subject?: string;
}

/** A `hint` ties a fix to a commit without calling it faulty, as "Follow-up to" does. */
export type BlameKind = "stated" | "revert" | "hint";

export interface Blame extends Reference {
  kind: BlameKind;
}

const HASH = String.raw`[0-9a-f]{7,64}\b`;
const PULL_REQUEST = String.raw`(?:#|!|https?://\S{1,200}?/(?:pull|merge_requests)/)(?<pullRequest>\d+)\b`;
const BEFORE_HASH = String.raw`(?:commits?:? )?[\x60'"(\[<]?(?:https?://\S{1,200}?/commit/(?:\?id=)?)?`;
const QUOTED_SUBJECT = String.raw`[\x60'")\]>]?(?: \(["'“](.{1,200}?)["'”]\))?`;
const COMMIT = `${BEFORE_HASH}(${HASH})${QUOTED_SUBJECT}`;
/** One commit or several: `1a2b3c4 ("Subject"), 5d6e7f8 and 9a0b1c2`. */
const COMMITS = `(?<commits>${COMMIT}(?:(?:,|,? and) ${COMMIT}){0,9})`;
const COMMITS_OR_PULL_REQUEST = `(?:${COMMITS}|(?:PR |MR |pull request )?${PULL_REQUEST})`;

const FAULT = "(?:regress(?:ion|ed)s?|bugs?|broken?|breakage|fallout|mistake|oversight)";
/** Words that show a message to be about a fault. */
const ABOUT_A_FAULT = /\b(?:(?:bug|hot)?fix|regress|bug|broke|break|crash|leak|wrong|incorrect|fail|mistake|accident)/i;
/** Subjects of fixes that no reviewer would block a change for. */
const COSMETIC = /\b(?:typos?|spelling|comments?|whitespace|indent\w*|formatting|style|wording|copyright|warnings?)\b/i;

/** After "Fixes", a number is an issue and not the change at fault. */
const STATED = [
  new RegExp(`\\b(?:fixes|fix for|fix-?up (?:for|of|to)|fixes up):? (?:#\\d+, )?${COMMITS}`, "gi"),
  new RegExp(
    `\\b${FAULT},? (?:probably |likely )?(?:from|since|in|of|by|with|after|due to):? ${COMMITS_OR_PULL_REQUEST}`,
    "gi",
  ),
  new RegExp(
    `\\b(?:caused[ -]by|bisected to|broken-by|regressed-by|first bad commit(?: is)?):? ${COMMITS_OR_PULL_REQUEST}`,
    "gi",
  ),
  new RegExp(
    `(?= (?:accidentally )?(?:broke|regressed|(?:introduced|caused) an? (?:\\w+ )?${FAULT}))(?<=\\b${COMMITS})`,
    "gi",
  ),
];
const INTRODUCED = new RegExp(`\\bintroduced[ -](?:in|by|with):? ${COMMITS_OR_PULL_REQUEST}`, "gi");
const REVERT = new RegExp(
  `\\b(?:revert(?:s|ed|ing)?(?: of)?|back(?:s|ed)? out(?: changeset)?):? ${COMMITS_OR_PULL_REQUEST}`,
  "gi",
);
const FOLLOW_UP = new RegExp(`\\b(?:follow[ -]?up(?: to| from| for)?|amends):? ${COMMITS_OR_PULL_REQUEST}`, "gi");

export function readCommitSubject(message: string): string {
  return message.trimStart().replace(/\n[^]*/, "").trim();
}

/** The commits that a message blames, the plainest statement first. */
export function blamesIn(message: string): Blame[] {
  const text = message.replace(/\s+/g, " ");
  const subject = readCommitSubject(message);
  const find = (pattern: RegExp, kind: BlameKind): Blame[] =>
    [...text.matchAll(pattern)].flatMap(parseReferences).map((reference) => ({ ...reference, kind }));

  const reverts = find(REVERT, "revert");
  const reverted = /^revert:? "(.+)"(?: \(#\d+\))?$/i.exec(subject)?.[1];
  if (reverted && reverts.length <= 1) reverts[0] = { ...reverts[0], subject: reverted, kind: "revert" };
  const isCosmetic = COSMETIC.test(subject);
  return [
    ...reverts,
    ...STATED.flatMap((pattern) => find(pattern, "stated")),
    ...find(INTRODUCED, ABOUT_A_FAULT.test(text) && !isCosmetic ? "stated" : "hint"),
    ...ABOUT_A_FAULT.test(subject) && !isCosmetic ? find(FOLLOW_UP, "hint") : [],
  ];
}

function parseReferences({ groups }: RegExpMatchArray): Reference[] {
  if (groups?.pullRequest) return [{ pullRequest: groups.pullRequest }];
  const commits = groups?.commits ?? "";
  return [...commits.matchAll(new RegExp(COMMIT, "gi"))].map(([, hash, subject]) => ({
    hash: hash!.toLowerCase(),
    ...subject && { subject },
  }));
}

/** Every hash and pull request that a message mentions, whether or not it blames them. */
export function mentionsIn(message: string): Reference[] {
  return [
    ...[...message.matchAll(new RegExp(`\\b${HASH}`, "gi"))].map(([hash]) => ({ hash: hash.toLowerCase() })),
    ...[...message.matchAll(/(?:[#!]|\/pull\/)(\d+)\b/g)].map(([, pullRequest]) => ({ pullRequest })),
  ];
}

/** The pull request that a commit landed, as GitHub and GitLab record it, or as one merged by hand closes it. */
export function findMergedPullRequest(message: string): string | undefined {
  const match = /^Merge pull request #(\d+) |\(#(\d+)\)$/.exec(readCommitSubject(message)) ??
    /^See merge request \S*!(\d+)$/m.exec(message) ?? /^Closes #(\d+)$/m.exec(message);
  return match?.[1] ?? match?.[2];
}
