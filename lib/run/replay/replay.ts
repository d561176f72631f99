/** Replay: printing a finished run again, and showing what today's configuration and files would change in it. */
import { BadInput } from "../../core/bad_input.ts";
import { isStreamed, type Result } from "../../core/runs/events.ts";
import type { End } from "../../core/runs/history.ts";
import { ENGINE } from "../../core/version.ts";
import { Shelf } from "../../host/state/shelf.ts";
import type { Entry, Recording } from "../../journal/journal.ts";
import { isJournal, refuseTranscript } from "../journals.ts";
import { SerialPort } from "../../journal/port.ts";
import { verify } from "../../journal/verify.ts";
import { forward, type RunContext, warn } from "../context.ts";
import type { CurrentCheckout } from "./current_checkout.ts";
import { type JobKind, loadJobKind, sessionFor } from "../job_kind.ts";

export interface ReplayMode {
  /** Use today's definitions and settings. */
  current?: boolean;
  /** Run tools for real, under today's rules, and compare their outcomes. */
  liveTools?: boolean;
  /** Today's checkout, for either of those. */
  cwd?: string;
}

/** Replays a finished run. Throws `Divergence` at the first difference. */
export async function replayRun(journal: Recording, mode: ReplayMode, context: RunContext): Promise<Result> {
  if (isJournal(journal) && !journal.ending) throw await unfinished(journal);
  let end: End | undefined;
  const onEntry = ({ line }: Entry): Promise<void> | undefined => {
    if (line.type === "end") end = line;
    forward(line, context.listener, journal.start);
    return line.type === "event" ? context.drained?.() : undefined;
  };
  const loadKind = (): Promise<JobKind> => loadJobKind(journal.start.job.kind, context.jobKinds);
  const play = async (checkout?: CurrentCheckout): Promise<void> => {
    if (isJournal(journal) && journal.isSameEngine) {
      const [session, shelf] = [sessionFor(await loadKind(), context.jobKinds), new Shelf()];
      const port = new SerialPort(checkout?.start ?? journal.start, session, shelf);
      await verify(journal, port, { onEntry, ignoresFacts: !!checkout, perform: checkout?.perform })
        .finally(() => shelf.close());
    } else {
      const why = isJournal(journal)
        ? `it was recorded by engine ${journal.engine}, and this release has engine ${ENGINE}`
        : "it is a Claude Code transcript";
      warn(context, `${journal.path} is not verified: ${why}. This is its recorded output`);
      if (checkout) await (await import("./across_engines.ts")).compareWithCheckout(journal, checkout, mode);
      await eachEntry(journal, onEntry);
    }
  };
  if (!mode.current && !mode.liveTools) await play();
  else if (!isJournal(journal)) throw refuseTranscript(journal.path);
  else {await (await import("./current_checkout.ts")).CurrentCheckout.use(
      journal,
      await loadKind(),
      mode,
      context,
      play,
    );}
  if (!end) throw await unfinished(journal);
  if (end.output !== undefined) context.onStoredOutput?.(end.output);
  if (!isStreamed(end.result)) context.listener.event?.(end.result);
  return end.result;
}

async function eachEntry(journal: Recording, take: (entry: Entry) => Promise<void> | void): Promise<void> {
  for await (const entries of journal.entries()) {
    for (const entry of entries) {
      const taking = take(entry);
      if (taking) await taking;
    }
  }
}

/** Reads the whole journal, since damage may be why its end was not found. */
async function unfinished(journal: Recording): Promise<BadInput> {
  let last = 1;
  await eachEntry(journal, ({ number }) => void (last = number));
  return new BadInput(`${journal.path}:${last}: the journal ends before its run did; deputy resume continues it`);
}
