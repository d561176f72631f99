/** Decides which `/deputy` commands count. */
import type { Waiver } from "../../review/core/findings/findings.ts";
import type { Override } from "../../review/core/job.ts";
import { type Command, parseCommands } from "./command_syntax.ts";
import { type Account, type Discussion, isOwn, isSameAccount } from "./pull_request.ts";

const MAX_REASON_CHARS = 1000;
/** GitHub's own limit. GitLab allows more than can be parsed in good time. */
const MAX_COMMENT_CHARS = 65_536;
const MAX_REFUSALS = 20;
/** An id, or the start of one. In a thread, a mistyped id must not be taken for a reason that waives everything. */
const LIKE_ID = /^f[0-9a-f]{5,63}$/;
const COMMIT = /^[0-9a-f]{12,64}$/;

/** A comment that may hold commands, with what the forge says of its writer. */
export interface CommandComment {
  body: string;
  /** The findings that were posted in its thread before it. */
  threadIds: string[];
  writer: Account;
  /** Who last wrote its text, where that is known. */
  lastWriter?: Account;
  /** An error says why the forge could not tell. */
  canPush: boolean | { error: string };
}

export interface CommandRules {
  author: Account;
  self: Discussion["self"];
  selfWaive: boolean;
  /** The only commit that an override can pass. */
  head: string;
}

type Ruling = { waivers: Waiver[] } | { override: Override } | { objection: string };

/** The waivers and the last override that count, and why each other command does not. */
export function judgeCommands(
  comments: readonly CommandComment[],
  rules: CommandRules,
): { waivers: Waiver[]; override?: Override; refused: string[] } {
  const waivers: Waiver[] = [];
  const refused = new Set<string>();
  let override: Override | undefined;
  for (const comment of comments) {
    for (const ruling of judgeComment(comment, rules)) {
      if ("waivers" in ruling) waivers.push(...ruling.waivers);
      else if ("override" in ruling) override = ruling.override;
      else refused.add(`a command by ${comment.writer.login} was refused: ${ruling.objection}`);
    }
  }
  return { waivers, override, refused: [...refused].slice(-MAX_REFUSALS) };
}

function judgeComment(comment: CommandComment, rules: CommandRules): Ruling[] {
  const { body, canPush } = comment;
  if (typeof canPush === "object") return [{ objection: canPush.error }];
  if (!canPush) return [{ objection: "that account cannot push to the repository" }];
  if (body.length > MAX_COMMENT_CHARS) return [{ objection: `its comment has over ${MAX_COMMENT_CHARS} characters` }];
  const objection = findObjection(comment, rules);
  return parseCommands(body).map((command) => objection ? { objection } : judgeCommand(command, comment, rules));
}

function findObjection(
  { writer, lastWriter = writer }: CommandComment,
  { author, self, selfWaive }: CommandRules,
): string | undefined {
  if (isOwn(writer, self)) return "it comes from the account that deputy posts with";
  if (!isSameAccount(writer, lastWriter)) return `${lastWriter.login} has edited the comment`;
  if (!selfWaive && isSameAccount(writer, author)) {
    return "the change's author cannot waive or override (deputy.review.selfWaive)";
  }
}

function judgeCommand({ verb, words }: Command, { writer, threadIds }: CommandComment, { head }: CommandRules): Ruling {
  const [first = ""] = words.split(/\s/, 1);
  const name = first.replace(/^`|`?[:,]?$/g, "").toLowerCase();
  const toReason = (text: string): string => text.trim().slice(0, MAX_REASON_CHARS).toWellFormed();
  const [by, rest] = [writer.login, toReason(words.slice(first.length))];
  if (verb === "override") {
    if (!COMMIT.test(name) || !rest) {
      return { objection: "write it as /deputy override COMMIT REASON, with 12 or more digits of the commit" };
    }
    if (!head.startsWith(name)) return { objection: `it overrides ${name}, and the head is ${head.slice(0, 12)}` };
    return { override: { by, reason: rest } };
  }
  const namesId = LIKE_ID.test(name) || threadIds.includes(name);
  const [ids, reason] = namesId ? [[name], rest] : [threadIds, toReason(words)];
  if (ids.length && reason) return { waivers: ids.map((id) => ({ id, reason, by })) };
  return { objection: "write it as /deputy waive ID REASON, or in a finding's thread as /deputy waive REASON" };
}
