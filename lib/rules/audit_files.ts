/** Finds the recordings that the arguments of `deputy rules audit` name. */
import { basename, dirname, join, resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { entriesIn, tryStat } from "../host/files.ts";
import { getSessionFolder, isSessionId, listRuns, locateRunJournal } from "../host/state/sessions.ts";
import { identifyRecording, openRecording, type Recording, recordingAt } from "../run/journals.ts";

const UNSEARCHED = [".git", "node_modules"];

/** Each argument is a file, a folder or a session's id. Throws `BadInput` for one that holds no recording. */
export async function* openRecordings(given: readonly string[], cwd: string, env: Env): AsyncGenerator<Recording> {
  const seen = new Set<string>();
  for (const name of given) {
    const folder = resolve(cwd, name);
    let isEmpty = true;
    for await (const recording of tryStat(folder)?.isDirectory ? openBelow(folder) : openNamed(name, cwd, env)) {
      isEmpty = false;
      if (!seen.has(recording.path)) yield recording;
      seen.add(recording.path);
    }
    if (isEmpty) throw new BadInput(`${name}: this folder holds no journal and no Claude Code transcript`);
  }
}

/** A file is one run. A session's id means all its runs, each of which has a journal of its own. */
async function* openNamed(name: string, cwd: string, env: Env): AsyncGenerator<Recording> {
  const latest = await openRecording(name, cwd, env);
  const { sessionId } = latest.start;
  const folder = getSessionFolder(sessionId, env);
  for (const run of tryStat(resolve(cwd, name))?.isFile ? [] : listRuns(folder).slice(0, -1)) {
    const path = locateRunJournal(folder, run);
    const earlier = tryStat(path)?.isFile ? await recordingAt(path) : undefined;
    if (earlier?.start.sessionId !== sessionId || earlier.start.run !== run) {
      throw new BadInput(`${path}: the journal of run ${run} of session ${name} is gone; name the other runs' files`);
    }
    yield earlier;
  }
  yield latest;
}

async function* openBelow(folder: string): AsyncGenerator<Recording> {
  for (const { name, isDirectory } of entriesIn(folder)) {
    const path = join(folder, name);
    if (isDirectory && !UNSEARCHED.includes(name) && !isPartOfSession(path)) yield* openBelow(path);
    if (!name.endsWith(".jsonl") || !tryStat(path)?.isFile || !identifyRecording(path)) continue;
    const recording = await recordingAt(path);
    if (recording) yield recording;
  }
}

/** A transcript's children are read with it, and a journal holds all that deputy writes for hooks to read. */
function isPartOfSession(folder: string): boolean {
  const [name, parent] = [basename(folder), dirname(folder)];
  return name === "subagents" ? !!tryStat(`${parent}.jsonl`) : name === "agents" && isSessionId(basename(parent));
}
