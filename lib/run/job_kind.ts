import type { GenericSchema } from "npm:valibot@1.6.0";
import type { NamedJob } from "../core/runs/config.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { runSession } from "../session/session.ts";
import type { Result } from "../core/runs/events.ts";
import type { EffectPort } from "../core/runs/effects.ts";
import type { Start } from "../core/runs/start.ts";
import { BadInput } from "../core/bad_input.ts";
import { lookUp, quote } from "../core/data.ts";
import { RELEASE_JOB, SEND_JOB } from "../session/order_jobs.ts";
import { PROMPT_JOB } from "../session/prompt_job.ts";
import type { HostEquipment } from "../host/host.ts";
import type { SessionJob } from "../session/job.ts";
import type { Job } from "../core/runs/job.ts";

/** All that the engine knows of a kind of job. A feature adds one of these, and a row in `lib/job_kinds.ts`. */
export interface JobKind<J extends Job = Job> extends SessionJob<J> {
  /**
   * It judges the change in the repository. It then runs in the repository's root, and the work tree never configures
   * it.
   */
  judgesChange?: true;
  /** The shape of its table in the settings, `deputy.KIND`. */
  settings?: GenericSchema;
  /** What it adds to this machine's side of a run. */
  equipHost?(job: J, cwd: string, loaded: LoadedConfig): HostEquipment;
  /** Finds the named jobs of this kind in the user's files. Their faults do not stop a run that does not use them. */
  readNamedJobs?(loaded: LoadedConfig): Promise<NamedJob[]>;
  /** Brings a job that an earlier engine stored to today's shape. */
  migrate?(job: J): J;
}

/** The kinds that features add, by name. Each is loaded when it is first needed. */
export type JobKinds = Readonly<Record<string, () => Promise<JobKind>>>;

const OWN_KINDS: Record<string, JobKind> = { prompt: PROMPT_JOB, send: SEND_JOB, release: RELEASE_JOB };

/** Throws `BadInput` for the job of a journal that a later release wrote. */
export async function loadJobKind(name: string, added: JobKinds): Promise<JobKind> {
  const kind = lookUp(OWN_KINDS, name) ?? await lookUp(added, name)?.();
  if (!kind) throw new BadInput(`this release cannot run a job of the kind ${quote(name)}; upgrade deputy`);
  return kind;
}

/** The session that does jobs of this kind. */
export function sessionFor(kind: JobKind, added: JobKinds): (start: Start, port: EffectPort) => Promise<Result> {
  return (start, port) => runSession(start, port, (name) => loadJobKind(name, added), kind);
}
