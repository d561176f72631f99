import type { Paths } from "../../core/agents/decide_call.ts";
import { type Call, makeLocator, probesFor } from "../../core/permissions/decide.ts";
import type { Scope } from "../../core/permissions/scope.ts";
import type { Probe } from "../../core/permissions/shell/decide.ts";
import type { Outcome } from "../../core/runs/effects.ts";
import { describeFault } from "../../core/runs/failure.ts";

/** Resolves the paths that a call names. `locateFiles` is not called if there are none. */
export async function locatePaths(
  call: Call,
  scope: Scope,
  locateFiles: (probes: Probe[]) => Promise<Outcome<"locate">>,
): Promise<Paths> {
  const probes = probesFor(call, scope);
  const outcome = probes.length ? await locateFiles(probes) : { files: [] };
  if (!("files" in outcome)) return { cause: describeFault(outcome) };
  return { locate: makeLocator(probes, outcome.files), target: outcome.files[0]?.[0]?.real };
}
