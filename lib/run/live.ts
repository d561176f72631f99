import { BadInput } from "../core/bad_input.ts";
import type { Sources } from "../core/config.ts";
import { type Diagnostic, formatDiagnostic, isError } from "../core/diagnostic.ts";
import type { Input } from "../core/effects.ts";
import type { Listener, Result } from "../core/events.ts";
import type { Route } from "../core/models/route.ts";
import type { Script } from "../core/script.ts";
import type { Env } from "../core/settings/merge.ts";
import type { Start } from "../core/start.ts";
import type { Loaded } from "../host/config/load.ts";
import { endpointOf } from "../host/credentials.ts";
import { readText } from "../host/files.ts";
import { type Callbacks, Host, type HostOptions } from "../host/host.ts";
import { LiveWorld } from "../host/live_world.ts";
import { Channel } from "../host/state/channel.ts";
import type { JournalFile } from "../host/state/journal_file.ts";
import { Transcripts } from "../host/state/transcripts.ts";
import { SerialGate } from "../journal/gate.ts";
import { record, reopen } from "../journal/record.ts";
import { Session } from "../session/session.ts";

/** What a caller brings to a run, apart from what to do. */
export interface Surroundings {
  env: Env;
  listener: Listener;
  /** Hands over the means to interrupt the run; returns how to undo that. */
  attach?(inject: (input: Input) => void): () => void;
  script?: Script;
  fetch?: typeof globalThis.fetch;
  fetchFor?: HostOptions["fetchFor"];
  callbacks?: Callbacks;
}

export interface Stage {
  start: Start;
  loaded: Loaded;
  /** The session's folder, which this process has claimed. */
  folder: string;
  openJournal(): JournalFile;
  /** For a resume: brings the session to where the killed process left it. */
  catchUp?(gate: SerialGate, session: Session): Promise<void>;
}

const MOST_WARNINGS = 10;
const MOST_SCRIPT_BYTES = 64 * 2 ** 20;

/** Runs a session against the real world, and cleans up however it ends. */
export async function runLive(
  { start, loaded, folder, openJournal, catchUp }: Stage,
  around: Surroundings,
): Promise<Result> {
  const channel = new Channel(folder);
  const session = new Session(start, {
    event: around.listener.event,
    notice: (notice) =>
      notice.kind === "answer" ? channel.answer(notice.ticket, notice) : around.listener.notice?.(notice),
  });
  const transcripts = new Transcripts(start.sessionId);
  const host = new Host({
    ...around,
    loaded,
    cwd: start.cwd,
    folder,
    beforeHook: () => transcripts.flush(session.agents()),
  });
  // A new session says nothing until its journal exists. A killed one's journal is not touched until it has replayed.
  const fresh = catchUp ? undefined : openJournal();
  const gate = new SerialGate((gate) => session.play(gate));
  await catchUp?.(gate, session);
  if (catchUp) host.processes.killAll(true);
  const journal = fresh ?? openJournal();

  const world = new LiveWorld(host.perform, gate.now());
  const inject = (input: Input): void => world.inject(input);
  const undo = [channel.listen(inject), around.attach?.(inject)];
  try {
    const result = await record(gate, catchUp ? reopen(gate, world, journal.append) : world, journal.append);
    await host.close();
    around.listener.event?.(result);
    return result;
  } finally {
    host.processes.killAll();
    journal.close();
    for (const step of undo) step?.();
  }
}

/** Errors in agent files stop a run. Warnings are passed on, up to a point. */
export function vetDiagnostics(diagnostics: readonly Diagnostic[], listener: Listener): void {
  const errors = diagnostics.filter(isError);
  if (errors.length) throw new BadInput(errors.slice(0, MOST_WARNINGS).map(formatDiagnostic).join("\n"));
  const texts = diagnostics.filter(({ code }) => code !== "shadowed").map((one) =>
    formatDiagnostic(one).replace(": warning:", ":")
  );
  const rest = texts.length > MOST_WARNINGS ? [`${texts.length - MOST_WARNINGS} more; deputy lint lists them all`] : [];
  for (const text of [...texts.slice(0, MOST_WARNINGS), ...rest]) listener.notice?.({ kind: "warning", text });
}

/** The script that stands in for the model. Without one, every route must have its key. */
export async function scriptOrKeys(
  sources: Sources,
  routes: readonly Route[],
  loaded: Loaded,
  around: Surroundings,
): Promise<Script | undefined> {
  if (around.script) return around.script;
  if (sources.script) {
    const [{ parseYaml }, { parseScript }] = await Promise.all([
      import("../core/yaml.ts"),
      import("../core/script_file.ts"),
    ]);
    return parseScript(parseYaml(readText(sources.script, sources.script, MOST_SCRIPT_BYTES), sources.script));
  }
  for (const { provider } of routes) endpointOf(provider, loaded.providers, around.env);
  return undefined;
}
