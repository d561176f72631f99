import { type Discussion, isOwn } from "../../core/forge/pull_request.ts";
import { commandsIn, type WaiverRequest } from "../../core/forge/waivers.ts";
import { ForgeError } from "./api.ts";
import type { Forge } from "./forge.ts";

/** The comments that ask for waivers, each with its writer's rights. */
export async function readWaiverRequests(forge: Forge, { comments, self }: Discussion): Promise<WaiverRequest[]> {
  const rights = new Map<string, Promise<boolean>>();
  const requests: WaiverRequest[] = [];
  for (const comment of comments) {
    const commands = commandsIn(comment.body);
    if (!commands.length) continue;
    try {
      const writer = isOwn(comment.writer, self) ? comment.writer : await forge.lastWriter(comment);
      if (!rights.has(writer.login)) rights.set(writer.login, forge.canPush(writer));
      requests.push({ commands, writer, canPush: await rights.get(writer.login)! });
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      requests.push({ commands, writer: comment.writer, canPush: { error: error.message } });
    }
  }
  return requests;
}
