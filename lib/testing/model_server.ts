import type { Fields } from "../core/data.ts";
import type { Block } from "../core/models/messages.ts";
import { type RequestBody, toSse } from "./handlers.ts";

/** A response's blocks, with a stop reason other than the natural one; or an HTTP status to fail with. */
export type ModelAnswer = Block[] | { content: Block[]; stop: string } | number;

export function toolUse(name: string, input: Fields, id = `toolu_${name}`): Block {
  return { type: "tool_use", id, name, input };
}

/** The Messages API on loopback, for runs that must not be scripted. Dispose of it with `await using`. */
export class ModelServer implements AsyncDisposable {
  readonly requests: RequestBody[] = [];
  private readonly server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => await this.respond(await request.json()),
  );

  constructor(public answer: (body: RequestBody) => ModelAnswer | Promise<ModelAnswer>) {}

  /** The variables that send a run's requests here. */
  get env(): Record<string, string> {
    return { ANTHROPIC_API_KEY: "dummy-key-1234", ANTHROPIC_BASE_URL: `http://127.0.0.1:${this.server.addr.port}` };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.server.shutdown();
  }

  private async respond(body: RequestBody): Promise<Response> {
    this.requests.push(body);
    const answer = await this.answer(body);
    if (typeof answer === "number") {
      return Response.json({ type: "error", error: { type: "api_error", message: "No." } }, { status: answer });
    }
    const { content, stop } = Array.isArray(answer) ? { content: answer, stop: undefined } : answer;
    const stop_reason = stop ?? (content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn");
    const usage = { input_tokens: 1000, output_tokens: 100 };
    const events = toSse({ id: "msg_1", model: body.model, content, stop_reason, usage });
    return new Response(events, { headers: { "content-type": "text/event-stream" } });
  }
}
