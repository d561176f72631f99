import { messageOf } from "../core/bad_input.ts";
import type { Arrival, World } from "../core/effects.ts";
import { EXIT, type Result } from "../core/events.ts";
import { encodeLine, type Line } from "./format.ts";
import type { Ask, SerialGate } from "./gate.ts";

/** Appends text to a journal, and throws if it cannot. */
export type Append = (text: string) => void;

/**
 * Drives a session in `world` to its result. Every ask is in the journal before it starts, and every arrival is there
 * before anything that follows from it starts.
 */
export async function record(gate: SerialGate, world: World, append: Append): Promise<Result> {
  let unwritten = "";
  let fault: string | undefined;
  const flush = (): void => {
    try {
      if (unwritten && !fault) append(unwritten);
    } catch (error) {
      fault = `the journal could not be written: ${messageOf(error)}`;
      gate.deliver({ at: gate.now(), input: { type: "fault", message: fault } });
    }
    unwritten = "";
  };

  while (true) {
    await gate.settle();
    const asks = [...gate.fresh.values()];
    for (const ask of asks) {
      unwritten += encodeLine({ type: "ask", key: ask.key, request: ask.stored });
      gate.admit(ask);
    }
    if (gate.result && !gate.open.size) break;
    flush();
    for (const { key, request, signal } of asks) world.start(key, request, signal);

    unwritten = encodeLine(lineOf(await world.next()));
    // The session gets exactly what a replay will read.
    gate.deliver(JSON.parse(unwritten) as Arrival);
  }
  unwritten += encodeLine({ type: "end", result: gate.result });
  flush();
  return fault && gate.result.exit_code === EXIT.success ? unrecorded(gate.result, fault) : gate.result;
}

function lineOf(arrival: Arrival): Line {
  return "input" in arrival ? { type: "input", ...arrival } : { type: "got", ...arrival };
}

/** Exit 0 promises a run that can be replayed. */
function unrecorded({ result: _, structured_output: __, ...rest }: Result, fault: string): Result {
  const failure = { subtype: "error_during_execution", is_error: true, exit_code: EXIT.untrusted } as const;
  return { ...rest, ...failure, terminal_reason: "fault", errors: [fault] };
}

/**
 * Starts again what a killed process left open. Whatever is safe to repeat is repeated; the rest is reported as lost,
 * since it may have happened.
 */
export function reopen(gate: SerialGate, world: World, append: Append): World {
  const arrivals: Arrival[] = [{ at: gate.now(), input: { type: "resume" } }];
  const again: Ask[] = [];
  for (const ask of gate.open.values()) {
    const { request } = ask;
    const isUnsafe = request.kind === "hook" || (request.kind === "tool" && !request.readOnly);
    if (isUnsafe) arrivals.push({ at: gate.now(), key: ask.key, outcome: { lost: true } });
    else again.push(ask);
  }
  // Asks that the crash kept out of the journal never started.
  for (const ask of [...gate.fresh.values()]) {
    append(encodeLine({ type: "ask", key: ask.key, request: ask.stored }));
    gate.admit(ask);
    again.push(ask);
  }
  for (const { key, request, signal } of again) world.start(key, request, signal);
  return {
    start: (key, request, signal) => world.start(key, request, signal),
    inject: (input) => world.inject(input),
    next: () => arrivals.length ? Promise.resolve(arrivals.shift()!) : world.next(),
  };
}
