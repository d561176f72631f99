import { stopGit } from "../../host/git/git.ts";
import type { EvalContext } from "../../eval/eval.ts";
import type { Io } from "../io.ts";
import { catchSignals, onStop, type Signal, stops } from "../stop.ts";

export interface Stopping extends Pick<EvalContext, "attach"> {
  stoppedBy(): Signal | undefined;
}

/** Makes a signal stop the running session or git command, and not the process, so that temporary folders get removed. */
export function stopOnSignals(io: Io): Stopping {
  if (!io.isProcess) return { stoppedBy: () => undefined };
  const stoppedBy = (): Signal | undefined => stops.find((stop): stop is Signal => stop !== "timeout");
  let inSession: ((signal: Signal) => void) | undefined;
  catchSignals();
  onStop((stop) => stop !== "timeout" && (inSession ?? stopGit)(stop));
  return {
    stoppedBy,
    attach(inject) {
      if (stoppedBy()) throw new Error(`stopped by ${stoppedBy()}`);
      inSession = (signal) => inject({ type: "signal", signal });
      return () => inSession = undefined;
    },
  };
}
