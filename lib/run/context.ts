import { restoreFileContent } from "../core/hooks/tool_response.ts";
import type { Env } from "../core/data.ts";
import type { Input } from "../core/runs/effects.ts";
import type { Listener, MessageEvent, Result, StreamEvent } from "../core/runs/events.ts";
import type { Line } from "../core/runs/history.ts";
import { shapeForSdk } from "../core/runs/sdk_events.ts";
import type { Start } from "../core/runs/start.ts";
import { completeMessage } from "../core/models/api_fields.ts";
import type { Script } from "../core/models/script.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import type { Callbacks, HostOptions } from "../host/host.ts";
import type { Debug } from "./debug_log.ts";
import type { JobKinds } from "./job_kind.ts";

/** What a caller brings to a run, apart from what to do. */
export interface RunContext {
  env: Env;
  listener: Listener;
  jobKinds: JobKinds;
  /** Receives `inject`, which interrupts the run. Returns a function to call when the run ends. */
  attach?(inject: (input: Input) => void): () => void;
  /** Renders the result for stdout. The journal stores the text, since a later release might render it differently. */
  render?(result: Result): Promise<string | undefined>;
  /** Gets the rendering that a journal has stored, to print in place of a new one. */
  onStoredOutput?(output: string): void;
  /** Resolves once the listener has room for more. A replay waits for it after each event. */
  drained?(): Promise<void>;
  /** The time that has passed before the session, which counts towards its limit. */
  spentMs?(): number;
  /** Called when a live run has passed its checks, just before `attach`. */
  onLoaded?(start: Start, loaded: LoadedConfig): void;
  /** Receives each journal line of a live run as it is written. */
  onFact?(line: Line): void;
  debug?: Debug;
  script?: Script;
  fetch?: typeof globalThis.fetch;
  fetchFor?: HostOptions["fetchFor"];
  budget?: HostOptions["budget"];
  callbacks?: Callbacks;
}

/** Passes a line on to the listener, if it is an event or a notice. */
export function forward(line: Line, listener: Listener, start: Start): void {
  const event = line.type === "event" && shown(line.event, start);
  if (event) listener.event?.(event);
  if (line.type === "notice") listener.notice?.(line.notice);
}

function shown(stored: StreamEvent, { completesMessages, options }: Start): StreamEvent | undefined {
  const event = options.speaksSdk ? shapeForSdk(stored, options) : stored;
  if (event?.type === "user" && event.tool_use_result) {
    return { ...event, tool_use_result: restoreFileContent(event.tool_use_result) };
  }
  if (event?.type !== "assistant" || !completesMessages) return event;
  return { ...event, message: completeMessage(event.message) as MessageEvent["message"] };
}

export function warn({ listener }: Pick<RunContext, "listener">, text: string): void {
  listener.notice?.({ kind: "warning", text });
}
