import { BadInput, messageOf } from "../core/bad_input.ts";
import { type Fields, quote } from "../core/data.ts";
import type { Outcome, Request } from "../core/effects.ts";
import { type Difference, firstDifference } from "./difference.ts";
import { damaged, type Line } from "./format.ts";
import type { SerialGate } from "./gate.ts";

/** A replay did something other than its recording. The command line exits 7. */
export class Divergence extends Error {
  override name = "Divergence";
}

export interface Comparison {
  path: string;
  typeOf(agentId: string): string | undefined;
  /** Performs a request for real, when it is one whose outcome is to be compared. */
  perform?(request: Request): Promise<Outcome> | undefined;
}

/** Feeds a journal's lines to a session, and checks that it asks for what was recorded. */
export class Replayer {
  /** The number of the last line taken. */
  line = 1;

  constructor(private readonly gate: SerialGate, private readonly comparison: Comparison) {}

  async feed(lines: Iterable<Line>): Promise<void> {
    try {
      if (this.line === 1) await this.gate.settle();
      for (const line of lines) {
        this.line++;
        await this.take(line);
      }
    } catch (error) {
      if (error instanceof Divergence || error instanceof BadInput) throw error;
      throw damaged(this.comparison.path, this.line, `the session cannot use this line (${messageOf(error)})`);
    }
  }

  private async take(line: Line): Promise<void> {
    const { gate } = this;
    if (line.type === "ask") {
      const ask = gate.fresh.get(line.key);
      if (!ask) {
        const others = [...gate.fresh.values()];
        const instead = others.find(({ key }) => agentOf(key) === agentOf(line.key)) ?? others[0];
        const difference = { field: "the next step", recorded: stepOf(line.request), now: stepOf(instead?.stored) };
        // The recorded agent may never have been spawned this time.
        throw this.diverged(instead?.key ?? line.key, difference, (line.request.agent as Fields | undefined)?.type);
      }
      this.compare(line.key, line.request, ask.stored);
      return gate.admit(ask);
    }
    for (const { key, stored } of gate.fresh.values()) {
      throw this.diverged(key, { field: "the next step", recorded: stepOf(undefined), now: stepOf(stored) });
    }
    if (line.type === "end") return this.compare("0", line.result, gate.result, "result");
    if (line.type === "got") {
      const ask = gate.open.get(line.key);
      if (!ask) throw damaged(this.comparison.path, this.line, `nothing was asked under the key ${line.key}`);
      const wasCutShort = "cancelled" in line.outcome || "lost" in line.outcome;
      const live = wasCutShort ? undefined : this.comparison.perform?.(ask.request);
      if (live) this.compare(line.key, line.outcome, await live, `the outcome of ${stepOf(ask.stored)}`);
    }
    gate.deliver(line);
    await gate.settle();
  }

  private compare(key: string, recorded: unknown, now: unknown, field?: string): void {
    const difference = firstDifference(recorded, now, field);
    if (difference) throw this.diverged(key, difference);
  }

  private diverged(key: string, { field, recorded, now }: Difference, recordedType?: unknown): Divergence {
    const [id = "", turn] = key.split(":");
    const who = `agent ${this.comparison.typeOf(id) ?? recordedType ?? "of unknown type"} (${id})${
      turn ? `, turn ${turn}` : ""
    }`;
    const place = `${this.comparison.path}:${this.line}`;
    return new Divergence(
      `${place}: the replay diverged in ${who}, at ${field}\n  recorded: ${recorded}\n  now:      ${now}`,
    );
  }
}

function agentOf(key: string): string {
  return key.slice(0, key.indexOf(":"));
}

/** A request in a few words. What a model was last told often explains why a step is missing. */
function stepOf(request: Fields | undefined): string {
  if (!request) return "nothing";
  if (request.kind === "tool") return `${request.tool} ${quote(request.input, 200)}`;
  if (request.kind === "hook") return `the hook ${quote((request.hook as Fields).run, 200)}`;
  if (request.kind !== "model") return String(request.kind);
  return `a model request that ends ${quote((request.messages as Fields[]).at(-1)?.content, 400)}`;
}
