import { getErrorMessage } from "../core/bad_input.ts";
import type { Fields } from "../core/data.ts";
import type { CallbackHook, CommandHook } from "../core/hooks/config.ts";
import type { HookOutcome } from "../core/hooks/verdict.ts";
import type { Secrets } from "../core/secrets/redactor.ts";
import { unlessAborted } from "./abort.ts";
import { Capture } from "./capture.ts";
import { CHECKOUT, type ProjectFiles, runnableDir } from "./config/project_files.ts";
import { newEnvFile } from "./hook_env.ts";
import { startTimer } from "./timers.ts";
import { awaitExit, type Processes } from "./processes.ts";

/** An in-process hook. It gets what a command would read, and returns what a command would print as JSON. */
export type HookCallback = (input: Fields, context: { signal: AbortSignal }) => Fields | void | Promise<Fields | void>;

/** The most that a hook may answer, on stdout or in an HTTP response. */
export const MAX_ANSWER_CHARS = 1024 * 1024;
const MAX_STDERR_CHARS = 10_000;
/** How long to wait for stdout after exit. It may come through a process, such as `tee`, that outlives the hook. */
const STDOUT_QUIET_MS = 500;

export interface HookHost {
  processes: Processes;
  secrets: Secrets;
  project: ProjectFiles;
  sessionDir: string;
  /** Where the session is stored. */
  folder: string;
  callbacks: readonly HookCallback[];
}

export async function runHook(
  { hook, input, cwd }: { hook: CommandHook | CallbackHook; input: Fields; cwd: string },
  host: HookHost,
  signal?: AbortSignal,
): Promise<HookOutcome> {
  if (hook.type === "callback") {
    return await runCallback(host.callbacks[hook.index], input, hook.timeoutMs, signal);
  }
  const { processes, project, secrets } = host;
  const envFile = hook.event === "SessionStart" && { CLAUDE_ENV_FILE: newEnvFile(host.folder) };
  const projectDir = hook.projectDir ? await runnableDir(project, hook.projectDir) : host.sessionDir;
  const env = {
    ...envFile,
    CLAUDE_PROJECT_DIR: projectDir,
    ...hook.pluginDir && { CLAUDE_PLUGIN_ROOT: hook.pluginDir },
  };
  // A project's hook runs in the project's folder, or in a child's worktree to check the files there. Under
  // a trusted ref it always runs in the trusted export, so that the change cannot swap the hook's scripts.
  const runsInProjectDir = hook.projectDir && (cwd === host.sessionDir || project !== CHECKOUT);
  const argv = hook.args
    ? [hook.command, ...hook.args].map((word) => withPaths(word, env))
    : processes.shell(hook.command);
  const started = processes.start(argv, runsInProjectDir ? projectDir : cwd, "piped", env);
  const stdout = new Capture(started.child.stdout, MAX_ANSWER_CHARS, secrets);
  const stderr = new Capture(started.child.stderr, MAX_STDERR_CHARS, secrets);
  const stdin = started.child.stdin.getWriter();
  // A hook need not read its input.
  stdin.write(new TextEncoder().encode(`${JSON.stringify(input)}\n`)).then(() => stdin.close()).catch(() => {});

  const code = await awaitExit(started, hook.timeoutMs, signal);
  await Promise.all([stdout.drain(STDOUT_QUIET_MS), stderr.drain()]);
  if (typeof code !== "number") return code === "timeout" ? { timedOut: true } : { cancelled: true };
  return { code, stdout: stdout.text(), stderr: stderr.text() };
}

/** Fills in `${CLAUDE_PROJECT_DIR}` and its like, as plain text. */
function withPaths(word: string, paths: Record<string, string | undefined>): string {
  return word.replace(/\$\{(CLAUDE_\w+)\}/g, (placeholder, name: string) => paths[name] ?? placeholder);
}

async function runCallback(
  callback: HookCallback | undefined,
  input: Fields,
  timeoutMs: number,
  outer?: AbortSignal,
): Promise<HookOutcome> {
  const over = new AbortController();
  const timer = startTimer(() => over.abort(), timeoutMs);
  const signal = AbortSignal.any([over.signal, ...outer ? [outer] : []]);
  const answer = async (): Promise<HookOutcome> => {
    if (!callback) throw new Error("its callback belongs to the program that started this run");
    const output = await callback(structuredClone(input), { signal });
    return { code: 0, stdout: JSON.stringify(output ?? {}), stderr: "" };
  };
  const failure = (error: unknown): HookOutcome => ({ code: 1, stdout: "", stderr: getErrorMessage(error) });
  const outcome = await unlessAborted(answer().catch(failure), signal);
  const timedOut = over.signal.aborted;
  clearTimeout(timer);
  over.abort();
  return timedOut ? { timedOut } : outcome;
}
