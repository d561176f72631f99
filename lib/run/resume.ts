import { BadInput } from "../core/bad_input.ts";
import type { Sources } from "../core/config.ts";
import type { Result } from "../core/events.ts";
import { preflight } from "../core/preflight.ts";
import { loadConfig, type Loaded } from "../host/config/load.ts";
import { realDir } from "../host/files.ts";
import { pointTo, reopenJournal } from "../host/state/journal_file.ts";
import { claimSession, latestJournal } from "../host/state/sessions.ts";
import { isWhole, type Journal, resultOf } from "../journal/format.ts";
import { readJournal, replayerFor } from "./inspect.ts";
import { runLive, scriptOrKeys, type Surroundings } from "./live.ts";
import { replayRun } from "./replay.ts";

/**
 * Continues a killed run in its own journal, under the configuration that it recorded. Files are read again only for
 * what no journal holds: keys, endpoints, and the environment of tools and MCP servers.
 */
export async function resumeRun(known: Journal, overrides: Partial<Sources>, around: Surroundings): Promise<Result> {
  const { folder, release } = claimSession(known.start.sessionId, around.env);
  let loaded: Loaded | undefined;
  try {
    // Another process may have added to it before the claim.
    const journal = readJournal(known.path);
    const { path, start } = journal;
    if (resultOf(journal)) {
      around.listener.notice?.({
        kind: "warning",
        text: "this run had ended, and this is its result; run --resume gives it a new prompt",
      });
      return await replayRun(journal, {}, around);
    }
    if (latestJournal(folder, start.run + 1)) {
      throw new BadInput(`${path}: a later run of this session has taken over from this one`);
    }
    realDir(start.cwd, `${path}:1: the session's directory`);
    const sources = { ...start.sources, ...overrides };
    loaded = await loadConfig(sources, around.env);
    const script = await scriptOrKeys(sources, preflight(start), loaded, around);
    pointTo(path, folder, start.run);
    return await runLive({
      start,
      loaded,
      folder,
      openJournal: () => reopenJournal(path, isWhole),
      catchUp: (gate, session) => replayerFor(path, gate, session).feed(journal.lines),
    }, { ...around, script });
  } finally {
    release();
    loaded?.project.dispose();
  }
}
