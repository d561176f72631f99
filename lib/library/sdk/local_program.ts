import type { Transport } from "npm:@modelcontextprotocol/client@2.6.0";
import type { Fields } from "../../core/data.ts";
import type { Answerer } from "../../run/streamed/program.ts";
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

  async ask(request: Fields, signal: AbortSignal = new AbortController().signal): Promise<Fields> {
    const input = structuredClone(request.input) as SdkHookInput;
    const toolUseID = request.tool_use_id as string;
    if (request.subtype === "hook_callback") {
      const hook = this.callbacks[Number(request.callback_id)]!;
      return await hook(input, toolUseID, { signal }) as Fields;
    }
    return await this.options.canUseTool!(request.tool_name as string, input, {
      signal,
      toolUseID,
      requestId: crypto.randomUUID(),
      agentID: request.agent_id as string | undefined,
      decisionReason: request.decision_reason as string,
    }) as Fields;
  }

  notify(request: Fields, signal?: AbortSignal): Promise<Fields> {
    return this.ask(request, signal);
  }

  async connect(name: string): Promise<Transport> {
    const server = this.options.mcpServers?.[name]?.instance as { connect(to: Transport): Promise<void> } | undefined;
    if (!server) throw new Error(`options.mcpServers.${name} has no instance; make one with createSdkMcpServer`);
    const { InMemoryTransport } = await import("npm:@modelcontextprotocol/client@2.6.0");
    const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
    await server.connect(serverSide);
    return clientSide;
  }
}
