/** Connects a session, its journal and the host for a live run. */
import { getErrorMessage } from "../core/bad_input.ts";
import type { Input } from "../core/runs/effects.ts";
import { isStreamed, type Result, type StreamEvent } from "../core/runs/events.ts";
import type { Line } from "../core/runs/history.ts";
import { listNamesInStart } from "../core/runs/names.ts";
import { printsEvents } from "../core/runs/options.ts";
import type { Start } from "../core/runs/start.ts";
import { isOn } from "../core/settings/variables.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { Host } from "../host/host.ts";
import { LiveWorld } from "../host/live_world.ts";
import { Channel } from "../host/state/channel.ts";
import { createJournal, type JournalFile } from "../host/state/journal_file.ts";
import { removeAbandonedScratchDirs } from "../host/state/scratch.ts";
import { addSessionAlias } from "../host/state/sessions.ts";
import { Shelf } from "../host/state/shelf.ts";
import { Transcripts } from "../host/state/transcripts.ts";
import { LineEncoder } from "../journal/encoder.ts";
import { encodeHeader } from "../journal/format.ts";
import { SerialPort } from "../journal/port.ts";
import { record, reopenEffects } from "../journal/record.ts";
import { forward, type RunContext, warn } from "./context.ts";
import { type JobKind, sessionFor } from "./job_kind.ts";

export interface LiveRun {
  kind: JobKind;
  start: Start;
  loaded: LoadedConfig;
  /** The session's folder, which this process has claimed. */
  folder: string;
  /** Where the journal goes, if not into that folder. */
  record?: string;
  /** For a resume: the earlier process ended in good order, so it has exported its part of the trace. */
  wasExported?: boolean;
  /** For a resume: repairs what the killed process left on this machine. */
  repair?(host: Host): Promise<void>;
  /** For a resume by the same engine: brings the session to where it was, and opens the journal to go on with. */
  catchUp?(port: SerialPort, encoder: LineEncoder, onLine: (line: Line) => void): Promise<JournalFile>;
}

/** Runs a session against the real world, and cleans up however it ends. */
export async function runLive(live: LiveRun, context: RunContext): Promise<Result> {
  const { kind, loaded, folder, catchUp } = live;
  removeAbandonedScratchDirs();
  // All that a session, and so a model, a journal or a result, ever holds comes from its start or from an arrival.
  const { secrets } = loaded;
  secrets.spare(listNamesInStart(live.start, kind));
  const header = encodeHeader(secrets.redactAll(live.start));
  // The session gets exactly what a replay will read.
  const start: Start = JSON.parse(header);
  const channel = new Channel(folder);
  const shelf = new Shelf(folder);
  const transcripts = new Transcripts(start, shelf);
  const partials = start.options.includePartialMessages
    ? new (await import("./partial_messages.ts")).PartialMessages(start.sessionId, secrets, {
      event: (event) => forward({ type: "event", event }, context.listener, start),
    })
    : undefined;
  const { reuse, finish: finishReuse } = start.sources.reuse
    ? await (await import("./reuse/open.ts")).openReuse(start.sources.reuse, live, context, shelf)
    : {};
  const onLine = (line: Line): void => {
    reuse?.add(line);
    partials?.add(line);
    context.onFact?.(line);
    if (line.type === "event" && line.event.type === "conversation_reset") {
      addSessionAlias(folder, line.event.new_conversation_id);
    }
    if (line.type === "agent") transcripts.add(line.agent);
    if (line.type === "message") transcripts.add(line.agent, line.message);
    if (line.type === "event" && printsEvents(start.options)) writeOutputFile(line.event, transcripts, context);
    if (line.type === "notice" && line.notice.kind === "answer") channel.answer(line.notice.ticket, line.notice);
    else forward(line, context.listener, start);
  };

  const encoder = new LineEncoder(start);
  const port = new SerialPort(start, sessionFor(kind, context.jobKinds), shelf);
  if (!catchUp) encoder.skip(header);
  const tracing = isOn(loaded.providerEnv.CLAUDE_CODE_ENABLE_TELEMETRY)
    ? (await import("./tracing.ts")).startTracing(start, loaded, context)
    : undefined;
  const caughtUp = await catchUp?.(port, encoder, (line) => {
    tracing?.add(line);
    onLine(line);
  });
  if (live.wasExported) tracing?.forgetEnded();
  const host = new Host({
    ...context,
    loaded,
    cwd: start.cwd,
    folder,
    ...kind.equipHost?.(start.job, start.cwd, loaded),
    beforeHook: () => transcripts.flush(),
    reuse: reuse?.answer,
    watch: partials?.watch,
    warn: (text) => warn(context, text),
  });
  const world = new LiveWorld(host.perform, secrets, port.now() + (context.spentMs?.() ?? 0));
  const inject = (input: Input): void => world.inject(input);
  const undo = [caughtUp?.close, () => host.processes.killAll(), () => shelf.close()];
  try {
    context.onLoaded?.(start, loaded);
    // Signals are caught first, so that none leaves a journal with no result.
    undo.push(context.attach?.(inject), channel.listen(inject));
    await live.repair?.(host);
    const journal = caughtUp ?? await createJournal(folder, start.run, header, live.record);
    if (!caughtUp) undo.push(journal.close);
    const logLine = context.debug && (await import("./debug_log.ts")).startDebugLog(start, context.debug);
    const observe = (line: Line): void => {
      tracing?.add(line);
      logLine?.(line);
    };
    const recording = { encoder, append: journal.append, onFact: onLine, onLine: observe, render: context.render };
    const result = await record(port, caughtUp ? reopenEffects(port, world) : world, recording);
    await Promise.all([host.close(), tracing?.send()]);
    finishReuse?.(result);
    if (!isStreamed(result)) context.listener.event?.(result);
    return result;
  } finally {
    for (const step of undo) step?.();
  }
}

/** A `task_notification` names the child's transcript, which must be there by the time that the event is read. */
function writeOutputFile(event: StreamEvent, transcripts: Transcripts, context: RunContext): void {
  if (event.type !== "system" || event.subtype !== "task_notification") return;
  try {
    transcripts.flush(String(event.task_id));
  } catch (error) {
    warn(context, `the transcript of agent ${event.task_id} could not be written: ${getErrorMessage(error)}`);
  }
}
