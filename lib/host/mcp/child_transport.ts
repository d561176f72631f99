import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from "npm:@modelcontextprotocol/client@2.6.0";
import { Buffer } from "node:buffer";
import type { Redactor } from "../../core/secrets/redactor.ts";
import { Capture } from "../capture.ts";
import { awaitExit, type Started } from "../processes.ts";
import { EXIT_GRACE_MS } from "./timeouts.ts";

const MAX_STDERR_CHARS = 600;

/** Stdio to a server that deputy starts itself. The client's own transport would leave grandchildren running. */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private readonly stdin: WritableStreamDefaultWriter<Uint8Array>;
  private readonly stderr: Capture;

  constructor(private readonly process: Started, redactor: Redactor) {
    this.stdin = process.child.stdin.getWriter();
    this.stderr = new Capture(process.child.stderr, MAX_STDERR_CHARS, redactor);
  }

  start(): Promise<void> {
    this.listen().catch((error) => this.onerror?.(error)).finally(() => this.onclose?.());
    // Kills what the server left running, which may hold its pipe open.
    this.process.child.status.then(() => this.process.kill());
    return Promise.resolve();
  }

  private async listen(): Promise<void> {
    const buffer = new ReadBuffer();
    for await (const chunk of this.process.child.stdout) {
      buffer.append(Buffer.from(chunk));
      for (let more = true; more;) {
        try {
          const message = buffer.readMessage();
          if (message) this.onmessage?.(message);
          else more = false;
        } catch (error) {
          this.onerror?.(error instanceof Error ? error : new Error(String(error)));
        }
      }
    }
  }

  send(message: JSONRPCMessage): Promise<void> {
    return this.stdin.write(new TextEncoder().encode(serializeMessage(message)));
  }

  async close(): Promise<void> {
    this.stdin.close().catch(() => {});
    await awaitExit(this.process, EXIT_GRACE_MS);
  }

  async stderrText(): Promise<string> {
    await this.stderr.drain();
    return this.stderr.text().trim();
  }
}
