/** Runs the setting `apiKeyHelper`: a shell line that prints a key. */
import type { LoadedConfig } from "../config/load.ts";
import { runnableDir } from "../config/project_files.ts";
import { type HelperLimits, outputOfHelper } from "../helper_command.ts";
import type { Processes } from "../processes.ts";

const LIMITS: HelperLimits = { timeoutMs: 60_000, stdoutChars: 16_384, stderrChars: 1000 };

/** A project's helper runs in the project's folder, which under `--config-ref` is the trusted copy. */
export async function runKeyHelper(loaded: LoadedConfig, processes: Processes, cwd: string): Promise<string> {
  if (!loaded.apiKeyHelper) throw new Error("no apiKeyHelper is set");
  const { command, projectDir } = loaded.apiKeyHelper;
  const dir = projectDir ? await runnableDir(loaded.project, projectDir) : cwd;
  const helper = { name: "apiKeyHelper", command, dir, env: { CLAUDE_PROJECT_DIR: dir }, limits: LIMITS };
  const key = await outputOfHelper(helper, { processes, secrets: loaded.secrets });
  if (!/^[\x21-\x7e]+$/.test(key)) throw new Error("apiKeyHelper must print a key and nothing else");
  return key;
}
