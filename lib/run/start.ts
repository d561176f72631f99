// This folder joins a session to the host and a journal. This file starts a run, resume.ts continues a killed one, and
// live.ts drives both.

import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import type { Config, Sources } from "../core/runs/config.ts";
import type { Result } from "../core/runs/events.ts";
import type { Job } from "../core/runs/job.ts";
import { preflight } from "../core/agents/preflight.ts";
import type { Options } from "../core/runs/options.ts";
import { say } from "../core/text/wording.ts";
import type { Start } from "../core/runs/start.ts";
import { VERSION } from "../core/version.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import type { ConfigUse } from "../host/config/source.ts";
import {
  type Claim,
  claimSession,
  claimTemporary,
  getSessionFolder,
  isSessionId,
  latestJournal,
  pruneSessions,
} from "../host/state/sessions.ts";
import { findApiKeySource } from "../host/providers/endpoint.ts";
import { PROMPT_JOB, type PromptJob } from "../session/prompt_job.ts";
import { scriptOrKeys } from "./checks.ts";
import { type RunContext, warn } from "./context.ts";
import { keepingInline, masked } from "./inline_secrets.ts";
import type { JobKind } from "./job_kind.ts";
import type { Journal } from "./journals.ts";
import { runLive } from "./live.ts";
import { withConfig } from "./with_config.ts";
import { startsWithSlashWord } from "../core/commands/names.ts";

export interface RunRequest<J extends Job = Job> {
  kind: JobKind<J>;
  /** A job that depends on the configuration is a function of it. */
  job: J | ((loaded: LoadedConfig, context: RunContext) => Promise<J>);
  /** What decides where the project's configuration comes from. Default: a run. */
  use?: ConfigUse;
  options: Options;
  sources: Sources;
  /** The user may name a job, such as a workflow. */
  withNamedJobs?: boolean;
  record?: string;
  sessionId?: string;
  /** The latest journal of the session to go on with. */
  after?: Journal;
  /** Goes on under a new id, and leaves the session of `after` as it is. */
  forks?: boolean;
  /** False: nothing is stored, apart from `record`. */
  persists?: boolean;
  /** Adds what a program that embeds deputy brings. */
  extend?(config: Config): Config;
}

/** Starts a run: of a new session, or the next of an old one. */
export async function startRun<J extends Job>(request: RunRequest<J>, context: RunContext): Promise<Result> {
  const { after, kind, options, withNamedJobs, use = { kind: "run" } } = request;
  // A session that was begun under `--sandbox` or a trusted ref stays under it, unless another ref is named.
  const { sandbox, configRef } = after?.start.sources ?? {};
  const sources: Sources = {
    ...request.sources,
    ...sandbox && { sandbox },
    configRef: request.sources.configRef ?? configRef,
  };
  return await withConfig(
    { sources, use, job: { kind, options }, withNamedJobs },
    context,
    (loaded, context) => startLoaded(request, loaded, context),
  );
}

async function startLoaded(request: RunRequest, loaded: LoadedConfig, context: RunContext): Promise<Result> {
  const { kind, after, forks, persists = true } = request;
  const { sources, secrets } = loaded;
  const { env } = context;
  const sessionId = after && !forks ? after.start.sessionId : newSessionId(request.sessionId, context);
  let claim: Claim | undefined;
  try {
    for (const name of secrets.plainWordVariables) warn(context, say("plainWordSecret", { name }));
    let config = request.extend?.(loaded.config) ?? loaded.config;
    const options = withEarlierOptions(request);
    const job = typeof request.job === "function" ? await request.job(loaded, context) : request.job;
    if (kind.root === "main") options.agent ??= config.mainAgent;
    if (after && persists && !forks) claim = await claimSession(sessionId, env);
    const { run, earlier } = after ? await startingPoint(after, claim, env) : { run: 1, earlier: [] };
    const script = await scriptOrKeys(
      sources,
      preflight({ job, options, config, earlier, sources }, kind),
      loaded,
      context,
    );
    const sandbox = config.policy.sandbox && await import("./sandbox.ts");
    if (sandbox) config = await sandbox.withWorkingSandbox({ job, options, config, sources }, kind, env, context);

    pruneSessions(env, loaded.cleanupPeriodDays);
    const { folder, warning } = claim ??= await (persists ? claimSession(sessionId, env) : claimTemporary());
    if (warning) warn(context, warning);
    if (script) warn(context, "the model's turns are scripted; tools, rules and hooks are real");
    const cwd = kind.judgesChange ? loaded.root : sources.cwd;
    const start: Start = {
      version: VERSION,
      sessionId,
      run,
      startedAt: Date.now(),
      folder,
      root: loaded.root,
      cwd,
      home: loaded.home,
      ...config.policy.sandbox && { ownPaths: sandbox?.listOwnPaths(sources, env, folder, request.record) },
      scripted: !!script,
      apiKeySource: script ? "none" : findApiKeySource(loaded),
      plugins: loaded.plugins,
      completesMessages: true,
      ...context.budget && { sharesBudget: true },
      options,
      sources: masked(sources),
      configSource: loaded.source,
      job,
      config,
      earlier,
    };
    const live = { kind, start, loaded, folder, record: request.record };
    return await keepingInline(folder, loaded, () => runLive(live, { ...context, script }));
  } finally {
    claim?.release();
  }
}

/** Starts a run of the main agent. `typed` is the start of `prompt` that was not piped, and may name a command. */
export function startPrompt(
  { prompt, typed, ...request }: Omit<RunRequest, "kind" | "job"> & { prompt: string; typed?: string },
  context: RunContext,
): Promise<Result> {
  const isSlash = !!typed?.trimStart().startsWith("/");
  const makeJob = async (loaded: LoadedConfig, context: RunContext): Promise<PromptJob> => {
    const job: PromptJob = { kind: "prompt", prompt };
    if (!typed && startsWithSlashWord(prompt)) warn(context, "piped text names no command; pass it as the argument");
    if (!typed || !isSlash) return job;
    const call = (await import("./slash.ts")).parseCommandCall(typed, loaded, loaded.sources, context);
    const piped = prompt.slice(typed.length).replace(/^\n\n/, "");
    return call ? { ...job, command: { ...call, ...piped && { piped } } } : job;
  };
  return startRun({ ...request, kind: PROMPT_JOB, job: makeJob, withNamedJobs: isSlash }, context);
}

/** Without `claim`, the new run starts from a copy and leaves the earlier session unchanged. */
async function startingPoint(
  after: Journal,
  claim: Claim | undefined,
  env: Env,
): Promise<Pick<Start, "run" | "earlier">> {
  const { nextRunOfCopy, nextRunAfter } = await import("./earlier_session.ts");
  return await (claim ? nextRunAfter(after, claim.folder) : nextRunOfCopy(after, env));
}

function newSessionId(given: string | undefined, { env }: RunContext): string {
  if (given === undefined) return crypto.randomUUID();
  if (!isSessionId(given)) throw new BadInput(`--session-id must be a UUID, not "${given}"`);
  const id = given.toLowerCase();
  if (latestJournal(getSessionFolder(id, env))) {
    throw new BadInput(`--session-id: the session ${id} exists; use --resume to go on with it`);
  }
  return id;
}

/** Going on with a session keeps its main agent, whose definition may restrict it, unless another is named. */
function withEarlierOptions({ options, after, forks }: RunRequest): Options {
  const name = options.name ?? (forks ? undefined : after?.start.options.name);
  return { ...options, name, agent: options.agent ?? after?.start.options.agent };
}
