import type { Env } from "../core/data.ts";
import { tryStat } from "./files.ts";
import { onAbortDuring, timeLimit } from "./abort.ts";
import { isRunning, killFamily } from "./process_table.ts";
import { findProgram, spawnDetached } from "./programs.ts";
import { holdWatchdog, releaseWatchdog, watch } from "./watchdog.ts";

export interface Started {
  child: Deno.ChildProcess;
  /** Kills the process and all that it started. */
  kill(): void;
}

/**
 * Starts the commands of tools, hooks and MCP servers so that none outlives the run. Each gets a process group and a
 * mark in its environment. The mark finds, through `/proc`, a daemon that has left its group. A daemon that
 * also drops the mark and loses its parent escapes. If deputy is killed, the watchdog ends them.
 */
export class Processes {
  /** The id of each group that may have members, and whether its leader has exited. */
  private readonly groups = new Map<number, boolean>();
  private readonly mark: string;
  private count = 0;

  /** `session` must be the same for a run and its resumption, and differ for any other. */
  constructor(readonly env: Env, session: string) {
    const hash = [...session].reduce(
      (sum, char) => BigInt.asUintN(64, sum * 1099511628211n + BigInt(char.charCodeAt(0))),
      7n,
    );
    this.mark = `DEPUTY_RUN_${hash.toString(16)}`;
  }

  /** The arguments that run a shell line: with bash, or with sh where there is none. */
  shell(line: string): string[] {
    return [findProgram("bash", this.env) ?? "/bin/sh", "-c", line];
  }

  start(argv: string[], cwd: string, stdin: "piped" | "null", extraEnv: Env = {}, baseEnv: Env = this.env): Started {
    if (!tryStat(cwd)?.isDirectory) throw new Error(`the directory ${cwd} does not exist`);
    const serial = String(++this.count);
    const env = { ...baseEnv, PWD: cwd, ...extraEnv, ...holdWatchdog(this, this.env.PATH), [this.mark]: serial };
    const child = spawnDetached(argv, { cwd, env, stdin, stdout: "piped", stderr: "piped" });
    const { pid } = child;
    this.groups.set(pid, false);
    watch(pid, "group");
    child.status.then(() => {
      const hasMembers = this.groups.delete(pid) && isRunning(-pid);
      if (hasMembers) this.groups.set(pid, true);
      watch(pid, hasMembers ? "orphaned" : undefined);
    });
    return { child, kill: () => this.kill([pid], `${this.mark}=${serial}\0`) };
  }

  /** Also kills what a crashed process of this session left behind. */
  killAll(evenIfNoneStarted = false): void {
    if (this.count || evenIfNoneStarted) this.kill([...this.groups.keys()], `${this.mark}=`);
    releaseWatchdog(this);
  }

  private kill(pids: number[], mark: string): void {
    // Once a group is empty, its id may be given to an unrelated process.
    const own = pids.filter((pid) => this.groups.has(pid) && !(this.groups.get(pid) && isRunning(pid)));
    for (const pid of pids) this.groups.delete(pid);
    killFamily(own, mark);
    for (const pid of pids) watch(pid);
  }
}

/** Waits for a process to exit, killing it at the time limit or when `signal` aborts. */
export async function awaitExit(
  { child, kill }: Started,
  timeoutMs: number,
  abort?: AbortSignal,
): Promise<number | "timeout" | "cancelled"> {
  let cause: "timeout" | "cancelled" | undefined;
  const { code } = await onAbortDuring(child.status, timeLimit(timeoutMs, abort), () => {
    cause = abort?.aborted ? "cancelled" : "timeout";
    kill();
  });
  return cause ?? code;
}
