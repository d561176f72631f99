import type { Input } from "../../core/runs/effects.ts";
import { stopGit } from "../../host/git/git.ts";
import type { EvalContext } from "../../eval/eval.ts";
import type { Io } from "../io.ts";
import { catchSignals, onStop, type Signal, stops } from "../stop.ts";

export interface Stopping extends Pick<EvalContext, "attach"> {
  stoppedBy(): Signal | undefined;
}

/** Makes a signal stop the running sessions and git commands, and not the process, so that temporary folders get removed. */
export function stopOnSignals(io: Io): Stopping {
  if (!io.isProcess) return { stoppedBy: () => undefined };
  const stoppedBy = (): Signal | undefined => stops.find((stop): stop is Signal => stop !== "timeout");
  const sessions = new Set<(input: Input) => void>();
  // A session that is ending may still need git.
  const stopIdleGit = (): void => void (stoppedBy() && !sessions.size && stopGit());
  catchSignals();
  onStop((signal) => {
    if (signal === "timeout") return;
    for (const inject of sessions) inject({ type: "signal", signal });
    stopIdleGit();
  });
  return {
    stoppedBy,
    attach(inject) {
      if (stoppedBy()) throw new Error(`stopped by ${stoppedBy()}`);
      sessions.add(inject);
      return () => {
        sessions.delete(inject);
        stopIdleGit();
      };
    },
  };
}
