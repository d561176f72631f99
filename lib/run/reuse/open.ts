import { basename, join } from "node:path";
import type { TextStore } from "../../core/text/text_store.ts";
import { BadInput } from "../../core/bad_input.ts";
import type { Result } from "../../core/runs/events.ts";
import { exists, remove } from "../../host/files.ts";
import { copyIfRecordedOver } from "../../host/state/journal_file.ts";
import { getSessionFolder, isSessionId, latestJournal } from "../../host/state/sessions.ts";
import { type RunContext, warn } from "../context.ts";
import { type Journal, journalAt } from "../journals.ts";
import type { LiveRun } from "../live.ts";
import { Recording } from "./recording.ts";
import { Reuse } from "./reuse.ts";

/** Opens the journal at `given` for a run that is about to start or resume. `finish` takes the run's result. */
export async function openReuse(
  given: string,
  live: LiveRun,
  context: RunContext,
  shelf: TextStore,
): Promise<{ reuse: Reuse; finish(result: Result): void }> {
  const { start, loaded, folder, record } = live;
  // What `--record` overwrites is kept in the session's folder, for as long as `resume` or a retry could need it.
  const copy = join(folder, `reused-${start.startedAt}.journal`);
  const journal = exists(copy) ? journalAt(copy) : findJournal(given, live, context);
  if (journal?.start.scripted) {
    throw new BadInput(`--reuse: ${given} was made with --script, so it holds no model's responses`);
  }
  if (journal && record) copyIfRecordedOver(journal.path, record, copy);
  if (!journal) warn(context, `--reuse: there is no journal at ${given}, so nothing is reused`);
  const recording = journal && await Recording.read(journal, loaded.secrets, shelf);
  if (recording && exists(copy)) recording.journal = journalAt(copy);
  const reuse = new Reuse(start, loaded, recording);
  return {
    reuse,
    finish({ terminal_reason, is_error }): void {
      if (is_error && reuse.hasUnused() && exists(copy)) {
        warn(context, `--reuse: this run failed before it had used all of ${given}, which is kept as ${copy}`);
      } else if (terminal_reason !== "signal" && terminal_reason !== "fault") remove(copy);
    },
  };
}

/** `given` is a path, whose last part may be a session's id instead. */
function findJournal(given: string, { start }: LiveRun, { env }: RunContext): Journal | undefined {
  const name = basename(given).toLowerCase();
  const path = !exists(given) && isSessionId(name) ? latestJournal(getSessionFolder(name, env)) : given;
  const journal = path && exists(path) ? journalAt(path) : undefined;
  // On a resume, a file that was missing at first may be this run's own `--record`.
  const isOwn = journal?.start.sessionId === start.sessionId && journal.start.startedAt === start.startedAt;
  return isOwn ? undefined : journal;
}
