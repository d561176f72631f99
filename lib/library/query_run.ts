import { resolve } from "node:path";
import process from "node:process";
import type { Env } from "../core/data.ts";
import { parseScript } from "../core/models/script_file.ts";
import { AUTO_WARNING, isAuto } from "../core/permissions/mode.ts";
import type { StreamEvent } from "../core/runs/events.ts";
import { realDir } from "../host/files.ts";
import { JOB_KINDS } from "../job_kinds.ts";
import type { RunContext } from "../run/context.ts";
import { sessionToContinue, sessionToResume } from "../run/earlier_session.ts";
import { splitEmbedding } from "../run/embedding.ts";
import { optionsOf, type QueryOptions, sourcesOf } from "./query_options.ts";
import type { RunRequest } from "../run/start.ts";

export interface QueryRun {
  request: Omit<RunRequest, "kind" | "job">;
  context: RunContext;
}

/** All that a run takes from the options of `query()`, apart from the prompt. Aborting `left` ends it, as `signal` does. */
export function queryRunOf(given: QueryOptions, event: (event: StreamEvent) => void, left: AbortSignal): QueryRun {
  const options = optionsOf(given);
  if (isAuto(given.permissionMode)) given.onWarning?.(`permissionMode ${AUTO_WARNING}`);
  const env = given.env ?? process.env as Env;
  const { callbacks, extend } = splitEmbedding(given);
  const cwd = realDir(resolve(given.cwd ?? "."), "cwd");
  const resumed = given.resume === undefined ? undefined : sessionToResume(given.resume, resolve("."), cwd, env);
  const signals = [left, given.signal];
  return {
    request: {
      options,
      sources: sourcesOf(given, cwd),
      record: given.record && resolve(given.record),
      sessionId: given.sessionId,
      after: given.continue ? sessionToContinue(cwd, env) : resumed,
      forks: given.forkSession,
      persists: given.persistSession,
      extend,
    },
    context: {
      env,
      callbacks,
      fetch: given.fetch,
      script: given.script && parseScript({ path: "script", value: given.script, lineOf: () => 1 }),
      jobKinds: JOB_KINDS,
      listener: { event, notice: (notice) => notice.kind === "warning" && given.onWarning?.(notice.text) },
      attach(inject): () => void {
        const stop = (): void => inject({ type: "signal", signal: "SIGINT" });
        for (const signal of signals) signal?.addEventListener("abort", stop);
        if (signals.some((signal) => signal?.aborted)) stop();
        return () => signals.forEach((signal) => signal?.removeEventListener("abort", stop));
      },
    },
  };
}
