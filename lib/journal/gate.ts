import { setImmediate } from "node:timers";
import type { Fields } from "../core/data.ts";
import type { Arrival, EffectKind, Gate, Input, Outcome, Request } from "../core/effects.ts";
import type { Result } from "../core/events.ts";
import { Packer } from "./packer.ts";

export interface Ask {
  key: string;
  request: Request;
  /** The request as a journal holds it. */
  stored: Fields;
  signal?: AbortSignal;
  resolve(outcome: Outcome): void;
}

/** Stands between a session and whatever drives it: the world, or a journal. Outcomes pass one at a time. */
export class SerialGate implements Gate {
  /** Asks that are not in the journal yet. */
  readonly fresh = new Map<string, Ask>();
  /** Asks that are in the journal and have no outcome yet. */
  readonly open = new Map<string, Ask>();
  result?: Result;

  private readonly packer = new Packer();
  private readonly loads: (() => Promise<void>)[] = [];
  private time = 0;
  private handler?: (input: Input) => void;
  private crash?: { error: unknown };

  constructor(session: (gate: Gate) => Promise<Result>) {
    session(this).then((result) => this.result = result, (error) => this.crash = { error });
  }

  ask<K extends EffectKind>(key: string, request: Request<K>, signal?: AbortSignal): Promise<Outcome<K>> {
    if (this.fresh.has(key) || this.open.has(key)) throw new Error(`the key ${key} was asked twice`);
    const stored = this.packer.pack(key, request as Request);
    return new Promise((resolve) => this.fresh.set(key, { key, request, stored, signal, resolve } as Ask));
  }

  load<T>(importer: () => Promise<T>): Promise<T> {
    return new Promise((resolve) => this.loads.push(async () => resolve(await importer())));
  }

  now(): number {
    return this.time;
  }

  onInput(handler: (input: Input) => void): void {
    this.handler = handler;
  }

  /** Moves an ask from `fresh` to `open`. */
  admit(ask: Ask): void {
    this.fresh.delete(ask.key);
    this.open.set(ask.key, ask);
  }

  deliver(arrival: Arrival): void {
    this.time = Math.max(this.time, arrival.at);
    if ("input" in arrival) return this.handler?.(arrival.input);
    const ask = this.open.get(arrival.key);
    if (!ask) throw new Error(`${arrival.key} got an outcome that nothing waits for`);
    this.open.delete(arrival.key);
    ask.resolve(arrival.outcome);
  }

  /** Lets the session run as far as it can without another delivery. */
  async settle(): Promise<void> {
    do {
      await this.loads.shift()?.();
      await new Promise((resolve) => setImmediate(resolve));
    } while (this.loads.length);
    if (this.crash) throw this.crash.error;
  }
}
