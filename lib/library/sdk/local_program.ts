import type { Transport } from "npm:@modelcontextprotocol/client@2.6.0";
import { type Fields, isFields } from "../../core/data.ts";
import type { Answerer, CallbackRequest } from "../../run/streamed/program.ts";
import type { SdkHookCallback, SdkHookInput, SdkOptions } from "./types.ts";

/** Answers a run's requests from the callbacks in `options`, as the SDK does at the other end of stdin and stdout. */
export class LocalProgram implements Answerer {
  private readonly callbacks: SdkHookCallback[] = [];
  /** The field `hooks` of `initialize`, which has an id in the place of each callback. */
  readonly hooks: Fields;

  constructor(private readonly options: SdkOptions) {
    const register = (hook: SdkHookCallback): string => String(this.callbacks.push(hook) - 1);
    this.hooks = Object.fromEntries(
      Object.entries(options.hooks ?? {}).map(([event, matchers = []]) => [
        event,
        matchers.map(({ hooks, ...rest }) => ({ ...rest, hookCallbackIds: hooks.map(register) })),
      ]),
    );
  }

  async ask(request: CallbackRequest, signal: AbortSignal = new AbortController().signal): Promise<Fields> {
    const input = structuredClone(request.input);
    if (request.subtype === "hook_callback") {
      const hook = this.callbacks[Number(request.callback_id)];
      if (!hook) throw new Error(`there is no hook callback ${request.callback_id}`);
      // The host checks a hook's answer.
      return await hook(input as SdkHookInput, request.tool_use_id, { signal }) as Fields;
    }
    const approval = await this.options.canUseTool?.(request.tool_name, input, {
      signal,
      toolUseID: request.tool_use_id as string,
      requestId: crypto.randomUUID(),
      agentID: request.agent_id,
      decisionReason: request.decision_reason,
    });
    if (!approval) throw new Error("canUseTool gave no answer");
    return approval;
  }

  notify(request: CallbackRequest, signal?: AbortSignal): Promise<Fields> {
    return this.ask(request, signal);
  }

  async connect(name: string): Promise<Transport> {
    const server = this.options.mcpServers?.[name]?.instance;
    if (!isFields(server) || typeof server.connect !== "function") {
      throw new Error(`options.mcpServers.${name} has no instance; make one with createSdkMcpServer`);
    }
    const { InMemoryTransport } = await import("npm:@modelcontextprotocol/client@2.6.0");
    const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
    await server.connect(serverSide);
    return clientSide;
  }
}
