import type { Env } from "../../core/data.ts";
import type { Outcome } from "../../core/runs/effects.ts";
import { NO_REDACTION, type Redactor, type Secrets } from "../../core/secrets/redactor.ts";
import { decode } from "../../core/text/decode.ts";
import { sandboxFailed } from "../../core/text/mount_wording.ts";
import { Capture, eachChunk } from "../capture.ts";
import { makePrivateDir, namesIn, tryStat } from "../files.ts";
import { awaitExit, type Processes, type Started } from "../processes.ts";
import type { Box } from "../sandbox/sandbox.ts";
import { writeLog } from "./background_log.ts";
import type { PathRequest } from "./read.ts";

/** @limit Tools: `Bash` returns {value}. */
const MAX_OUTPUT_CHARS = 30_000;
/** @limit Tools: A command gets {value}. */
const DEFAULT_TIMEOUT_MS = 120_000;
/** @limit Tools: The model may ask for {value}. */
const MAX_TIMEOUT_MS = 600_000;
const MAX_PWD_CHARS = 8192;
/** Linux limits one argument to 128 KiB, and a character takes up to 4 bytes. */
const MAX_ARGUMENT_CHARS = 30_000;
/** With CDPATH set, `cd` could go to another folder than the one that the permission check assumed. */
const SHELL_ENV = { CDPATH: "", GIT_PAGER: "cat" };
/** The shell writes this to the real stderr first. Without it, what is there comes from a sandbox that did not start. */
const START_MARK = "\x01";
/** A sandbox ends with its shell, and would take a background command's own jobs with it. */
const WAIT_FOR_JOBS = "trap wait EXIT; ";

/**
 * The argv that runs a command with stderr joined to stdout. The real stderr then carries a NUL and the shell's final
 * directory; the NUL separates it from any start-up messages. The command is passed in several arguments.
 */
function buildArgv(command: string, processes: Processes): string[] {
  const pieces = command.match(new RegExp(`.{1,${MAX_ARGUMENT_CHARS}}`, "gsu")) ?? [];
  const whole = pieces.map((_, i) => `\${${i + 1}}`).join("");
  const wrapper = `printf '\\1' >&2; exec 9>&2 2>&1; eval "set --; ${whole}" 9>&-; { set +x -- $?; } 2>/dev/null; ` +
    "printf '\\0' >&9; pwd -P >&9 2>/dev/null; exit $1";
  return [...processes.shell(wrapper), "sh", ...pieces];
}

/** Starts a command, in its sandbox if it has one. */
function start(argv: string[], from: string, processes: Processes, box?: Box): Started {
  try {
    return processes.start(argv, from, "null", SHELL_ENV, box?.launcherEnv);
  } catch (error) {
    void box?.finish();
    throw error;
  }
}

/** Starts a command that runs on until it ends or the run does. Its output goes to a new file in `logDir`. */
export async function bashInBackground(
  { input, target }: PathRequest,
  processes: Processes,
  secrets: Secrets,
  logDir: string,
  openBox?: (extraEnv: Env) => Promise<Box>,
): Promise<string> {
  makePrivateDir(logDir);
  const box = await openBox?.(SHELL_ENV);
  const log = `${logDir}/${namesIn(logDir).length + 1}.log`;
  Deno.writeTextFileSync(log, "", { mode: 0o600 });
  const argv = buildArgv(`${box ? WAIT_FOR_JOBS : ""}${input.command}`, processes);
  const { child } = start(box?.wrap(argv) ?? argv, target, processes, box);
  if (box) child.status.then(box.finish).catch(() => {});
  writeLog(child.stdout, log, secrets).catch(() => {});
  const failure = await failureToStart(child.stderr);
  if (box && failure !== undefined) throw new Error(sandboxFailed(failure));
  return `Running in the background, until the run ends at the latest. Read its output from ${log}`;
}

/** Undefined if the shell started, and otherwise all of stderr. The stream is read to its end either way. */
function failureToStart(stderr: ReadableStream<Uint8Array>): Promise<string | undefined> {
  return new Promise((resolve) => {
    let said = "";
    eachChunk(stderr, (chunk) => {
      said = (said + decode(chunk)).slice(0, MAX_PWD_CHARS);
      if (chunk.includes(START_MARK.charCodeAt(0))) resolve(undefined);
    }).catch(() => {}).then(() => resolve(said.trim()));
  });
}

export async function bash(
  { input, cwd, target }: PathRequest,
  processes: Processes,
  redactor: Redactor,
  signal?: AbortSignal,
  openBox?: (extraEnv: Env) => Promise<Box>,
): Promise<Outcome<"tool">> {
  const from = tryStat(target)?.isDirectory ? target : undefined;
  // The command was approved for that directory, so it cannot run in another.
  if (!from) {
    return {
      text: `Not run: the directory ${target} is gone. The next command starts in ${cwd}.`,
      isError: true,
      dir: cwd,
    };
  }
  const timeoutMs = Math.min(Number(input.timeout) || DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
  const argv = buildArgv(String(input.command), processes);
  const box = await openBox?.(SHELL_ENV);
  const started = start(box?.wrap(argv) ?? argv, from, processes, box);
  const output = new Capture(started.child.stdout, MAX_OUTPUT_CHARS, redactor);
  const finalDir = new Capture(started.child.stderr, MAX_PWD_CHARS, NO_REDACTION);
  const code = await awaitExit(started, timeoutMs, signal);
  await box?.finish();
  const refusals = box?.takeRefusals();
  await Promise.all([output.drain(), finalDir.drain()]);
  if (code === "cancelled") return { cancelled: true };
  if (box && code !== "timeout" && !finalDir.text().includes(START_MARK)) {
    return { text: sandboxFailed(finalDir.text().trim() || `exit code ${code}`), isError: true };
  }

  const reported = finalDir.text().split("\0")[1]?.replace(/\n$/, "") ?? "";
  const dir = reported && (box?.outside(reported) ?? reported);
  const ending = code === "timeout"
    ? `Timed out after ${timeoutMs} ms, and was killed.`
    : code
    ? `Exit code ${code}`
    : "";
  return {
    text: [output.text().trimEnd(), ending].filter(Boolean).join("\n"),
    ...code !== 0 && { isError: true },
    ...dir !== from && dir.startsWith("/") && tryStat(dir)?.isDirectory && { dir },
    ...refusals && { refusals },
  };
}
