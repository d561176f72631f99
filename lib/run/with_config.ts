import { isAllowedByName } from "../core/agents/tool_registry.ts";
import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { describeConfigSource, type Sources } from "../core/runs/config.ts";
import type { Options } from "../core/runs/options.ts";
import type { JobRules } from "../core/runs/job.ts";
import { runsCommands } from "../core/support/purpose.ts";
import { type Tool, TOOLS } from "../core/tools/table.ts";
import { loadConfig, type LoadedConfig } from "../host/config/load.ts";
import type { ConfigUse } from "../host/config/source.ts";
import { reportDiagnostics } from "./checks.ts";
import { type RunContext, warn } from "./context.ts";
import { type JobKinds, loadJobKind } from "./job_kind.ts";

export interface ConfigRequest {
  sources: Sources;
  use: ConfigUse;
  /** The job that it is for. Without one, as for `lint`, it must serve any. */
  job?: { kind: JobRules; options: Pick<Options, "maxBudgetUsd"> };
  /** The user may name a job. Otherwise named jobs are read only if a rule offers their tool. */
  withNamedJobs?: boolean;
  /** Faults in agent files neither stop the work nor are printed. `work` may report them itself. */
  leavesDiagnostics?: boolean;
}

/**
 * Loads and checks a configuration, and lends it to `work`. The warnings and errors of `work` are redacted, since they
 * may quote the user's text.
 */
export async function withConfig<Value>(
  { sources, use, job, withNamedJobs, leavesDiagnostics }: ConfigRequest,
  given: RunContext,
  work: (loaded: LoadedConfig, context: RunContext) => Value | Promise<Value>,
): Promise<Value> {
  const purpose = job && { ...job.kind, hasBudget: job.options.maxBudgetUsd !== undefined };
  const loaded = await loadConfig(sources, given.env, use, purpose);
  const { secrets, source } = loaded;
  const { listener } = given;
  const context: RunContext = {
    ...given,
    listener: { ...listener, notice: (notice) => listener.notice?.(secrets.redactAll(notice)) },
  };
  try {
    if (loaded.layers.length) await (await import("./job_settings.ts")).checkJobSettings(loaded.layers, given.jobKinds);
    for (const [tool, { jobKind }] of Object.entries<Tool>(TOOLS)) {
      if (!jobKind || !runsCommands(purpose) || !(withNamedJobs || isAllowedByName(tool, loaded.config.policy))) {
        continue;
      }
      const jobs = await (await loadJobKind(jobKind, given.jobKinds)).readNamedJobs?.(loaded) ?? [];
      if (jobs.length) loaded.config.namedJobs = [...loaded.config.namedJobs ?? [], ...secrets.redactAll(jobs)];
    }
    if (!leavesDiagnostics) reportDiagnostics(loaded.diagnostics, context);
    if (source.kind === "none" && source.advice) warn(context, describeConfigSource(source));
    return await work(loaded, context);
  } catch (error) {
    if (error instanceof BadInput) error.message = secrets.redact(error.message);
    throw error;
  } finally {
    loaded.project.dispose();
  }
}

/** Loads the work tree's configuration for a read-only command, without stopping at errors in it. */
export function inspectConfig<Value>(
  sources: Sources,
  env: Env,
  jobKinds: JobKinds,
  work: (loaded: LoadedConfig) => Value | Promise<Value>,
): Promise<Value> {
  return withConfig(
    { sources, use: { kind: "inspect" }, leavesDiagnostics: true },
    { env, jobKinds, listener: {} },
    work,
  );
}
