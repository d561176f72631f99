import { dirname } from "node:path";
import type { Message } from "../../core/messages.ts";
import { makePrivateDir } from "../files.ts";

/** Keeps the JSONL transcripts that hooks are pointed to up to date. */
export class Transcripts {
  private readonly written = new Map<string, number>();

  constructor(private readonly sessionId: string) {}

  flush(agents: readonly { id: string; history: readonly Message[]; transcriptPath: string }[]): void {
    for (const { id, history, transcriptPath } of agents) {
      const count = this.written.get(id);
      if (count === history.length) continue;
      const lines = history.slice(count).map((message) =>
        `${JSON.stringify({ type: message.role, sessionId: this.sessionId, agentId: id, message })}\n`
      );
      makePrivateDir(dirname(transcriptPath));
      Deno.writeTextFileSync(transcriptPath, lines.join(""), { append: count !== undefined, mode: 0o600 });
      this.written.set(id, history.length);
    }
  }
}
