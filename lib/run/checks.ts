/** What is checked after the configuration is loaded, and before anything is paid for. */
import { BadInput } from "../core/bad_input.ts";
import type { Sources } from "../core/runs/config.ts";
import { type Diagnostic, formatDiagnostic, isError } from "../core/documents/diagnostic.ts";
import type { Route } from "../core/models/route.ts";
import type { Script } from "../core/models/script.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { findMissingKey, resolveEndpoint } from "../host/providers/endpoint.ts";
import { checkProxies, readAuthorities } from "../host/providers/network.ts";
import { readText } from "../host/files.ts";
import { type RunContext, warn } from "./context.ts";

const MAX_DIAGNOSTICS_SHOWN = 10;
const MAX_SCRIPT_BYTES = 64 * 2 ** 20;

/** Errors in agent files stop a run. Warnings are passed on, up to a point. */
export function reportDiagnostics(diagnostics: readonly Diagnostic[], context: Pick<RunContext, "listener">): void {
  const errors = diagnostics.filter(isError);
  if (errors.length) throw new BadInput(errors.slice(0, MAX_DIAGNOSTICS_SHOWN).map(formatDiagnostic).join("\n"));
  const warnings = diagnostics.filter(({ code }) => code !== "shadowed");
  for (const one of warnings.slice(0, MAX_DIAGNOSTICS_SHOWN)) {
    warn(context, formatDiagnostic(one).replace(": warning:", ":"));
  }
  const unshown = warnings.length - MAX_DIAGNOSTICS_SHOWN;
  if (unshown > 0) warn(context, `${unshown} more; deputy lint lists them all`);
}

/** The script that stands in for the model. Without one, every route must have its key, unless `--reuse` may do without. */
export async function scriptOrKeys(
  sources: Sources,
  routes: readonly Route[],
  loaded: LoadedConfig,
  context: RunContext,
): Promise<Script | undefined> {
  if (context.script) return context.script;
  if (sources.script) {
    const [{ parseYaml }, { parseScript }] = await Promise.all([
      import("../core/documents/yaml.ts"),
      import("../core/models/script_file.ts"),
    ]);
    return parseScript(parseYaml(readText(sources.script, sources.script, MAX_SCRIPT_BYTES), sources.script));
  }
  for (const { provider } of routes) (sources.reuse ? findMissingKey : resolveEndpoint)(provider, loaded);
  checkProxies(loaded.providerEnv);
  for (const problem of readAuthorities(loaded.providerEnv).problems) warn(context, problem);
  return undefined;
}
