/** Tries the sandbox once, before a run that has it on. */
import { BadInput } from "../core/bad_input.ts";
import type { SandboxPolicy } from "../core/sandbox/policy.ts";
import type { Config } from "../core/runs/config.ts";
import type { Job } from "../core/runs/start.ts";
import type { Env } from "../core/settings/merge.ts";
import { runsCommands } from "../core/support/purpose.ts";
import { probeSandbox } from "../host/sandbox/probe.ts";
import { type RunContext, warn } from "./context.ts";

export { ownPathsOf } from "../host/own_paths.ts";

/** The configuration of a new run. It keeps its sandbox only if that works, so nothing is allowed on the strength of none. */
export async function withWorkingSandbox(config: Config, job: Job, env: Env, context: RunContext): Promise<Config> {
  const { sandbox, ...policy } = config.policy;
  if (!sandbox || !runsCommands(job.kind)) return { ...config, policy };
  const problem = await problemWith(sandbox, env);
  if (!problem) return config;
  if (sandbox.requiredBy) throw new BadInput(`${sandbox.requiredBy}: the sandbox cannot start: ${problem}`);
  warn(context, `the sandbox cannot start, so commands run outside it, and only as the rules allow: ${problem}`);
  return { ...config, policy };
}

/** A run that began in the sandbox has allowed commands because of it, so it cannot go on without. */
export async function demandSandbox(sandbox: SandboxPolicy, env: Env): Promise<void> {
  const problem = await problemWith(sandbox, env);
  if (problem) throw new BadInput(`this run began in the sandbox, which now cannot start: ${problem}`);
}

async function problemWith({ bwrapPath, socatPath, network }: SandboxPolicy, env: Env): Promise<string | undefined> {
  const probe = await probeSandbox({ bwrapPath, socatPath, needsNetwork: !!network }, env);
  return probe.ok ? undefined : `${probe.cause.replace(/\.$/, "")}. ${probe.fix}`;
}
