import type { Env } from "../core/data.ts";
import { type CheckResult, type Diagnosis, failed } from "./core/diagnosis.ts";
import type { DoctorSetup } from "./core/targets.ts";
import { getErrorMessage } from "../core/bad_input.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import type { Host } from "../host/host.ts";

/** What is known even when the configuration cannot be read. */
export interface Machine {
  cwd: string;
  env: Env;
  /** The environment of the programs that deputy starts. It has no provider keys. */
  toolEnv: Env;
}

/** A configuration that a run would accept, and the host that the run would have. */
export interface CheckedProject extends DoctorSetup {
  loaded: LoadedConfig;
  host: Host;
}

/** Starts a check, and returns a promise for each line that it prints. A check that needs a project returns none without it. */
export type Check = (machine: Machine, project?: CheckedProject) => Promise<Diagnosis>[];

/** The line for `subject`. If `work` throws, the line fails with that cause and `fix`. */
export async function diagnose(subject: string, fix: string, work: () => Promise<CheckResult>): Promise<Diagnosis> {
  try {
    return { subject, ...await work() };
  } catch (error) {
    return { subject, ...failed(getErrorMessage(error), fix) };
  }
}
