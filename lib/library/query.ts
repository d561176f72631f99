import { resolve } from "node:path";
import process from "node:process";
import { BadInput } from "../core/bad_input.ts";
import { type Env, isFields } from "../core/data.ts";
import type { StreamEvent } from "../core/runs/events.ts";
import { RESTRICTING_SDK_OPTIONS } from "../core/support/sdk_options.ts";
import { realDir } from "../host/files.ts";
import { JOB_KINDS } from "../job_kinds.ts";
import type { AnyResult } from "../review/core/result.ts";
import { eventStream } from "./event_stream.ts";
import { openJournal } from "../run/journals.ts";
import { QUERY_OPTIONS, type QueryOptions } from "./query_options.ts";
import { queryRunOf } from "./query_run.ts";
import { replayRun } from "../run/replay/replay.ts";
import { sdkQuery } from "./sdk/query.ts";
import type { Query, SdkQueryArguments } from "./sdk/types.ts";
import { startPrompt } from "../run/start.ts";
import { warnOfUnknown } from "./unknown_options.ts";

/**
 * Runs a main agent and yields the `stream-json` events, of which the last is the result. Throws `BadInput` where the
 * command line would exit 2. It takes either the Agent SDK's `{prompt, options}`, or the prompt and deputy's options in
 * one flat object.
 */
export function query(given: QueryOptions & { options?: never }): AsyncGenerator<StreamEvent, void>;
export function query(given: SdkQueryArguments): Query;
export function query(given: QueryOptions | SdkQueryArguments): AsyncGenerator<StreamEvent, void> {
  const isSdkShape = isFields(given) && ("options" in given || Symbol.asyncIterator in Object(given.prompt));
  return isSdkShape ? sdkQuery(given as SdkQueryArguments) : flatQuery(given as QueryOptions);
}

async function* flatQuery(given: QueryOptions): AsyncGenerator<StreamEvent, void> {
  yield* eventStream((emit, left) => {
    const { request, context } = queryRunOf(given, emit, left);
    const misplaced = Object.entries(given)
      .find(([name, value]) => RESTRICTING_SDK_OPTIONS.includes(name) && value !== undefined);
    if (misplaced) throw new BadInput(`${misplaced[0]} is an option of the Agent SDK; use query({prompt, options})`);
    warnOfUnknown("query", given, Object.keys(QUERY_OPTIONS), given.onWarning);
    return startPrompt({ ...request, prompt: given.prompt, typed: given.prompt }, context);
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
): Promise<{ result: AnyResult; events: StreamEvent[] }> {
  warnOfUnknown("replay", options, ["current", "liveTools", "cwd", "env"]);
  const env = options.env ?? process.env as Env;
  const events: StreamEvent[] = [];
  const mode = { ...options, cwd: realDir(resolve(options.cwd ?? "."), "cwd") };
  const result = await replayRun(openJournal(journal, resolve("."), env), mode, {
    env,
    jobKinds: JOB_KINDS,
    listener: { event: (event) => events.push(event) },
  });
  return { result, events };
}
