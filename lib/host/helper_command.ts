import type { Env } from "../core/data.ts";
import { NO_REDACTION, type Redactor } from "../core/secrets/redactor.ts";
import { Capture } from "./capture.ts";
import { awaitExit, type Processes } from "./processes.ts";

export interface HelperLimits {
  timeoutMs: number;
  /** Longer output loses its middle. */
  stdoutChars: number;
  stderrChars: number;
}

/** A shell line from the user's configuration that prints a credential. */
export interface Helper {
  /** What an error calls it. */
  name: string;
  command: string;
  dir: string;
  env: Env;
  limits: HelperLimits;
}

/** What the helper printed, not redacted. Throws unless it exits 0 in time. */
export async function outputOfHelper(
  { name, command, dir, env, limits: { timeoutMs, stdoutChars, stderrChars } }: Helper,
  { processes, secrets }: { processes: Processes; secrets: Redactor },
  signal?: AbortSignal,
): Promise<string> {
  const started = processes.start(processes.shell(command), dir, "null", env);
  const stdout = new Capture(started.child.stdout, stdoutChars, NO_REDACTION);
  const stderr = new Capture(started.child.stderr, stderrChars, secrets);
  const code = await awaitExit(started, timeoutMs, signal);
  await Promise.all([stdout.drain(), stderr.drain()]);
  if (typeof code !== "number") throw new Error(`${name} did not finish in ${timeoutMs / 1000} s`);
  if (code !== 0) throw new Error(`${name} exited with ${code}: ${stderr.text().trim()}`);
  return stdout.text().trim();
}
