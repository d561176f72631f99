import { resolve } from "node:path";
import { BadInput, messageOf } from "../core/bad_input.ts";
import type { Listener } from "../core/events.ts";
import type { Env } from "../core/settings/merge.ts";
import type { Start } from "../core/start.ts";
import { readJournalText } from "../host/state/journal_file.ts";
import { findJournal, isSessionId, latestJournal } from "../host/state/sessions.ts";
import { damaged, type Journal, parseJournal } from "../journal/format.ts";
import { SerialGate } from "../journal/gate.ts";
import { type Comparison, Replayer } from "../journal/replay.ts";
import { Session } from "../session/session.ts";

export type { AgentView } from "../session/session.ts";
export type { Journal };

export function readJournal(path: string): Journal {
  const journal = parseJournal(readJournalText(path), path);
  if (!isSessionId(journal.start.sessionId)) throw damaged(path, 1, "its session id is not a UUID");
  return journal;
}

/** The journal that a path or a session id means. */
export function openJournal(reference: string, cwd: string, env: Env): Journal {
  const path = resolve(cwd, reference);
  const journal = readJournal(findJournal(reference, path, env));
  if (journal.path !== path && !journal.start.sessionId.startsWith(reference.toLowerCase())) {
    throw new BadInput(`${journal.path}: the recording of session ${reference} has been replaced by that of another`);
  }
  return journal;
}

/** A session that is fed from a journal, and does nothing for real. */
export class Inspection {
  readonly session: Session;
  readonly gate: SerialGate;
  readonly replayer: Replayer;

  constructor(
    readonly journal: Journal,
    listener: Listener = {},
    start: Start = journal.start,
    perform?: Comparison["perform"],
  ) {
    this.session = new Session(start, listener);
    this.gate = new SerialGate((gate) => this.session.play(gate));
    this.replayer = replayerFor(journal.path, this.gate, this.session, perform);
  }

  async toEnd(): Promise<this> {
    await this.replayer.feed(this.journal.lines);
    return this;
  }
}

export function replayerFor(
  path: string,
  gate: SerialGate,
  session: Session,
  perform?: Comparison["perform"],
): Replayer {
  return new Replayer(gate, { path, perform, typeOf: (id) => session.agents().find((agent) => agent.id === id)?.type });
}

/** A session as its latest run left it. `known` may be older: it was read before the session was claimed. */
export async function inspectLatest(known: Journal, folder: string): Promise<Inspection> {
  let journal: Journal;
  try {
    journal = readJournal(latestJournal(folder) ?? known.path);
  } catch (error) {
    throw new BadInput(`the session's latest journal cannot be used: ${messageOf(error)}`);
  }
  const isLater = journal.start.sessionId === known.start.sessionId && journal.start.run >= known.start.run;
  return await new Inspection(isLater ? journal : known).toEnd();
}
