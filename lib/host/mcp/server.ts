import type { Client } from "npm:@modelcontextprotocol/client@2.6.0";
import { describeMcpError } from "./errors.ts";
import { Secrets } from "../../core/secrets/redactor.ts";
import { barsTool } from "../../core/definitions/mcp_servers.ts";
import { mcpName, type ServerRef } from "../../core/tools/names.ts";
import type { ExternalTool, ServerOffer } from "../../core/tools/specs.ts";
import { cutMiddle } from "../capture.ts";
import { Connection } from "./connection.ts";
import { callTimeoutMs, EXIT_GRACE_MS, startTimeoutMs, withTimeout } from "./timeouts.ts";
import { type McpHost, transportFor } from "./transport.ts";
import { sleep } from "../timers.ts";

const MAX_CAUSE_CHARS = 1000;
/** For a server's instructions and each tool's description, which are in every request of an agent. */
const MAX_INSTRUCTION_CHARS = 4000;
/** A server may announce a change of its tools just after the result of the call that caused it. */
const ANNOUNCEMENT_DELAY_MS = 25;

export type Ask<T> = (client: Client, options: { signal?: AbortSignal; timeout: number }) => Promise<T>;

/** One MCP server, over all its connections. It starts when first needed, so a resumed run finds it too. */
export class McpServer {
  private connection?: Promise<Connection>;
  private areToolsStale = true;
  private lastResultAt = -Infinity;
  /** The values of its `env` and headers, which it may repeat when it fails. */
  private readonly configuredValues = new Set<string>();

  constructor(private readonly ref: ServerRef, private readonly host: McpHost) {}

  /** Starts the server, and returns its tools and what else it offers. */
  async mount(signal?: AbortSignal): Promise<{ tools: ExternalTool[]; offer: ServerOffer }> {
    const deadline = performance.now() + startTimeoutMs(this.host.processes.env);
    const { client } = await (this.connection ??= this.open(signal));
    const tools = await this.listTools(client, Math.max(1, deadline - performance.now()), signal);
    const capabilities = client.getServerCapabilities();
    const instructions = this.host.secrets.redact(client.getInstructions()?.trim() ?? "");
    const offer = {
      server: this.ref,
      ...instructions && { instructions: cutMiddle(instructions, MAX_INSTRUCTION_CHARS) },
      ...capabilities?.resources && { hasResources: true },
      ...capabilities?.tools?.listChanged && { toolsMayChange: true },
    };
    return { tools, offer };
  }

  /** Its tools, if it has announced a change or been reconnected since they were last listed. */
  async changedTools(signal?: AbortSignal): Promise<ExternalTool[] | undefined> {
    const waitMs = this.lastResultAt + ANNOUNCEMENT_DELAY_MS - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    const connection = await this.connection?.catch(() => undefined);
    if (!connection || connection.isClosed || !this.areToolsStale) return undefined;
    return await this.listTools(connection.client, startTimeoutMs(this.host.processes.env), signal);
  }

  /** Makes a request, with one reconnection at most. One that may have written is never made twice. */
  async request<T>(ask: Ask<T>, isReadOnly: boolean, signal?: AbortSignal): Promise<T> {
    const timeout = callTimeoutMs(this.host.processes.env, this.host.findConfig(this.ref)?.timeout);
    const attempt = async (connection: Connection): Promise<T> => {
      const result = await ask(connection.client, { signal, timeout });
      connection.isLast = false;
      this.lastResultAt = performance.now();
      return result;
    };
    const opening = this.connection ??= this.open(signal);
    const connection = await opening;
    if (!connection.isClosed) {
      try {
        return await attempt(connection);
      } catch (error) {
        const kind = connection.classifyFailure(error);
        if (!kind || signal?.aborted) throw error;
        connection.isClosed = true;
        if (kind === "lost" && !isReadOnly) {
          throw new Error(`${describeMcpError(error)}. The call may have taken effect, so it was not repeated`);
        }
        if (connection.isLast) throw error;
      }
    }
    if (this.connection === opening) {
      if (connection.isLast) throw new Error("it ended again after it was reconnected");
      // Other calls may share this connection, so this call's signal does not cancel it.
      this.connection = connection.close().then(() => this.open()).then((next) =>
        Object.assign(next, { isLast: true })
      );
    }
    if (!this.connection) throw new Error("it has been closed");
    return await attempt(await withTimeout(this.connection, timeout, signal));
  }

  async close(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    // One that is still opening is not waited for, and is closed when it has opened.
    const opened = await withTimeout(Promise.resolve(connection), EXIT_GRACE_MS).catch(() => undefined);
    if (opened) await opened.close();
    else connection?.then((late) => late.close(), () => {});
  }

  /** An error's message, fit to be shown. */
  describeError(error: unknown): string {
    const { redact } = new Secrets([], [...this.configuredValues]);
    return this.host.secrets.redact(redact(describeMcpError(error))).slice(0, MAX_CAUSE_CHARS);
  }

  private async open(signal?: AbortSignal): Promise<Connection> {
    const { ref, host } = this;
    this.areToolsStale = true;
    return await Connection.open({
      openTransport: () => transportFor(ref, host, this.configuredValues, signal),
      roots: [ref.worktree ?? host.sessionDir, ...host.extraDirs],
      timeoutMs: startTimeoutMs(host.processes.env),
      onToolsChanged: () => this.areToolsStale = true,
      signal,
    });
  }

  private async listTools(client: Client, timeoutMs: number, signal?: AbortSignal): Promise<ExternalTool[]> {
    const { ref: server, host } = this;
    this.areToolsStale = false;
    if (!client.getServerCapabilities()?.tools) return [];
    const listing = client.listTools(undefined, { signal, timeout: timeoutMs + EXIT_GRACE_MS, cacheMode: "refresh" });
    const { tools } = await withTimeout(listing, timeoutMs, signal);
    return tools.filter(({ name }) => !barsTool(host.findConfig(server)!, name))
      .map(({ name, description = "", inputSchema, annotations }) => ({
        name: mcpName(server.name, name),
        description: cutMiddle(host.secrets.redact(description), MAX_INSTRUCTION_CHARS),
        inputSchema,
        readOnly: annotations?.readOnlyHint === true,
        mcp: { server, tool: name },
      }));
  }
}
