import type { ReviewDiscussion } from "../review/make_job.ts";
import { ForgeError } from "./api.ts";
import { mayHaveCommand } from "./core/command_syntax.ts";
import { type CommandComment, judgeCommands } from "./core/commands.ts";
import { findCommonCommit, listMarkedComments } from "./core/markers.ts";
import type { Account } from "./core/pull_request.ts";
import { listPersonComments, listReplies, type PersonComment } from "./core/replies.ts";
import { readState } from "./core/state.ts";
import type { Forge } from "./forge.ts";

/** What the pull request's comments add to a review of its commit `head`. */
export async function readDiscussion(forge: Forge, author: Account, head: string): Promise<ReviewDiscussion> {
  const discussion = await forge.discussion();
  const state = readState(listMarkedComments(discussion));
  const comments = listPersonComments(discussion);
  const commands = await addRights(forge, comments.filter(({ body }) => mayHaveCommand(body)));
  return {
    posted: { findings: state.map(({ commit: _, ...finding }) => finding), head: findCommonCommit(state) },
    replies: listReplies(comments),
    judgeCommands: (selfWaive) => judgeCommands(commands, { author, self: discussion.self, selfWaive, head }),
  };
}

async function addRights(forge: Forge, comments: readonly PersonComment[]): Promise<CommandComment[]> {
  const rights = new Map<string, Promise<boolean>>();
  const checked: CommandComment[] = [];
  for (const comment of comments) {
    const { writer } = comment;
    try {
      const asked = rights.get(writer.login) ?? forge.canPush(writer);
      rights.set(writer.login, asked);
      const canPush = await asked;
      checked.push({ ...comment, canPush, lastWriter: canPush ? await forge.lastWriter(comment) : undefined });
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      checked.push({ ...comment, canPush: { error: error.message } });
    }
  }
  return checked;
}
