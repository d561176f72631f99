/** Exports a live run as a trace. Whatever goes wrong here is a warning, and never changes the run's result. */
import { getErrorMessage } from "../core/bad_input.ts";
import type { ProviderKind } from "../core/models/provider_settings.ts";
import { DEFAULT_PROVIDER } from "../core/models/route.ts";
import type { Line } from "../core/runs/history.ts";
import type { Start } from "../core/runs/start.ts";
import { cloudsSwitchedOn } from "../core/settings/clouds.ts";
import { readTraceSettings } from "../core/telemetry/settings.ts";
import { TraceReader } from "../core/telemetry/trace.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { sendTrace } from "../host/otlp.ts";
import { type RunContext, warn } from "./context.ts";

export interface Tracing {
  /** Takes each line of the journal. They are not read back, since `--record` may name a pipe. */
  add(line: Line): void;
  forgetEnded(): void;
  /** Call it after the journal's last line. */
  send(): Promise<void>;
}

/** Undefined when no trace will be sent. */
export function startTracing(start: Start, loaded: LoadedConfig, context: RunContext): Tracing | undefined {
  const giveUp = (cause: unknown): undefined =>
    void warn(context, `the trace is not exported: ${getErrorMessage(cause)}`);
  try {
    const settings = readTraceSettings(loaded.providerEnv);
    if (!settings) return undefined;
    for (const warning of settings.warnings) warn(context, warning);
    let reader: TraceReader | undefined = new TraceReader(start, listProviderKinds(loaded));
    return {
      add(line) {
        try {
          reader?.add(line);
        } catch (error) {
          reader = giveUp(error);
        }
      },
      forgetEnded: () => reader?.forgetEnded(),
      async send() {
        const problem = reader && await sendTrace(reader.spans, settings, loaded.providerEnv).catch(giveUp);
        if (problem) giveUp(`the OTLP collector at ${new URL(settings.url).origin} ${problem}`);
      },
    };
  } catch (error) {
    return giveUp(error);
  }
}

function listProviderKinds({ providers, providerEnv }: LoadedConfig): Record<string, ProviderKind> {
  const named = Object.entries(providers).map(([name, { kind }]) => [name, kind ?? "anthropic"]);
  return { [DEFAULT_PROVIDER]: cloudsSwitchedOn(providerEnv)[0] ?? "anthropic", ...Object.fromEntries(named) };
}
