import { getErrorMessage } from "../core/bad_input.ts";
import { isTooDeep, MAX_MESSAGE_NESTING, TOO_DEEP } from "../core/data.ts";
import { jsonIn } from "../core/hooks/verdict.ts";
import type { Arrival, Input, Outcome, Request, World } from "../core/runs/effects.ts";
import type { Secrets } from "../core/secrets/redactor.ts";
import { sleep } from "./timers.ts";

export type Perform = (request: Exclude<Request, { kind: "timer" }>, signal?: AbortSignal) => Promise<Outcome>;

/** The real clock, and a queue of effects as they finish. Whatever arrives is redacted. */
export class LiveWorld implements World {
  private readonly arrivals: Arrival[] = [];
  private notify?: () => void;
  private readonly origin: number;

  /** The clock starts at `elapsed`, so time in which no process ran does not count. */
  constructor(private readonly perform: Perform, private readonly secrets: Secrets, elapsed = 0) {
    this.origin = performance.now() - elapsed;
  }

  start(key: string, request: Request, signal?: AbortSignal): void {
    this.run(request, signal)
      .then(refuseIfTooDeep)
      .catch((error: unknown): Outcome => signal?.aborted ? { cancelled: true } : { fault: getErrorMessage(error) })
      .then((outcome) => this.push({ key, at: this.now(), outcome }));
  }

  inject(input: Input): void {
    this.push({ at: this.now(), input });
  }

  async next(): Promise<Arrival> {
    let arrival: Arrival | undefined;
    while (!(arrival = this.arrivals.shift())) await new Promise<void>((resolve) => this.notify = resolve);
    return arrival;
  }

  private async run(request: Request, signal?: AbortSignal): Promise<Outcome> {
    if (signal?.aborted) return { cancelled: true };
    if (request.kind !== "timer") return await this.perform(request, signal);
    while (!signal?.aborted && this.now() < request.at) await sleep(request.at - this.now(), signal);
    return signal?.aborted ? { cancelled: true } : {};
  }

  private now(): number {
    return Math.round(performance.now() - this.origin);
  }

  private push(arrival: Arrival): void {
    this.arrivals.push(
      "input" in arrival
        ? { ...arrival, input: this.secrets.redactAll(arrival.input) }
        : { ...arrival, outcome: this.secrets.redactAll(arrival.outcome) },
    );
    this.notify?.();
  }
}

/** Everything that a model, a server or a hook says comes through here. A hook's JSON is still text. */
function refuseIfTooDeep(outcome: Outcome): Outcome {
  const value = "stdout" in outcome ? jsonIn(outcome.stdout.trim()) : outcome;
  return isTooDeep(value, MAX_MESSAGE_NESTING) ? { fault: `the answer is ${TOO_DEEP}` } : outcome;
}
