import { resolve } from "node:path";
import process from "node:process";
import type { Result, StreamEvent } from "../core/runs/events.ts";
import { parseScript } from "../core/models/script_file.ts";
import { AUTO_WARNING, isAuto } from "../core/permissions/mode.ts";
import type { Env } from "../core/settings/merge.ts";
import { realDir } from "../host/files.ts";
import { sessionToContinue, sessionToResume } from "./earlier_session.ts";
import { splitEmbedding } from "./embedding.ts";
import { openJournal } from "./journals.ts";
import { optionsOf, QUERY_OPTIONS, type QueryOptions, sourcesOf } from "./query_options.ts";
import { replayRun } from "./replay/replay.ts";
import { type RunRequest, startRun } from "./start.ts";
import { warnOfUnknown } from "./unknown_options.ts";

/**
 * Runs a main agent and yields the `stream-json` events, of which the last is the result. Throws `BadInput` where the
 * command line would exit 2.
 */
export async function* query(given: QueryOptions): AsyncGenerator<StreamEvent, void> {
  const events: StreamEvent[] = [];
  let wake = (): void => {};
  let isOver = false;
  const left = new AbortController();
  const running = run(given, [left.signal, given.signal], (event) => {
    // A copy, so that nothing done to it can reach the session.
    events.push(structuredClone(event));
    wake();
  });
  running.catch(() => {}).then(() => {
    isOver = true;
    wake();
  });
  try {
    while (events.length || !isOver) {
      if (events.length) yield* events.splice(0);
      else await new Promise<void>((resolve) => wake = resolve);
    }
  } finally {
    left.abort();
    await running;
  }
}

async function run(
  given: QueryOptions,
  signals: (AbortSignal | undefined)[],
  event: (event: StreamEvent) => void,
): Promise<Result> {
  const options = optionsOf(given);
  warnOfUnknown("query", given, Object.keys(QUERY_OPTIONS), given.onWarning);
  if (isAuto(given.permissionMode)) given.onWarning?.(`permissionMode ${AUTO_WARNING}`);
  const env = given.env ?? process.env as Env;
  const { callbacks, extend } = splitEmbedding(given);
  const cwd = realDir(resolve(given.cwd ?? "."), "cwd");
  const resumed = given.resume === undefined ? undefined : sessionToResume(given.resume, resolve("."), cwd, env);
  const request: RunRequest = {
    job: { kind: "prompt", prompt: given.prompt },
    typed: given.prompt,
    options,
    sources: sourcesOf(given, cwd),
    record: given.record && resolve(given.record),
    sessionId: given.sessionId,
    after: given.continue ? sessionToContinue(cwd, env) : resumed,
    forks: given.forkSession,
    persists: given.persistSession,
    extend,
  };
  return await startRun(request, {
    env,
    callbacks,
    fetch: given.fetch,
    script: given.script && parseScript({ path: "script", value: given.script, lineOf: () => 1 }),
    listener: { event, notice: (notice) => notice.kind === "warning" && given.onWarning?.(notice.text) },
    attach(inject) {
      const stop = (): void => inject({ type: "signal", signal: "SIGINT" });
      for (const signal of signals) signal?.addEventListener("abort", stop);
      if (signals.some((signal) => signal?.aborted)) stop();
      return () => signals.forEach((signal) => signal?.removeEventListener("abort", stop));
    },
  });
}

export interface ReplayOptions {
  current?: boolean;
  liveTools?: boolean;
  cwd?: string;
  env?: Env;
}

/** Replays a recording offline. Throws `Divergence` at the first difference, and `BadInput` for a damaged journal. */
export async function replay(
  journal: string,
  options: ReplayOptions = {},
): Promise<{ result: Result; events: StreamEvent[] }> {
  warnOfUnknown("replay", options, ["current", "liveTools", "cwd", "env"]);
  const env = options.env ?? process.env as Env;
  const events: StreamEvent[] = [];
  const mode = { ...options, cwd: realDir(resolve(options.cwd ?? "."), "cwd") };
  const result = await replayRun(openJournal(journal, resolve("."), env), mode, {
    env,
    listener: { event: (event) => events.push(event) },
  });
  return { result, events };
}
