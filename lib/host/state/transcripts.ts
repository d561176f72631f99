import { dirname } from "node:path";
import type { Message } from "../../core/models/messages.ts";
import { type Start, transcriptPath } from "../../core/runs/start.ts";
import type { Ticket } from "../../core/text/text_store.ts";
import { makePrivateDir, writeAll } from "../files.ts";
import type { Shelf } from "./shelf.ts";

/** The JSONL transcripts that hooks and events point to. They are written only when something is about to do so. */
export class Transcripts {
  /** By agent, its lines on the shelf. */
  private readonly unwritten = new Map<string, Ticket[]>();
  private readonly begun = new Set<string>();

  constructor(private readonly start: Pick<Start, "sessionId" | "folder" | "earlier">, private readonly shelf: Shelf) {
    for (const { id, history } of start.earlier) {
      this.add(id);
      for (const message of history) this.add(id, message);
    }
  }

  /** With no message, it only makes sure that the agent has a transcript. */
  add(agentId: string, message?: Message): void {
    const { sessionId } = this.start;
    const lines = this.unwritten.get(agentId) ?? [];
    if (message) lines.push(this.shelf.put(`${JSON.stringify({ type: message.role, sessionId, agentId, message })}\n`));
    if (message || !this.begun.has(agentId)) this.unwritten.set(agentId, lines);
  }

  /** Writes what is new in the transcript of the agent `only`, or else in all. */
  flush(only?: string): void {
    for (const [agentId, lines] of this.unwritten) {
      if (only !== undefined && agentId !== only) continue;
      const path = transcriptPath(this.start, agentId);
      makePrivateDir(dirname(path));
      const append = this.begun.has(agentId);
      const file = Deno.openSync(path, { create: true, write: true, append, truncate: !append, mode: 0o600 });
      try {
        for (const line of lines) writeAll(file, this.shelf.take(line));
      } finally {
        file.close();
      }
      this.begun.add(agentId);
      this.unwritten.delete(agentId);
    }
  }
}
