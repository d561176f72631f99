import type { Sources } from "../core/runs/config.ts";
import type { Result } from "../core/runs/events.ts";
import { readAhead } from "../host/files.ts";
import { stopGit } from "../host/git/git.ts";
import { sleep } from "../host/timers.ts";
import type { AnyResult } from "../review/core/result.ts";
import type { Io } from "./io.ts";
import { catchSignals, limitTime, onStop, pickExitCode, type Stop } from "./stop.ts";
import { buildUnstartedResult } from "./unstarted_result.ts";

/** How long abandoned work gets to remove its temporary folders. */
const CLEAN_UP_MS = 1000;
/** How long a stopped session's git may go on. It is longer than closing hooks get. */
const GIT_GRACE_MS = 10_000;

/** The flags of `sources` that may name a file. */
export function listSourcePaths({ settings, agents, mcpConfigs, script, reuse }: Sources): (string | undefined)[] {
  return [...settings, agents, ...mcpConfigs, script, reuse];
}

/** The time before a run's session exists, in which nothing else would answer a signal or the time limit. */
export class Startup {
  private readonly began = performance.now();
  private readonly stopped: Promise<void>;
  private stop?: Stop;
  private isOver = false;
  private cancelLimit?: () => void;
  private pausedAt?: number;
  private pausedMs = 0;

  /** `known` holds the result's fields that are known already, in case the session never begins. */
  constructor(io: Io, private readonly seconds: number, private readonly known: Partial<AnyResult> = {}) {
    this.stopped = new Promise((resolve) => {
      if (!io.isProcess) return;
      catchSignals();
      this.cancelLimit = limitTime(seconds * 1000);
      onStop((stop) => {
        if (this.isOver) return void setTimeout(stopGit, GIT_GRACE_MS);
        this.stop ??= stop;
        resolve();
      });
    });
  }

  spentMs(): number {
    return Math.round(performance.now() - this.began);
  }

  /** Stops the time limit of this process, while a streamed run waits for a prompt. */
  pauseLimit(): void {
    this.pausedAt ??= this.spentMs();
    this.cancelLimit?.();
  }

  resumeLimit(): void {
    if (this.pausedAt === undefined || !this.cancelLimit) return;
    const workedMs = this.pausedAt - this.pausedMs;
    this.pausedMs = this.spentMs() - workedMs;
    this.pausedAt = undefined;
    this.cancelLimit = limitTime(this.seconds * 1000 - workedMs);
  }

  /** Waits for input that may never come. Throws at a stop. */
  async read<T>(input: Promise<T>): Promise<T> {
    await Promise.race([input, this.stopped]);
    this.throwIfStopped();
    return input;
  }

  /** Waits for those of `paths` that are pipes, such as `<(command)`, so that reading them later cannot block. */
  async readPipes(paths: (string | undefined)[]): Promise<void> {
    for (const path of paths) if (path) await this.read(readAhead(path));
  }

  /** Hands signals and the time limit over to the session. Throws if one of them came first. */
  end(): void {
    this.throwIfStopped();
    this.isOver = true;
  }

  /** The result of `run`, or one of its own if a stop comes before the session. */
  async guard<T>(run: Promise<T>): Promise<T | Result> {
    const settled = run.then(() => {}, () => {});
    await Promise.race([settled, this.stopped]);
    if (!this.stop) return run;
    await stopGit();
    await Promise.race([settled, sleep(CLEAN_UP_MS)]);
    return this.buildResult(this.stop);
  }

  private throwIfStopped(): void {
    if (this.stop) throw new Error(`stopped by ${this.stop}`);
  }

  private buildResult(stop: Stop): Result {
    const isTimeout = stop === "timeout";
    const cause = isTimeout ? `the run reached its time limit of ${this.seconds} s` : `stopped by ${stop}`;
    const result = buildUnstartedResult({
      subtype: isTimeout ? "error_timeout" : "error_during_execution",
      exitCode: pickExitCode(stop),
      terminalReason: isTimeout ? "timeout" : "signal",
      message: `${cause} before its session began`,
    });
    const session_id = this.known.session_id ?? result.session_id;
    return { ...result, duration_ms: this.spentMs(), ...this.known, session_id };
  }
}
