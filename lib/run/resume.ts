import { BadInput } from "../core/bad_input.ts";
import type { Result } from "../core/events.ts";
import { preflight } from "../core/preflight.ts";
import { loadConfig, type Loaded } from "../host/config/load.ts";
import { realDir } from "../host/files.ts";
import { createJournal, pointTo, reopenJournal } from "../host/state/journal_file.ts";
import { claimSession, latestJournal } from "../host/state/sessions.ts";
import { encodeHeader, encodeLine, isWhole, type Journal, resultOf } from "../journal/format.ts";
import { readJournal, replayerFor } from "./inspect.ts";
import { keepingInline, keptInline } from "./inline_secrets.ts";
import { runLive, scriptOrKeys, type Stage, type Surroundings } from "./live.ts";
import { replayRun } from "./replay.ts";

/**
 * Continues a killed run in its own journal, under the configuration that it recorded. Files are read again only for
 * what no journal holds: keys, endpoints, and the environment of tools and MCP servers.
 */
export async function resumeRun(known: Journal, mcpConfigs: string[], around: Surroundings): Promise<Result> {
  const { folder, release } = claimSession(known.start.sessionId, around.env);
  let loaded: Loaded | undefined;
  try {
    // Another process may have added to it before the claim.
    const found = readJournal(known.path);
    const result = resultOf(found);
    if (result && result.terminal_reason !== "signal") {
      const text = "this run had ended, and this is its result; run --resume gives it a new prompt";
      around.listener.notice?.({ kind: "warning", text });
      return await replayRun(found, {}, around);
    }
    if (latestJournal(folder, found.start.run + 1)) {
      throw new BadInput(`${found.path}: a later run of this session has taken over from this one`);
    }
    realDir(found.start.cwd, `${found.path}:1: the session's directory`);
    const given = keptInline(folder) ?? found.start.sources;
    const sources = { ...given, mcpConfigs: [...given.mcpConfigs, ...mcpConfigs] };
    loaded = await loadConfig(sources, around.env);
    const script = await scriptOrKeys(sources, preflight(found.start), loaded, around);

    const { path, start, lines } = result ? rewound(found, folder) : found;
    pointTo(path, folder, start.run);
    const stage: Stage = {
      start,
      loaded,
      folder,
      openJournal: () => reopenJournal(path, isWhole),
      catchUp: (gate, session) => replayerFor(path, gate, session).feed(lines),
    };
    return await keepingInline(folder, sources, () => runLive(stage, { ...around, script }));
  } finally {
    release();
    loaded?.project.dispose();
  }
}

/** A run that a signal ended has its result, which stays. The session's next journal takes up from just before that. */
function rewound({ path, start, lines }: Journal, folder: string): Journal {
  const at = lines.findIndex((line) => line.type === "input" && line.input.type === "signal");
  if (lines.slice(at).some((line) => line.type === "got" && "kept" in line.outcome && !line.outcome.kept)) {
    throw new BadInput(`${path}: the run removed its worktrees as it stopped; go on with it through run --resume`);
  }
  const run = start.run + 1;
  createJournal(folder, run, encodeHeader({ ...start, run }) + lines.slice(0, at).map(encodeLine).join("")).close();
  return readJournal(latestJournal(folder)!);
}
