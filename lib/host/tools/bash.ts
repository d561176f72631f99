import type { Outcome, ToolRequest } from "../../core/runs/effects.ts";
import type { Redactor } from "../../core/text/redact.ts";
import { Capture, eachChunk } from "../capture.ts";
import { makePrivateDir, namesIn, statOf } from "../files.ts";
import { awaitExit, type Processes } from "../processes.ts";

const MAX_OUTPUT_CHARS = 30_000;
const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;
const MAX_PWD_CHARS = 8192;
/** Linux limits one argument to 128 KiB, and a character takes up to 4 bytes. */
const MAX_ARGUMENT_CHARS = 30_000;
/** With CDPATH set, `cd` could go to another folder than the one that the permission check assumed. */
const SHELL_ENV = { CDPATH: "", GIT_PAGER: "cat" };

/**
 * The argv that runs a command with stderr joined to stdout. The real stderr then carries a NUL and the shell's final
 * directory; the NUL separates it from any start-up messages. The command is passed in several arguments.
 */
function argvOf(command: string, processes: Processes): string[] {
  const pieces = command.match(new RegExp(`.{1,${MAX_ARGUMENT_CHARS}}`, "gsu")) ?? [];
  const whole = pieces.map((_, i) => `\${${i + 1}}`).join("");
  const wrapper = `exec 9>&2 2>&1; eval "set --; ${whole}" 9>&-; { set +x -- $?; } 2>/dev/null; ` +
    "printf '\\0' >&9; pwd -P >&9 2>/dev/null; exit $1";
  return [...processes.shell(wrapper), "sh", ...pieces];
}

/** Starts a command that runs on until it ends or the run does. Its output goes to a new file in `logDir`. */
export function bashInBackground({ input, target }: ToolRequest, processes: Processes, logDir: string): string {
  makePrivateDir(logDir);
  const log = `${logDir}/${namesIn(logDir).length + 1}.log`;
  Deno.writeTextFileSync(log, "", { mode: 0o600 });
  const argv = argvOf(`exec >"$DEPUTY_LOG" 2>&1\n${input.command}`, processes);
  const { child } = processes.start(argv, target!, "null", { ...SHELL_ENV, DEPUTY_LOG: log });
  for (const stream of [child.stdout, child.stderr]) eachChunk(stream, () => {}).catch(() => {});
  return `Running in the background, until the run ends at the latest. Read its output from ${log}`;
}

export async function bash(
  { input, cwd, target }: ToolRequest,
  processes: Processes,
  redactor: Redactor,
  signal?: AbortSignal,
): Promise<Outcome<"tool">> {
  const from = statOf(target!)?.isDirectory ? target! : undefined;
  // The command was approved for that directory, so it cannot run in another.
  if (!from) {
    return {
      text: `Not run: the directory ${target} is gone. The next command starts in ${cwd}.`,
      isError: true,
      dir: cwd,
    };
  }
  const timeoutMs = Math.min(Number(input.timeout) || DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
  const argv = argvOf(String(input.command), processes);
  const started = processes.start(argv, from, "null", SHELL_ENV);
  const output = new Capture(started.child.stdout, MAX_OUTPUT_CHARS, redactor);
  const finalDir = new Capture(started.child.stderr, MAX_PWD_CHARS, { redact: (text) => text, margin: 0 });
  const code = await awaitExit(started, timeoutMs, signal);
  await Promise.all([output.drain(), finalDir.drain()]);
  if (code === "cancelled") return { cancelled: true };

  const dir = finalDir.text().split("\0")[1]?.replace(/\n$/, "") ?? "";
  const ending = code === "timeout"
    ? `Timed out after ${timeoutMs} ms, and was killed.`
    : code
    ? `Exit code ${code}`
    : "";
  return {
    text: [output.text().trimEnd(), ending].filter(Boolean).join("\n"),
    ...code !== 0 && { isError: true },
    ...dir !== from && dir.startsWith("/") && statOf(dir)?.isDirectory && { dir },
  };
}
