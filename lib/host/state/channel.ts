import { join } from "node:path";
import { isFields } from "../../core/data.ts";
import type { Input, ToolOutcome } from "../../core/runs/effects.ts";
import { exists, makePrivateDir, namesIn, readLoosely, remove, writeAtomically } from "../files.ts";
import { sleep } from "../timers.ts";
import { isLocked } from "./sessions.ts";

const POLL_MS = 50;

export interface OperatorOrder {
  type: "send" | "stop" | "release";
  agent: string;
  message?: string;
}

/** Checked by hand, since every run listens and the schema library would add to its start-up. */
function orderIn(value: unknown): OperatorOrder | undefined {
  const { type, agent, message } = isFields(value) ? value : {};
  if (type !== "send" && type !== "stop" && type !== "release") return undefined;
  if (typeof agent !== "string" || (message !== undefined && typeof message !== "string")) return undefined;
  return { type, agent, message };
}

/**
 * How `deputy tasks` reaches a live run: orders and answers are files in the session's owner-only folder. Unlike a
 * socket, that works on every system and under a path of any length.
 */
export class Channel {
  private readonly dir: string;

  constructor(private readonly folder: string) {
    this.dir = join(folder, "control");
  }

  /** The run's side. Returns how to stop listening. */
  listen(inject: (input: Input) => void): () => void {
    remove(this.dir);
    const timer = setInterval(() => {
      for (const name of exists(this.dir) ? namesIn(this.dir).filter((name) => name.endsWith(".order")) : []) {
        const order = orderIn(this.take(name));
        if (order) inject({ ...order, ticket: name.replace(/\.order$/, "") });
      }
    }, POLL_MS);
    return () => clearInterval(timer);
  }

  answer(ticket: string, outcome: ToolOutcome): void {
    try {
      writeAtomically(join(this.dir, `${ticket}.answer`), JSON.stringify(outcome));
    } catch {
      // The sender is gone, as when an order is replayed during a resume.
    }
  }

  /** The operator's side. Undefined when the run ended without answering. */
  async send(order: OperatorOrder): Promise<ToolOutcome | undefined> {
    const ticket = `${Date.now()}-${crypto.randomUUID()}`;
    makePrivateDir(this.dir);
    writeAtomically(join(this.dir, `${ticket}.order`), JSON.stringify(order));
    for (let isLive = true; isLive;) {
      await sleep(POLL_MS);
      isLive = isLocked(this.folder);
      const answer = this.take(`${ticket}.answer`);
      if (isFields(answer)) return { ...answer, text: String(answer.text) };
    }
    remove(join(this.dir, `${ticket}.order`));
    return undefined;
  }

  private take(name: string): unknown {
    try {
      const text = readLoosely(join(this.dir, name));
      remove(join(this.dir, name));
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  }
}
