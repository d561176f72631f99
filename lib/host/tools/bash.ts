import type { Outcome, ToolRequest } from "../../core/effects.ts";
import type { Redactor } from "../../core/redact.ts";
import { Capture, eachChunk } from "../capture.ts";
import { makePrivateDir, namesIn, statOf } from "../files.ts";
import { awaitExit, type Processes } from "../processes.ts";

const MOST_CHARS = 30_000;
const USUAL_TIMEOUT_MS = 120_000;
const LONGEST_TIMEOUT_MS = 600_000;
const SHELL_ENV = { CDPATH: "", GIT_PAGER: "cat" };

/**
 * Runs a command with stderr joined to stdout, in order, and uses the freed pipe to say where the shell ended up. The
 * NUL sets that apart from what a shell says as it starts. The command goes in pieces, as Linux limits each argument.
 */
function argvOf(command: string, processes: Processes): string[] {
  const pieces = command.match(/.{1,30000}/gsu) ?? [];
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
  // The command was judged for that directory, so it cannot run in another.
  if (!from) {
    return {
      text: `Not run: the directory ${target} is gone. The next command starts in ${cwd}.`,
      isError: true,
      dir: cwd,
    };
  }
  const timeoutMs = Math.min(Number(input.timeout) || USUAL_TIMEOUT_MS, LONGEST_TIMEOUT_MS);
  const argv = argvOf(String(input.command), processes);
  const started = processes.start(argv, from, "null", SHELL_ENV);
  const output = new Capture(started.child.stdout, MOST_CHARS, redactor);
  const place = new Capture(started.child.stderr, 8192, { redact: (text) => text, margin: 0 });
  const code = await awaitExit(started, timeoutMs, signal);
  await Promise.all([output.drain(), place.drain()]);
  if (code === "cancelled") return { cancelled: true };

  const dir = place.text().split("\0")[1]?.replace(/\n$/, "") ?? "";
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
