import { dirname } from "node:path";
import type { Message } from "../../core/models/messages.ts";
import { type Start, transcriptPath } from "../../core/runs/start.ts";
import { makePrivateDir } from "../files.ts";

/** The JSONL transcripts that hooks are pointed to. They are written only when a hook is about to run. */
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

  flush(): void {
    const { sessionId } = this.start;
    for (const [agentId, messages] of this.unwritten) {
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
