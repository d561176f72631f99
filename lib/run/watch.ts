import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import type { AgentHistory, History } from "../core/runs/history.ts";
import type { Message } from "../core/models/messages.ts";
import { sleep } from "../host/timers.ts";
import { getSessionFolder, isLocked } from "../host/state/sessions.ts";
import { HistoryReader, type KeepMessage, readHistory } from "../journal/history.ts";
import { isJournal, type Journal, openJournal, openRecording } from "./journals.ts";

const POLL_MS = 100;

/** A session as another process sees it. */
export interface Watched {
  journal: Journal;
  folder: string;
  state: "live" | "finished" | "killed";
}

export function watchSession(reference: string, cwd: string, env: Env): Watched {
  const first = openJournal(reference, cwd, env);
  const { sessionId, folder: recorded } = first.start;
  if (first.ending) return { journal: first, folder: recorded, state: "finished" };
  const folder = [getSessionFolder(sessionId, env), recorded].find(isLocked);
  // Read it again: a run that ended just before its lock was checked was not killed.
  const journal = folder ? first : openJournal(reference, cwd, env);
  return { journal, folder: folder ?? recorded, state: journal.ending ? "finished" : folder ? "live" : "killed" };
}

/** What has happened so far in a session, or in a transcript. No lock shows whether Claude Code is still at work. */
export async function readSession<Kept>(
  reference: string,
  cwd: string,
  env: Env,
  keep: KeepMessage<Kept>,
): Promise<{ history: History<Kept>; state: Watched["state"] | "unfinished" }> {
  const recording = await openRecording(reference, cwd, env);
  if (isJournal(recording)) {
    const { journal, state } = watchSession(reference, cwd, env);
    return { history: await readHistory(journal, keep), state };
  }
  const history = await readHistory(recording, keep);
  return { history, state: history.result?.terminal_reason === "stopped" ? "unfinished" : "finished" };
}

export function agentIn<Kept>({ start, agents }: History<Kept>, id: string): AgentHistory<Kept> {
  const found = agents.find((agent) => agent.id === id);
  if (found) return found;
  throw new BadInput(
    `the session ${start.sessionId} has no agent ${id}; it has ${agents.map(({ id }) => id).join(", ")}`,
  );
}

/** Shows an agent's messages as they are journaled, until it or its run ends. Returns its last status. */
export async function follow(
  { journal, folder }: Watched,
  id: string,
  show: (message: Message) => void,
): Promise<string> {
  const reader = new HistoryReader(journal, (message, agentId) => agentId === id && show(message));
  let isLive = true;
  const waitForMore = async (): Promise<boolean> => {
    // Once the run is gone, one more reading gets its last lines.
    const wasLive = isLive;
    await sleep(POLL_MS);
    isLive = isLocked(folder);
    return wasLive;
  };
  for await (const entries of journal.entries(waitForMore)) {
    for (const { line, number } of entries) reader.add(line, number);
    const agent = reader.agent(id);
    if (!agent?.state.activation) return agent?.state.status ?? "refused";
  }
  return "its run was killed";
}
