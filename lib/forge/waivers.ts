import type { Discussion } from "./core/pull_request.ts";
import { commandsIn, type WaiverRequest } from "./core/waivers.ts";
import { ForgeError } from "./api.ts";
import type { Forge } from "./forge.ts";

/** The comments that ask for waivers, each with its writer's rights. */
export async function readWaiverRequests(forge: Forge, { comments }: Discussion): Promise<WaiverRequest[]> {
  const rights = new Map<string, Promise<boolean>>();
  const requests: WaiverRequest[] = [];
  for (const comment of comments) {
    const commands = commandsIn(comment.body);
    if (!commands.length) continue;
    const { writer } = comment;
    try {
      const asked = rights.get(writer.login) ?? forge.canPush(writer);
      rights.set(writer.login, asked);
      const canPush = await asked;
      requests.push({ commands, writer, canPush, lastWriter: canPush ? await forge.lastWriter(comment) : undefined });
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      requests.push({ commands, writer, canPush: { error: error.message } });
    }
  }
  return requests;
}
