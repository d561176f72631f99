import { resolve } from "node:path";
import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { tryStat } from "../host/files.ts";
import { LineReader, readLastLine } from "../host/state/line_reader.ts";
import { findJournal, isSessionId, latestJournal, resolveSessionAlias } from "../host/state/sessions.ts";
import { damaged, parseLine } from "../journal/format.ts";
import { Journal, type Recording } from "../journal/journal.ts";

export { keepNothing, readHistory, readResumableHistory } from "../journal/history.ts";
export type { Journal, Recording };

/** Claude Code's rows that hold no message have one of these. */
const TRANSCRIPT_KEYS = ["sessionId", "leafUuid", "parentUuid"];
const MAX_LINES_SAMPLED = 1000;

/** What a file's first lines show it to be. A transcript may start with rows of any type. */
export function identifyRecording(path: string): "journal" | "transcript" | undefined {
  const reader = new LineReader(path);
  for (let count = 0; count < MAX_LINES_SAMPLED; count++) {
    const text = reader.next();
    const row = parseLine(text ?? reader.rest()) ?? {};
    if (row.type === "header" || (row.type === "ask" && "key" in row)) return "journal";
    if (typeof row.type === "string" && TRANSCRIPT_KEYS.some((key) => key in row)) return "transcript";
    if (text === undefined) break;
  }
  return undefined;
}

/** A journal or a transcript. Undefined for a transcript that holds no message. */
export async function recordingAt(path: string): Promise<Recording | undefined> {
  if (identifyRecording(path) !== "transcript") return journalAt(path);
  return (await import("./transcript/transcript.ts")).openTranscript(path);
}

/** As `openJournal`, for a command that only reads what happened, and so takes a transcript too. */
export async function openRecording(given: string, cwd: string, env: Env): Promise<Recording> {
  const path = resolve(cwd, given);
  const recording = tryStat(path)?.isFile ? await recordingAt(path) : openJournal(given, cwd, env);
  if (!recording) throw new BadInput(`${path}: this Claude Code transcript holds no message`);
  return recording;
}

export function isJournal(recording: Recording): recording is Journal {
  return recording instanceof Journal;
}

export function refuseTranscript(path: string): BadInput {
  return new BadInput(
    `${path}: this is a Claude Code transcript, which holds too little to run again or to continue; ` +
      "deputy report, tasks, tasks show, rules audit and replay without flags can read it",
  );
}

export function journalAt(path: string): Journal {
  if (identifyRecording(path) === "transcript") throw refuseTranscript(path);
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
