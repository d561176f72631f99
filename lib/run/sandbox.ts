/** Tries the sandbox once, before a run that has it on. */
import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import type { JobRules } from "../core/runs/job.ts";
import type { SandboxPolicy } from "../core/permissions/sandbox_policy.ts";
import type { Config } from "../core/runs/config.ts";
import { hasBash } from "../core/agents/shell_use.ts";
import type { Start } from "../core/runs/start.ts";
import { runsCommands } from "../core/support/purpose.ts";
import { probeSandbox } from "../host/sandbox/probe.ts";
import { type RunContext, warn } from "./context.ts";

export { listOwnPaths } from "../host/own_paths.ts";

type Plan = Pick<Start, "job" | "options" | "config" | "sources">;

/**
 * The configuration of a new run. Throws `BadInput` if it has `Bash` and a sandbox that cannot start. Under
 * `failIfUnavailable: false` the sandbox is turned off instead, so no command is allowed as if it were sandboxed.
 */
export async function withWorkingSandbox(plan: Plan, kind: JobRules, env: Env, context: RunContext): Promise<Config> {
  const { config } = plan;
  const { sandbox, ...policy } = config.policy;
  if (!sandbox || !runsCommands(kind)) return { ...config, policy };
  const problem = hasBash(plan, kind) && await problemWith(sandbox, env);
  if (!problem) return config;
  if (sandbox.requiredBy === "--sandbox") throw new BadInput(`--sandbox: the sandbox cannot start: ${problem}`);
  if (sandbox.requiredBy) {
    const place = `${config.origins["sandbox.enabled"]}: ${sandbox.requiredBy}`;
    const otherwise = "To run commands outside it instead, set sandbox.failIfUnavailable: false beside it";
    throw new BadInput(`${place}: the sandbox cannot start: ${problem}\n${otherwise}`);
  }
  warn(context, `the sandbox cannot start, so commands run outside it, and only as the rules allow: ${problem}`);
  return { ...config, policy };
}

/** A run that began in the sandbox has allowed commands because of it, so it cannot go on without. */
export async function demandSandbox(plan: Plan, kind: JobRules, env: Env): Promise<void> {
  const { sandbox } = plan.config.policy;
  const problem = sandbox && hasBash(plan, kind) && await problemWith(sandbox, env);
  if (problem) throw new BadInput(`this run began in the sandbox, which now cannot start: ${problem}`);
}

async function problemWith({ bwrapPath, socatPath, network }: SandboxPolicy, env: Env): Promise<string | undefined> {
  const probe = await probeSandbox({ bwrapPath, socatPath, needsNetwork: !!network }, env);
  return probe.ok ? undefined : `${probe.cause.replace(/\.$/, "")}. ${probe.fix}`;
}
