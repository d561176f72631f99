/** This folder is deputy's MCP client. `server.ts` keeps one server connected, and `results.ts` reads what it returns. */
import type { CallToolResult } from "npm:@modelcontextprotocol/client@2.6.0";
import type { Effects, ToolOutcome, ToolRequest } from "../../core/runs/effects.ts";
import type { Redactor } from "../../core/secrets/redactor.ts";
import { serverKey, type ServerRef } from "../../core/tools/names.ts";
import { convertMcpResult, resourceResult } from "./results.ts";
import { type Ask, McpServer } from "./server.ts";
import type { McpHost } from "./transport.ts";
import { getOrInsert } from "../../core/data.ts";
import { getErrorMessage } from "../../core/bad_input.ts";

/** A run's MCP servers. */
export class McpServers {
  private readonly servers = new Map<string, McpServer>();

  constructor(private readonly host: McpHost) {}

  async mount(refs: readonly ServerRef[], signal?: AbortSignal): Promise<Effects["mount"]["outcome"]> {
    const results = await Promise.all(refs.map(async (ref) => {
      const server = this.getServer(ref);
      try {
        return await server.mount(signal);
      } catch (error) {
        await this.unmount([ref]);
        return { name: ref.name, cause: server.describeError(error) };
      }
    }));
    const mounted = results.filter((one) => "tools" in one);
    return {
      tools: mounted.flatMap(({ tools }) => tools),
      failed: results.filter((one) => "cause" in one),
      offers: mounted.map(({ offer }) => offer),
    };
  }

  async relist(refs: readonly ServerRef[], signal?: AbortSignal): Promise<Effects["relist"]["outcome"]> {
    const changes = await Promise.all(refs.map(async (ref) => {
      const server = this.getServer(ref);
      try {
        const tools = await server.changedTools(signal);
        return tools ? [{ server: ref, tools }] : [];
      } catch (error) {
        return [{ server: ref, cause: server.describeError(error) }];
      }
    }));
    return { changes: changes.flat() };
  }

  /** Runs a server's tool, or one of the two tools for resources. */
  async call(request: ToolRequest, redactor: Redactor, signal?: AbortSignal): Promise<ToolOutcome> {
    return await convertMcpResult(await this.fetchResult(request, signal), redactor);
  }

  async unmount(refs?: readonly ServerRef[]): Promise<void> {
    await Promise.all((refs?.map(serverKey) ?? [...this.servers.keys()]).map(async (key) => {
      const server = this.servers.get(key);
      this.servers.delete(key);
      await server?.close();
    }));
  }

  private async fetchResult(request: ToolRequest, signal?: AbortSignal): Promise<CallToolResult> {
    const { tool, input, mcp, resourceServers = [], readOnly } = request;
    if (mcp) {
      const params = { name: mcp.tool, arguments: input };
      return await this.ask(mcp.server, (client, options) => client.callTool(params, options), readOnly, signal);
    }
    const [first] = resourceServers;
    if (tool === "ReadMcpResourceTool") {
      if (!first) throw new Error("no MCP server was named");
      const read: Ask<CallToolResult> = (client, options) =>
        client.readResource({ uri: String(input.uri) }, { ...options, cacheMode: "bypass" }).then(resourceResult);
      return await this.ask(first, read, true, signal);
    }
    const lists = await Promise.allSettled(resourceServers.map((ref) => this.listResources(ref, signal)));
    const failures = lists.flatMap((list) => list.status === "rejected" ? [getErrorMessage(list.reason)] : []);
    const resources = lists.flatMap((list) => list.status === "fulfilled" ? list.value : []);
    return {
      content: [JSON.stringify(resources), ...failures].map((text) => ({ type: "text", text })),
      isError: failures.length > 0 && failures.length === lists.length,
    };
  }

  private async listResources(ref: ServerRef, signal?: AbortSignal): Promise<object[]> {
    const { resources } = await this.ask(
      ref,
      (client, options) => client.listResources(undefined, { ...options, cacheMode: "bypass" }),
      true,
      signal,
    );
    return resources.map(({ uri, name, mimeType, description }) => ({
      server: ref.name,
      uri,
      name,
      mimeType,
      description,
    }));
  }

  private async ask<T>(ref: ServerRef, ask: Ask<T>, isReadOnly: boolean, signal?: AbortSignal): Promise<T> {
    const server = this.getServer(ref);
    try {
      return await server.request(ask, isReadOnly, signal);
    } catch (error) {
      throw new Error(`the MCP server ${ref.name} failed: ${server.describeError(error)}`);
    }
  }

  private getServer(ref: ServerRef): McpServer {
    return getOrInsert(this.servers, serverKey(ref), () => new McpServer(ref, this.host));
  }
}
