import { BadInput } from "../core/bad_input.ts";
import { describeConfigSource, type Sources } from "../core/runs/config.ts";
import type { Purpose } from "../core/support/purpose.ts";
import { loadConfig, type LoadedConfig } from "../host/config/load.ts";
import type { ConfigUse } from "../host/config/source.ts";
import { reportDiagnostics } from "./checks.ts";
import { type RunContext, warn } from "./context.ts";

export interface ConfigRequest {
  sources: Sources;
  use: ConfigUse;
  purpose?: Purpose;
  /** A resumed run goes on under the configuration that it recorded, so today's faults do not stop it. */
  isResume?: boolean;
}

/**
 * Loads and checks a configuration, and lends it to `work`. The warnings and errors of `work` are redacted, since they
 * may quote the user's text.
 */
export async function withConfig<Value>(
  { sources, use, purpose, isResume }: ConfigRequest,
  given: RunContext,
  work: (loaded: LoadedConfig, context: RunContext) => Promise<Value>,
): Promise<Value> {
  const loaded = await loadConfig(sources, given.env, use, purpose);
  const { secrets, source } = loaded;
  const { listener } = given;
  const context: RunContext = {
    ...given,
    listener: { ...listener, notice: (notice) => listener.notice?.(secrets.redactAll(notice)) },
  };
  try {
    if (!isResume) reportDiagnostics(loaded.diagnostics, context);
    if (source.kind === "none" && source.advice) warn(context, describeConfigSource(source));
    return await work(loaded, context);
  } catch (error) {
    if (error instanceof BadInput) error.message = secrets.redact(error.message);
    throw error;
  } finally {
    loaded.project.dispose();
  }
}
