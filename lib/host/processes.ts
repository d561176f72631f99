import { delimiter, join } from "node:path";
import type { Env } from "../core/settings/merge.ts";
import { namesIn, statOf } from "./files.ts";

export interface Started {
  child: Deno.ChildProcess;
  /** Kills the process and all that it started. */
  kill(): void;
}

/** Deno 1 ignores `detached`, so there `setsid` makes the process group. */
const SETSID = Deno.version.deno.startsWith("1.") ? ["/usr/bin/setsid", "/bin/setsid"] : [];

/**
 * Starts the commands of tools, hooks and MCP servers so that none outlives the run. Each gets a process group and a
 * mark in its environment. The mark finds, through `/proc`, a daemon that has left its group.
 */
export class Processes {
  private readonly groups = new Set<number>();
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
    const bash = (this.env.PATH ?? "").split(delimiter).filter((dir) => dir.startsWith("/"))
      .map((dir) => join(dir, "bash")).find((path) => statOf(path)?.isFile);
    return [bash ?? "sh", "-c", line];
  }

  start(argv: string[], cwd: string, stdin: "piped" | "null", extraEnv: Env = {}): Started {
    if (!statOf(cwd)?.isDirectory) throw new Error(`the directory ${cwd} does not exist`);
    const serial = String(++this.count);
    const setsid = SETSID.find(statOf);
    const [program, ...args] = setsid ? [setsid, ...argv] : argv;
    const env = { ...this.env, PWD: cwd, ...extraEnv, [this.mark]: serial };
    const child = new Deno.Command(program!, {
      args,
      cwd,
      env,
      clearEnv: true,
      stdin,
      stdout: "piped",
      stderr: "piped",
      detached: true,
    })
      .spawn();
    const { pid } = child;
    this.groups.add(pid);
    // An empty group's id may be given to a stranger.
    child.status.then(() => signal(-pid, "SIGCONT") || this.groups.delete(pid));
    return {
      child,
      kill: () => {
        if (this.groups.delete(pid) && !signal(-pid, "SIGKILL")) signal(pid, "SIGKILL");
        this.sweep(`${this.mark}=${serial}\0`);
      },
    };
  }

  /** Also kills what a crashed process of this session left behind. */
  killAll(evenIfNoneStarted = false): void {
    for (const pid of this.groups) if (!signal(-pid, "SIGKILL")) signal(pid, "SIGKILL");
    this.groups.clear();
    if (this.count || evenIfNoneStarted) this.sweep(`${this.mark}=`);
  }

  private sweep(mark: string): void {
    const isMarked = (pid: number): boolean => {
      try {
        return pid !== Deno.pid && Deno.readTextFileSync(`/proc/${pid}/environ`).includes(mark);
      } catch {
        return false;
      }
    };
    // A process may fork while it is being found.
    for (let round = 0; round < 10; round++) {
      const found = namesIn("/proc").map(Number).filter((pid) => pid > 0 && isMarked(pid));
      if (!found.filter((pid) => signal(pid, "SIGKILL")).length) return;
    }
  }
}

function signal(pid: number, name: Deno.Signal): boolean {
  try {
    Deno.kill(pid, name);
    return true;
  } catch {
    return false;
  }
}

/** Waits for a process to exit, killing it at the time limit or when `signal` aborts. */
export async function awaitExit(
  { child, kill }: Started,
  timeoutMs: number,
  abort?: AbortSignal,
): Promise<number | "timeout" | "cancelled"> {
  let cause: "timeout" | "cancelled" | undefined;
  const end = (why: typeof cause) => (): void => {
    cause ??= why;
    kill();
  };
  const cancel = end("cancelled");
  const timer = setTimeout(end("timeout"), Math.min(timeoutMs, 2 ** 31 - 1));
  abort?.addEventListener("abort", cancel);
  if (abort?.aborted) cancel();
  const { code } = await child.status;
  clearTimeout(timer);
  abort?.removeEventListener("abort", cancel);
  return cause ?? code;
}
