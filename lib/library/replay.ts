import { resolve } from "node:path";
import type { Env } from "../core/data.ts";
import type { StreamEvent } from "../core/runs/events.ts";
import { realDir } from "../host/files.ts";
import { JOB_KINDS } from "../job_kinds.ts";
import type { AnyResult } from "../review/core/result.ts";
import { openRecording } from "../run/journals.ts";
import { replayRun } from "../run/replay/replay.ts";
import { readEnv } from "./sdk/read_options.ts";
import { warnOfUnknown } from "./unknown_options.ts";

/** The flags of `deputy replay`. An unknown key is a warning on the console. */
export interface ReplayOptions {
  /** Use today's agents and settings in place of the recorded ones. */
  current?: boolean;
  /** Really run the tools, writes included, under today's rules, and compare their results. */
  liveTools?: boolean;
  /** The checkout for `current` and `liveTools`. */
  cwd?: string;
  /** Replaces the process's own variables. */
  env?: Env;
}

/** Replays a recording offline. Throws `Divergence` at the first difference, and `BadInput` for a damaged journal. */
export async function replay(
  journal: string,
  options: ReplayOptions = {},
): Promise<{ result: AnyResult; events: StreamEvent[] }> {
  warnOfUnknown("replay", options, ["current", "liveTools", "cwd", "env"]);
  const env = readEnv(options.env);
  const events: StreamEvent[] = [];
  const mode = { ...options, cwd: realDir(resolve(options.cwd ?? "."), "cwd") };
  const result = await replayRun(await openRecording(journal, resolve("."), env), mode, {
    env,
    jobKinds: JOB_KINDS,
    listener: { event: (event) => events.push(event) },
  });
  return { result, events };
}
