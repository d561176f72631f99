import { BadInput } from "../core/bad_input.ts";
import type { Message } from "../core/messages.ts";
import type { Env } from "../core/settings/merge.ts";
import { sleep } from "../host/live_world.ts";
import { JournalTail } from "../host/state/journal_file.ts";
import { isLocked } from "../host/state/lock.ts";
import { folderOf } from "../host/state/sessions.ts";
import { decodeLine, type Journal, resultOf } from "../journal/format.ts";
import type { AgentView } from "../session/session.ts";
import { Inspection, openJournal } from "./inspect.ts";

const POLL_MS = 100;

/** A session as another process sees it: by replaying as much of its journal as there is. */
export interface Watched {
  journal: Journal;
  folder: string;
  state: "live" | "finished" | "killed";
  agents(): Promise<AgentView[]>;
  agent(id: string): Promise<AgentView>;
}

export function watchSession(reference: string, cwd: string, env: Env): Watched {
  const first = openJournal(reference, cwd, env);
  const { sessionId, folder: recorded } = first.start;
  const folder = [folderOf(sessionId, env), recorded].find(isLocked);
  // A run that ended between the reading and the look at its lock was not killed.
  const journal = folder || resultOf(first) ? first : openJournal(reference, cwd, env);
  const state = resultOf(journal) ? "finished" : folder ? "live" : "killed";
  const agents = async (): Promise<AgentView[]> =>
    (await new Inspection(journal).toEnd()).session.agents().map((one) =>
      one.status === "running" && state === "killed" ? { ...one, status: "stopped" } : one
    );
  const agent = async (id: string): Promise<AgentView> => {
    const all = await agents();
    const found = all.find((one) => one.id === id);
    if (!found) {
      throw new BadInput(`the session ${sessionId} has no agent ${id}; it has ${all.map((one) => one.id).join(", ")}`);
    }
    return found;
  };
  return { journal, folder: folder ?? recorded, state, agents, agent };
}

/** Shows an agent's messages as they are journaled, until it or its run ends. Returns its last status. */
export async function follow(
  { journal, folder }: Watched,
  id: string,
  show: (messages: Message[]) => void,
): Promise<string> {
  const { session, replayer } = new Inspection(journal);
  const tail = new JournalTail(journal.path);
  try {
    for (let [number, shown] = [0, 0];; await sleep(POLL_MS)) {
      const isLive = isLocked(folder);
      await replayer.feed(
        tail.newLines().flatMap((text) => ++number > 1 ? decodeLine(text, journal.path, number) : []),
      );
      const agent = session.agents().find((one) => one.id === id);
      show(agent?.history.slice(shown) ?? []);
      shown = agent?.history.length ?? 0;
      if (agent?.status !== "running") return agent?.status ?? "refused";
      if (!isLive) return "its run was killed";
    }
  } finally {
    tail.close();
  }
}
