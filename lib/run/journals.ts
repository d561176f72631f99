import { resolve } from "node:path";
import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { LineReader, readLastLine } from "../host/state/line_reader.ts";
import { findJournal, isSessionId, latestJournal, resolveSessionAlias } from "../host/state/sessions.ts";
import { damaged } from "../journal/format.ts";
import { Journal } from "../journal/journal.ts";

export { readHistory } from "../journal/history.ts";
export type { Journal };

export function journalAt(path: string): Journal {
  const journal = new Journal({ path, open: () => new LineReader(path), lastLine: () => readLastLine(path).text });
  if (!isSessionId(journal.start.sessionId)) throw damaged(path, 1, "its session id is not a UUID");
  return journal;
}

/** The journal that a path or a session id means. */
export function openJournal(given: string, cwd: string, env: Env): Journal {
  const reference = resolveSessionAlias(given, env);
  const path = resolve(cwd, reference);
  const journal = journalAt(findJournal(reference, path, env));
  if (journal.path !== path && !journal.start.sessionId.startsWith(reference.toLowerCase())) {
    throw new BadInput(`${journal.path}: the recording of session ${reference} has been replaced by that of another`);
  }
  return journal;
}

/** The journal of a session's latest run. `known` may be older: it was opened before the session was claimed. */
export function openLatestJournal(known: Journal, folder: string): Journal {
  let journal: Journal;
  try {
    journal = journalAt(latestJournal(folder) ?? known.path);
  } catch (error) {
    throw new BadInput(`the session's latest journal cannot be used: ${getErrorMessage(error)}`);
  }
  const isLater = journal.start.sessionId === known.start.sessionId && journal.start.run >= known.start.run;
  return isLater ? journal : known;
}
