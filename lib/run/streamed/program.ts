import type { Transport } from "npm:@modelcontextprotocol/client@2.6.0";
import { type Fields, isFields } from "../../core/data.ts";

type Message = Parameters<Transport["send"]>[0];

const CLOSED = "the program has closed stdin, so it cannot answer";

/** What a run asks its program, as the SDK's protocol spells it. */
export type CallbackRequest =
  | { subtype: "hook_callback"; callback_id: string; input: Fields; tool_use_id?: string }
  | {
    subtype: "can_use_tool";
    tool_name: string;
    input: Fields;
    tool_use_id?: string;
    agent_id?: string;
    decision_reason: string;
  };

/** What a run needs of the program that drives it. */
export interface Answerer {
  ask(request: CallbackRequest, signal?: AbortSignal): Promise<Fields>;
  notify(request: CallbackRequest, signal?: AbortSignal): Promise<Fields>;
  connect(name: string): Transport | Promise<Transport>;
}

/** Sends requests to the program at the other end of stdin and stdout, and waits for its answers. */
export class Program {
  private readonly unanswered = new Map<string, PromiseWithResolvers<Fields>>();
  private readonly servers = new Map<string, Transport>();
  private count = 0;
  private isClosed = false;

  constructor(private readonly write: (frame: Fields) => void) {}

  /** Rejects if the program answers with an error or cannot answer. When `signal` aborts, the program is told. */
  async ask(request: Fields, signal?: AbortSignal): Promise<Fields> {
    if (this.isClosed) throw new Error(CLOSED);
    const [id, answer] = [this.tell(request), Promise.withResolvers<Fields>()];
    const cancel = (): void => {
      this.write({ type: "control_cancel_request", request_id: id });
      answer.reject(new Error("the request was cancelled"));
    };
    this.unanswered.set(id, answer);
    signal?.addEventListener("abort", cancel);
    try {
      return await answer.promise;
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.unanswered.delete(id);
    }
  }

  /** For a request whose answer changes nothing. It is made even when no answer can come. */
  async notify(request: Fields, signal?: AbortSignal): Promise<Fields> {
    if (!this.isClosed) return await this.ask(request, signal);
    this.tell(request);
    return {};
  }

  /** Takes the body of a `control_response`. An answer to a cancelled request is dropped. */
  takeAnswer({ request_id, subtype, response, error }: Fields): void {
    const answer = this.unanswered.get(String(request_id));
    const body = response ?? {};
    if (subtype !== "success") answer?.reject(new Error(String(error)));
    else if (isFields(body)) answer?.resolve(body);
    else answer?.reject(new Error("the program's answer is not an object"));
  }

  close(): void {
    this.isClosed = true;
    for (const { reject } of this.unanswered.values()) reject(new Error(CLOSED));
  }

  /** A transport to an MCP server that runs in the program. */
  connect(name: string): Transport {
    const transport: Transport = {
      start: () => Promise.resolve(),
      close: () => Promise.resolve(transport.onclose?.()),
      send: async (message) => {
        const asked = this.ask({ subtype: "mcp_message", server_name: name, message });
        // Only a request has a response. For anything else the SDK makes one up.
        if (!("method" in message && "id" in message)) return void asked.catch(() => {});
        const { mcp_response } = await asked;
        if (!isFields(mcp_response)) throw new Error("the program's answer has no mcp_response");
        transport.onmessage?.(mcp_response as Message);
      },
    };
    this.servers.set(name, transport);
    return transport;
  }

  /** Takes an `mcp_message` request: what a server in the program says of its own accord. */
  takeServerMessage({ server_name, message }: Fields): void {
    if (isFields(message)) this.servers.get(String(server_name))?.onmessage?.(message as Message);
  }

  private tell(request: Fields): string {
    const id = `deputy_${++this.count}`;
    this.write({ type: "control_request", request_id: id, request });
    return id;
  }
}
