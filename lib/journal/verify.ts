import { type Fields, isFields, quote } from "../core/data.ts";
import type { Arrival, Outcome, Request } from "../core/runs/effects.ts";
import type { Fact } from "../core/runs/history.ts";
import { type Difference, type Divergence, divergence, firstDifference } from "./difference.ts";
import { damaged, parseAgentId } from "./format.ts";
import type { Entry, Journal } from "./journal.ts";
import type { SerialPort } from "./port.ts";

export interface VerifyOptions {
  /** Gets each entry once it has been checked. A promise that it returns is awaited. */
  onEntry?(entry: Entry): Promise<void> | void;
  /** Compares only what the session requests and its result, for a session whose configuration has been edited. */
  ignoresFacts?: boolean;
  /** Performs a request for real, when it is one whose outcome is to be compared. */
  perform?(request: Request): Promise<Outcome> | undefined;
}

/** Feeds a journal of this engine to a session, and throws `Divergence` unless the session does what was recorded. */
export async function verify(journal: Journal, port: SerialPort, options: VerifyOptions = {}): Promise<void> {
  const verifier = new Verifier(journal, port, options);
  try {
    await port.runUntilIdle();
    for await (const entries of journal.entries()) {
      for (const entry of entries) {
        // Most lines need no waiting, and a journal may have millions.
        const checking = verifier.check(entry);
        if (checking) await checking;
        const handling = options.onEntry?.(entry);
        if (handling) await handling;
      }
    }
  } catch (error) {
    throw journal.blame(error, verifier.number);
  }
}

class Verifier {
  /** The line that is being checked. */
  number = 1;
  private readonly types = new Map<string, string>();

  constructor(
    private readonly journal: Journal,
    private readonly port: SerialPort,
    private readonly options: VerifyOptions,
  ) {
    for (const { id, profile } of journal.start.earlier) this.types.set(id, profile.type);
  }

  check({ line, number }: Entry): Promise<void> | void {
    this.number = number;
    if (line.type === "agent" && line.state.profile) this.types.set(line.agent, line.state.profile.type);
    if (line.type === "ask") return this.checkRequest(line.key, line.request);
    if (line.type !== "got" && line.type !== "input" && line.type !== "end") return this.checkFact(line);
    this.checkNothingElseHappened();
    return line.type === "end" ? this.compare("0", line.result, this.port.result, "result") : this.deliver(line);
  }

  private checkFact(recorded: Fact): void {
    if (this.options.ignoresFacts) return;
    const now = this.port.facts.shift();
    if (now?.type === recorded.type) return this.compare(agentOfFact(recorded), recorded, now, "");
    const difference = { field: "the next fact", recorded: describeFact(recorded), now: describeFact(now) };
    throw this.diverged(agentOfFact(recorded), difference);
  }

  private checkRequest(key: string, recorded: Fields): void {
    const effect = this.port.fresh.get(key);
    if (!effect) {
      const others = [...this.port.fresh.values()];
      const instead = others.find((other) => parseAgentId(other.key) === parseAgentId(key)) ?? others[0];
      const difference = {
        field: "the next step",
        recorded: describeStep(recorded),
        now: describeStep(instead?.stored),
      };
      throw this.diverged(instead?.key ?? key, difference);
    }
    this.compare(key, recorded, effect.stored);
    this.port.markJournaled(effect);
  }

  private checkNothingElseHappened(): void {
    for (const { key, stored } of this.port.fresh.values()) {
      throw this.diverged(key, {
        field: "the next step",
        recorded: describeStep(undefined),
        now: describeStep(stored),
      });
    }
    const [extra] = this.port.facts.splice(0);
    if (!extra || this.options.ignoresFacts) return;
    throw this.diverged(agentOfFact(extra), { field: "the next fact", recorded: "nothing", now: describeFact(extra) });
  }

  private async deliver(arrival: Arrival): Promise<void> {
    if ("key" in arrival) {
      const { key, outcome } = arrival;
      const effect = this.port.open.get(key);
      if (!effect) throw damaged(this.journal.path, this.number, `nothing was asked under the key ${key}`);
      const live = wasCutShort(outcome) ? undefined : this.options.perform?.(effect.request);
      if (live) this.compare(key, outcome, await live, `the outcome of ${describeStep(effect.stored)}`);
    }
    this.port.deliver(arrival);
    await this.port.runUntilIdle();
  }

  private compare(key: string, recorded: unknown, now: unknown, field?: string): void {
    const difference = firstDifference(recorded, now, field);
    if (difference) throw this.diverged(key, difference);
  }

  private diverged(key: string, difference: Difference): Divergence {
    return divergence(`${this.journal.path}:${this.number}`, key, this.types.get(parseAgentId(key)), difference);
  }
}

/** Whether the effect was cancelled or lost, so that its outcome cannot be compared. */
export function wasCutShort(outcome: Outcome): boolean {
  return "cancelled" in outcome || "lost" in outcome;
}

function agentOfFact(fact: Fact): string {
  if (fact.type === "event") {
    const { agent_id, task_id }: Fields = { ...fact.event };
    return String(agent_id ?? task_id ?? "0");
  }
  if (fact.type === "notice") return "agent" in fact.notice ? fact.notice.agent.id : "0";
  return fact.agent;
}

function describeFact(fact: Fact | undefined): string {
  return quote(fact, 400);
}

/** A request in a few words. What a model was last told often explains why a step is missing. */
export function describeStep(request: Fields | undefined): string {
  if (!request) return "nothing";
  if (request.kind === "tool") return `${request.tool} ${quote(request.input, 200)}`;
  if (request.kind === "hook" && isFields(request.hook)) {
    const { command, url, index } = request.hook;
    return `the hook ${quote(command ?? url ?? index, 200)}`;
  }
  if (!Array.isArray(request.messages)) return String(request.kind);
  return `a model request that ends ${quote(request.messages.at(-1)?.content, 400)}`;
}
