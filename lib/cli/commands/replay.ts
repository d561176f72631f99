import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { realDir } from "../../host/files.ts";
import { openRecording } from "../../run/journals.ts";
import { type ReplayMode, replayRun } from "../../run/replay/replay.ts";
import type { Io } from "../io.ts";
import { present } from "../present.ts";

export async function replay(io: Io, file: string, flags: ReplayMode): Promise<number> {
  if (flags.cwd && !flags.current && !flags.liveTools) throw new BadInput("--cwd goes with --current or --live-tools");
  const journal = await openRecording(file, io.cwd, io.env);
  const mode = { ...flags, cwd: realDir(resolve(io.cwd, flags.cwd ?? "."), "--cwd") };
  return (await present(io, journal.start.options, false, (context) => replayRun(journal, mode, context))).exit_code;
}
