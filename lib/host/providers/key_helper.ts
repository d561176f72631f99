/** Runs the setting `apiKeyHelper`: a shell line that prints a key. */
import { createRedactor } from "../../core/text/redact.ts";
import { Capture } from "../capture.ts";
import type { LoadedConfig } from "../config/load.ts";
import { runnableDir } from "../config/project_files.ts";
import { awaitExit, type Processes } from "../processes.ts";

const TIMEOUT_MS = 60_000;
const MAX_KEY_CHARS = 16_384;
const MAX_STDERR_CHARS = 1000;

/** A project's helper runs in the project's folder, which under `--config-ref` is the trusted copy. */
export async function runKeyHelper(loaded: LoadedConfig, processes: Processes, cwd: string): Promise<string> {
  const { command, projectDir } = loaded.apiKeyHelper!;
  const dir = projectDir ? await runnableDir(loaded.project, projectDir) : cwd;
  const started = processes.start(processes.shell(command), dir, "null", { CLAUDE_PROJECT_DIR: dir });
  const stdout = new Capture(started.child.stdout, MAX_KEY_CHARS, createRedactor([], []));
  const stderr = new Capture(started.child.stderr, MAX_STDERR_CHARS, loaded.redactor);
  const code = await awaitExit(started, TIMEOUT_MS);
  await Promise.all([stdout.drain(), stderr.drain()]);
  if (typeof code !== "number") throw new Error(`apiKeyHelper did not finish in ${TIMEOUT_MS / 1000} s`);
  if (code !== 0) throw new Error(`apiKeyHelper exited with ${code}: ${stderr.text().trim()}`);
  const key = stdout.text().trim();
  if (!/^[\x21-\x7e]+$/.test(key)) throw new Error("apiKeyHelper must print a key and nothing else");
  return key;
}
