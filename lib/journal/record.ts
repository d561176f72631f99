import { getErrorMessage } from "../core/bad_input.ts";
import type { Arrival, World } from "../core/runs/effects.ts";
import { EXIT, type Result } from "../core/runs/events.ts";
import type { Fact, Line } from "../core/runs/history.ts";
import type { LineEncoder } from "./encoder.ts";
import type { SerialPort } from "./port.ts";

/** Where a run's lines go. */
export interface JournalSink {
  encoder: LineEncoder;
  /** Appends text to the journal, and throws if it cannot. */
  append(text: string): void;
  /** Gets every line, in the journal's order. */
  onLine?(line: Line): void;
  /** Gets each fact once it is in the journal. */
  onFact?(fact: Fact): void;
  /** The result as stdout will carry it, where that is a rendering which a later release might change. */
  render?(result: Result): Promise<string | undefined>;
}

/**
 * Drives a session in `world` to its result. Every effect is in the journal before it starts, and every arrival is there
 * before anything that follows from it starts.
 */
export async function record(port: SerialPort, world: World, recording: JournalSink): Promise<Result> {
  const { encoder, append, onFact, render } = recording;
  let unwritten = "";
  let fault: string | undefined;
  const add = (line: Line): void => {
    unwritten += encoder.encode(line);
    recording.onLine?.(line);
  };
  const flush = (): void => {
    try {
      if (unwritten && !fault) append(unwritten);
    } catch (error) {
      fault = `the journal could not be written: ${getErrorMessage(error)}`;
      port.deliver({ at: port.now(), input: { type: "fault", message: fault } });
    }
    unwritten = "";
  };

  while (true) {
    await port.runUntilIdle();
    const [facts, effects] = [port.facts.splice(0), [...port.fresh.values()]];
    facts.forEach(add);
    for (const effect of effects) {
      add({ type: "ask", key: effect.key, request: effect.stored });
      port.markJournaled(effect);
    }
    flush();
    for (const fact of facts) onFact?.(fact);
    if (port.result && !port.open.size) break;
    for (const { key, request, signal } of effects) world.start(key, request, signal);

    // The session gets exactly what a replay will read.
    const arrival: Arrival = JSON.parse(JSON.stringify(await world.next()));
    add("input" in arrival ? { type: "input", ...arrival } : { type: "got", ...arrival });
    port.deliver(arrival);
  }
  const { result } = port;
  add({ type: "end", result, output: await render?.(result) });
  flush();
  return fault && result.exit_code === EXIT.success ? unrecorded(result, fault) : result;
}

/** Exit 0 promises a run that can be replayed. */
function unrecorded({ result: _, structured_output: __, ...rest }: Result, fault: string): Result {
  const failure = { subtype: "error_during_execution", is_error: true, exit_code: EXIT.untrusted } as const;
  return { ...rest, ...failure, terminal_reason: "fault", errors: [fault] };
}

/**
 * Takes up the effects that a killed process left open. A write is reported as lost, since it may have happened. So is a
 * model request, which the session then makes again. All others, hooks among them, are started again.
 */
export function reopenEffects(port: SerialPort, world: World): World {
  const arrivals: Arrival[] = [{ at: port.now(), input: { type: "resume" } }];
  for (const { key, request, signal } of port.open.values()) {
    const isLost = request.kind === "model" || (request.kind === "tool" && !request.readOnly);
    if (isLost) arrivals.push({ at: port.now(), key, outcome: { lost: true } });
    else world.start(key, request, signal);
  }
  return {
    start: (key, request, signal) => world.start(key, request, signal),
    inject: (input) => world.inject(input),
    next: () => Promise.resolve(arrivals.shift() ?? world.next()),
  };
}
