import { setImmediate } from "node:timers";
import type { Message } from "../core/models/messages.ts";
import type { Fields } from "../core/data.ts";
import type { Arrival, EffectKind, EffectPort, Input, Outcome, Request } from "../core/runs/effects.ts";
import type { Result } from "../core/runs/events.ts";
import type { Fact } from "../core/runs/history.ts";
import type { Start } from "../core/runs/start.ts";
import type { TextStore } from "../core/text/text_store.ts";
import { RequestPacker } from "./request_packer.ts";

/** An effect that a session has requested, and whose outcome it awaits. */
export interface PendingEffect {
  key: string;
  request: Request;
  /** The request as a journal holds it. */
  stored: Fields;
  signal?: AbortSignal;
  resolve(outcome: Outcome): void;
}

/** Stands between a session and whatever drives it: the world, or a journal. Outcomes pass one at a time. */
export class SerialPort implements EffectPort {
  /** Facts that are not in the journal yet, oldest first. */
  readonly facts: Fact[] = [];
  /** Effects that are not in the journal yet. */
  readonly fresh = new Map<string, PendingEffect>();
  /** Effects that are in the journal and have no outcome yet. */
  readonly open = new Map<string, PendingEffect>();
  result?: Result;

  private readonly packer = new RequestPacker();
  private readonly loads: (() => Promise<void>)[] = [];
  private time: number;
  private handler?: (input: Input) => void;
  private crash?: { error: unknown };

  constructor(
    start: Start,
    session: (start: Start, port: EffectPort) => Promise<Result>,
    private readonly shelf: TextStore,
  ) {
    this.time = start.carried?.elapsedMs ?? 0;
    new Promise<Result>((resolve) => resolve(session(start, this)))
      .then((result) => this.result = result, (error) => this.crash = { error });
  }

  perform<K extends EffectKind>(key: string, request: Request<K>, signal?: AbortSignal): Promise<Outcome<K>> {
    if (this.fresh.has(key) || this.open.has(key)) throw new Error(`the key ${key} was used twice`);
    const stored = this.packer.pack(request as Request);
    return new Promise((resolve) => this.fresh.set(key, { key, request, stored, signal, resolve } as PendingEffect));
  }

  note(fact: Fact): void {
    this.facts.push(fact);
  }

  shelve(agent: string, messages: readonly Message[]): () => Message[] {
    const ticket = this.shelf.put(JSON.stringify(messages));
    const kept = this.packer.dropMessages(agent, messages);
    return () => {
      const copy: Message[] = JSON.parse(this.shelf.take(ticket));
      this.packer.restoreMessages(agent, copy.slice(0, kept));
      return copy;
    };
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

  /** Moves an effect from `fresh` to `open`. */
  markJournaled(effect: PendingEffect): void {
    this.fresh.delete(effect.key);
    this.open.set(effect.key, effect);
  }

  deliver(arrival: Arrival): void {
    this.time = Math.max(this.time, arrival.at);
    if ("input" in arrival) return this.handler?.(arrival.input);
    const effect = this.open.get(arrival.key);
    if (!effect) throw new Error(`${arrival.key} got an outcome that nothing waits for`);
    this.open.delete(arrival.key);
    effect.resolve(arrival.outcome);
  }

  /** Lets the session run as far as it can without another delivery. */
  async runUntilIdle(): Promise<void> {
    do {
      const load = this.loads.shift();
      if (load) await load();
      await new Promise((resolve) => setImmediate(resolve));
    } while (this.loads.length);
    if (this.crash) throw this.crash.error;
  }
}
