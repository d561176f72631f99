import { dirname } from "node:path";
import type { Message } from "../../core/models/messages.ts";
import { type Start, transcriptPath } from "../../core/runs/start.ts";
import { makePrivateDir } from "../files.ts";

/** The JSONL transcripts that hooks and events point to. They are written only when something is about to do so. */
export class Transcripts {
  private readonly unwritten = new Map<string, Message[]>();
  private readonly begun = new Set<string>();

  constructor(private readonly start: Pick<Start, "sessionId" | "folder" | "earlier">) {
    for (const { id, history } of start.earlier) this.unwritten.set(id, [...history]);
  }

  /** With no message, it only makes sure that the agent has a transcript. */
  add(agentId: string, message?: Message): void {
    const messages = this.unwritten.get(agentId) ?? [];
    if (message) messages.push(message);
    if (message || !this.begun.has(agentId)) this.unwritten.set(agentId, messages);
  }

  /** Writes what is new in the transcript of the agent `only`, or else in all. */
  flush(only?: string): void {
    const { sessionId } = this.start;
    for (const [agentId, messages] of this.unwritten) {
      if (only !== undefined && agentId !== only) continue;
      const path = transcriptPath(this.start, agentId);
      const lines = messages.map((message) =>
        `${JSON.stringify({ type: message.role, sessionId, agentId, message })}\n`
      );
      makePrivateDir(dirname(path));
      Deno.writeTextFileSync(path, lines.join(""), { append: this.begun.has(agentId), mode: 0o600 });
      this.begun.add(agentId);
      this.unwritten.delete(agentId);
    }
  }
}
