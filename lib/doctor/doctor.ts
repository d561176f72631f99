// This folder is `deputy doctor`, which tries the programs, models, MCP servers and sandbox that a run would need.
// To add a check, add an entry to `CHECKS`.

import { join } from "node:path";
import { getErrorMessage } from "../core/bad_input.ts";
import { type Env, mapStrings } from "../core/data.ts";
import type { Options } from "../core/runs/options.ts";
import { PROMPT_JOB } from "../session/prompt_job.ts";
import { withConfig } from "../run/with_config.ts";
import type { JobKinds } from "../run/job_kind.ts";
import { type Diagnosis, failed, passed, withoutUrlSecrets } from "./core/diagnosis.ts";
import { FIXES } from "./core/fixes.ts";
import { formatDiagnostic, isError } from "../core/documents/diagnostic.ts";
import { describeConfigSource, type Sources } from "../core/runs/config.ts";
import type { Listener } from "../core/runs/events.ts";
import { preflight } from "../core/agents/preflight.ts";
import { Secrets } from "../core/secrets/redactor.ts";
import { PING } from "./core/wording.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { Host } from "../host/host.ts";
import { cacheDir } from "../host/places.ts";
import { findCredentials } from "../host/providers/credentials.ts";
import { reportDiagnostics, scriptOrKeys } from "../run/checks.ts";
import type { Check, CheckedProject, Machine } from "./check.ts";
import { checkGit, checkRipgrep } from "./programs.ts";
import { checkRoutes } from "./routes.ts";
import { checkSandbox } from "./sandbox.ts";
import { checkServers } from "./servers.ts";

/** They run at the same time, and their lines come in this order. */
const CHECKS: Check[] = [checkGit, checkRipgrep, checkSandbox, checkRoutes, checkServers];

const SUBJECT = "configuration";

export interface DoctorRequest {
  sources: Sources;
  options: Options;
  env: Env;
  jobKinds: JobKinds;
  /** Gets each line, with its secrets removed. */
  onLine(line: Diagnosis): void;
  onWarning(text: string): void;
}

/** Checks all that a run with this configuration would need. It stores no session, and runs no hook. */
export async function runDoctor(request: DoctorRequest): Promise<void> {
  const { sources, options, env, jobKinds } = request;
  const { cwd } = sources;
  let loaded: LoadedConfig | undefined;
  const { secrets } = findCredentials({ providers: {}, providerEnv: env }, env);
  const withoutSettings = new Secrets(Object.entries(env), secrets);
  const conceal = (text: string): string => withoutUrlSecrets((loaded?.secrets ?? withoutSettings).redact(text));
  const report = (line: Diagnosis): void => request.onLine(mapStrings(line, conceal));

  const listener: Listener = {
    notice(notice): void {
      if (notice.kind === "warning") request.onWarning(conceal(notice.text));
    },
  };

  const runChecks = async (project?: CheckedProject): Promise<void> => {
    const machine: Machine = { cwd, env, toolEnv: loaded?.toolEnv ?? bareEnv(env) };
    for (const line of CHECKS.flatMap((check) => check(machine, project))) report(await line);
  };
  let isConfigured = false;
  try {
    await withConfig(
      { sources, use: { kind: "run" }, leavesDiagnostics: true },
      { env, jobKinds, listener },
      async (read, context) => {
        const { config, diagnostics } = loaded = read;
        reportDiagnostics(diagnostics.filter((one) => !isError(one)), context);
        preflight({ job: { kind: "prompt", prompt: PING.prompt }, options, config, earlier: [], sources }, PROMPT_JOB);
        // With no routes this checks the proxies and certificates. Each route's key is checked on its own line.
        await scriptOrKeys(sources, [], loaded, context);
        configurationLines(loaded).forEach(report);
        isConfigured = true;
        // No tool runs, so the folder is never made. Its name marks this host's processes.
        const host = new Host({ loaded, env, cwd, folder: join(cacheDir(env), crypto.randomUUID()) });
        await runChecks({ sources, options, config, loaded, host }).finally(() => host.close());
      },
    );
  } catch (error) {
    if (isConfigured) throw error;
    report({ subject: SUBJECT, ...failed(getErrorMessage(error), FIXES.configuration) });
    await runChecks();
  }
}

/** An error in an agent file would stop a run, but does not keep the rest from being checked. */
function configurationLines({ diagnostics, config, source }: LoadedConfig): Diagnosis[] {
  const errors = diagnostics.filter(isError);
  if (errors.length) {
    return errors.map((one) => ({ subject: SUBJECT, ...failed(formatDiagnostic(one), FIXES.agentFile) }));
  }
  return [{
    subject: SUBJECT,
    ...passed(`the settings and ${config.definitions.length} agents were read; ${describeConfigSource(source)}`),
  }];
}

/** Without the settings it is not known which variables hold keys, so programs get only these. */
function bareEnv(env: Env): Env {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => /^(PATH|HOME|XDG_CONFIG_HOME|GIT_CONFIG.*)$/.test(name)),
  );
}
