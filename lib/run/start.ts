import { BadInput } from "../core/bad_input.ts";
import type { Config, Sources } from "../core/config.ts";
import { mapStrings } from "../core/data.ts";
import type { Result } from "../core/events.ts";
import { preflight } from "../core/preflight.ts";
import { createRedactor } from "../core/redact.ts";
import type { Job, Options, Start } from "../core/start.ts";
import { VERSION } from "../core/version.ts";
import { WORDING } from "../core/wording.ts";
import { loadConfig, type Loaded } from "../host/config/load.ts";
import { keyNames } from "../host/credentials.ts";
import { createJournal } from "../host/state/journal_file.ts";
import {
  type Claim,
  claimSession,
  folderOf,
  isSessionId,
  latestJournal,
  pruneSessions,
} from "../host/state/sessions.ts";
import { encodeHeader, type Journal } from "../journal/format.ts";
import { keepingInline, masked } from "./inline_secrets.ts";
import { runLive, scriptOrKeys, type Surroundings, vetDiagnostics } from "./live.ts";

export interface RunRequest {
  job: Job | ((loaded: Loaded) => Job);
  options: Options;
  sources: Sources;
  record?: string;
  sessionId?: string;
  /** The latest journal of the session to go on with. */
  after?: Journal;
  /** Adds what a program that embeds deputy brings. */
  extend?(config: Config): Config;
}

/** Starts a run: of a new session, or the next of an old one. */
export async function startRun(request: RunRequest, around: Surroundings): Promise<Result> {
  const { sources, after } = request;
  const { env, listener } = around;
  const sessionId = after?.start.sessionId ?? newSessionId(request.sessionId, around);
  const loaded = await loadConfig(sources, env);
  let claim: Claim | undefined;
  try {
    vetDiagnostics(loaded.diagnostics, listener);
    const config = request.extend?.(loaded.config) ?? loaded.config;
    const options = withoutKeys(optionsOf(request), loaded, around);
    const job = withoutKeys(typeof request.job === "function" ? request.job(loaded) : request.job, loaded, around);
    if (after) claim = claimSession(sessionId, env);
    const previous = after && await (await import("./inspect.ts")).inspectLatest(after, claim!.folder);
    const earlier = previous?.session.save() ?? [];
    const script = await scriptOrKeys(sources, preflight({ job, options, config, earlier, sources }), loaded, around);

    pruneSessions(env);
    const { folder, warning } = claim ??= claimSession(sessionId, env);
    if (warning) listener.notice?.({ kind: "warning", text: warning });
    if (script) {
      listener.notice?.({ kind: "warning", text: "the model's turns are scripted; tools, rules and hooks are real" });
    }
    const run = (previous?.journal.start.run ?? 0) + 1;
    const cwd = job.kind === "review" ? loaded.root : sources.cwd;
    const header = encodeHeader({
      version: VERSION,
      sessionId,
      run,
      startedAt: Date.now(),
      folder,
      root: loaded.root,
      cwd,
      home: loaded.home,
      scripted: !!script,
      options,
      sources: masked(sources),
      job,
      config,
      wording: WORDING,
      earlier,
    });
    // The session gets exactly what a replay will read.
    const start = JSON.parse(header) as Start;
    const stage = { start, loaded, folder, openJournal: () => createJournal(folder, run, header, request.record) };
    return await keepingInline(folder, sources, () => runLive(stage, { ...around, script }));
  } finally {
    claim?.release();
    loaded.project.dispose();
  }
}

function newSessionId(given: string | undefined, { env }: Surroundings): string {
  if (given === undefined) return crypto.randomUUID();
  if (!isSessionId(given)) throw new BadInput(`--session-id must be a UUID, not "${given}"`);
  const id = given.toLowerCase();
  if (latestJournal(folderOf(id, env))) {
    throw new BadInput(`--session-id: the session ${id} exists; use --resume to go on with it`);
  }
  return id;
}

/** Prompts are the user's own, so only provider keys are taken out of them. */
function withoutKeys<T>(value: T, { providers }: Loaded, { env }: Surroundings): T {
  const names = keyNames(providers);
  return mapStrings(value, createRedactor(Object.entries(env).filter(([name]) => names.includes(name)), names).redact);
}

/** Going on with a session keeps its main agent, whose definition may restrict it, unless another is named. */
function optionsOf({ options, after }: RunRequest): Options {
  return { ...options, agent: options.agent ?? after?.start.options.agent };
}
