import {
  Client,
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "npm:@modelcontextprotocol/client@2.6.0";
import { Buffer } from "node:buffer";
import { messageOf } from "../core/bad_input.ts";
import { type Fields, mapStrings } from "../core/data.ts";
import type { Effects, ToolOutcome } from "../core/runs/effects.ts";
import { createRedactor, MASK, type Redactor } from "../core/text/redact.ts";
import type { ServerConfig, ServerRef } from "../core/settings/mcp.ts";
import type { Env } from "../core/settings/merge.ts";
import { mcpName } from "../core/tools/names.ts";
import type { ExternalTool } from "../core/tools/specs.ts";
import { VERSION } from "../core/version.ts";
import { Capture, cutMiddle } from "./capture.ts";
import { CHECKOUT, type ProjectFiles, runnableDir } from "./config/project_files.ts";
import { MAX_TIMER_MS } from "./live_world.ts";
import { awaitExit, type Processes, type Started } from "./processes.ts";
import { refusingRedirects } from "./providers/network.ts";

const DEFAULT_START_TIMEOUT_MS = 15_000;
const DEFAULT_CALL_TIMEOUT_MS = 120_000;
const EXIT_GRACE_MS = 500;
const MAX_RESULT_CHARS = 100_000;
const MAX_CAUSE_CHARS = 1000;
const MAX_STDERR_CHARS = 600;

export interface McpHost {
  configOf(server: ServerRef): ServerConfig | undefined;
  processes: Processes;
  redactor: Redactor;
  project: ProjectFiles;
  sessionDir: string;
  fetch?: typeof fetch;
}

/** A run's MCP servers. Each starts when first needed, so a resumed run finds them too. */
export class McpServers {
  private readonly connections = new Map<string, Promise<Client>>();
  /** The values of the servers' `env` and `headers`, which a server may repeat when it fails. */
  private readonly configuredValues: string[] = [];

  constructor(private readonly host: McpHost) {}

  async mount(servers: readonly ServerRef[], signal?: AbortSignal): Promise<Effects["mount"]["outcome"]> {
    const mounted = await Promise.all(servers.map(async (server) => {
      try {
        const deadline = performance.now() + this.timeoutMs("MCP_TIMEOUT", DEFAULT_START_TIMEOUT_MS);
        const client = await this.connect(server, signal);
        const timeout = Math.max(1, deadline - performance.now());
        const { tools } = await withTimeout(
          client.listTools(undefined, { signal, timeout: timeout + EXIT_GRACE_MS }),
          timeout,
          signal,
        );
        return tools.map(({ name, description = "", inputSchema, annotations }): ExternalTool => ({
          name: mcpName(server.name, name),
          description,
          inputSchema,
          readOnly: annotations?.readOnlyHint === true,
          mcp: { server, tool: name },
        }));
      } catch (error) {
        await this.unmount([server]);
        return { name: server.name, cause: this.causeOf(error).slice(0, MAX_CAUSE_CHARS) };
      }
    }));
    const tools: ExternalTool[] = mounted.filter(Array.isArray).flat();
    return {
      tools,
      failed: mounted.flatMap((one) => Array.isArray(one) ? [] : one),
    };
  }

  async call(
    { server, tool }: NonNullable<ExternalTool["mcp"]>,
    input: Fields,
    signal?: AbortSignal,
  ): Promise<ToolOutcome> {
    const options = { signal, timeout: this.timeoutMs("MCP_TOOL_TIMEOUT", DEFAULT_CALL_TIMEOUT_MS) };
    try {
      const client = await this.connect(server, signal);
      const { content = [], structuredContent, isError } = await client.callTool(
        { name: tool, arguments: input },
        options,
      );
      const texts = content.map((part) => {
        if (part.type === "text") return part.text;
        if (part.type === "resource" && "text" in part.resource) return part.resource.text;
        return part.type === "resource_link" ? part.uri : `[${part.type} content, which deputy does not pass on]`;
      });
      const text = texts.join("\n") || (JSON.stringify(structuredContent) ?? "");
      return { text: cutMiddle(this.host.redactor.redact(text), MAX_RESULT_CHARS), ...isError && { isError } };
    } catch (error) {
      throw new Error(`the MCP server ${server.name} failed: ${this.causeOf(error)}`);
    }
  }

  async unmount(servers?: readonly ServerRef[]): Promise<void> {
    await Promise.all((servers?.map(keyOf) ?? [...this.connections.keys()]).map(async (key) => {
      const connection = this.connections.get(key);
      this.connections.delete(key);
      await connection?.then((client) => client.close()).catch(() => {});
    }));
  }

  private causeOf(error: unknown): string {
    const { redact } = createRedactor(this.configuredValues.map((value) => ["GIVEN", value]), ["GIVEN"]);
    return this.host.redactor.redact(redact(messageOf(error)));
  }

  private timeoutMs(variable: string, defaultMs: number): number {
    const given = Number(this.host.processes.env[variable]);
    return given > 0 ? Math.min(given, MAX_TIMER_MS - EXIT_GRACE_MS) : defaultMs;
  }

  private connect(server: ServerRef, signal?: AbortSignal): Promise<Client> {
    const key = keyOf(server);
    if (!this.connections.has(key)) this.connections.set(key, this.open(server, signal));
    return this.connections.get(key)!;
  }

  private async open(server: ServerRef, signal?: AbortSignal): Promise<Client> {
    const transport = await this.transportFor(server);
    const client = new Client({ name: "deputy", version: VERSION });
    const timeout = this.timeoutMs("MCP_TIMEOUT", DEFAULT_START_TIMEOUT_MS);
    try {
      await withTimeout(client.connect(transport, { signal, timeout: timeout + EXIT_GRACE_MS }), timeout, signal);
      return client;
    } catch (error) {
      await transport.close().catch(() => {});
      const stderr = transport instanceof ChildTransport ? await transport.stderrText() : "";
      throw new Error([messageOf(error), stderr].filter(Boolean).join(": "));
    }
  }

  private async transportFor(server: ServerRef): Promise<Transport> {
    const { processes, project, sessionDir, redactor } = this.host;
    const given = this.host.configOf(server);
    if (!given) throw new Error("its configuration is gone, or --strict-mcp-config excludes it");
    const projectDir = given.projectDir ? await runnableDir(project, given.projectDir) : sessionDir;
    const cwd = given.projectDir && project !== CHECKOUT ? projectDir : server.worktree ?? projectDir;
    const deputyEnv = { CLAUDE_PROJECT_DIR: projectDir, ...given.pluginDir && { CLAUDE_PLUGIN_ROOT: given.pluginDir } };
    const { type, url, headers, command, args = [], env } = mapStrings(
      given,
      (text) => expand(text, { ...processes.env, ...deputyEnv }),
    );
    this.configuredValues.push(
      ...Object.values({ ...env, ...headers }).map((value) => value.replace(/^(Bearer|Basic) /i, "")),
    );
    if (!url) {
      return new ChildTransport(processes.start([command!, ...args], cwd, "piped", { ...deputyEnv, ...env }), redactor);
    }
    // The client follows redirects within the server's origin. A header may be a credential, so with one it follows none.
    const send = this.host.fetch ?? fetch;
    const options = {
      requestInit: { headers },
      fetch: Object.keys(headers ?? {}).length ? refusingRedirects(send) : send,
    };
    return type === "sse"
      ? new SSEClientTransport(new URL(url), options)
      : new StreamableHTTPClientTransport(new URL(url), options);
  }
}

/** The client's own timeout covers one request. This also stops a transport that never opens, or an endless list. */
async function withTimeout<T>(work: Promise<T>, ms: number, signal?: AbortSignal): Promise<T> {
  const { promise: gaveUp, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(new Error("it did not answer in time; MCP_TIMEOUT sets the limit in ms")), ms);
  const cancel = (): void => reject(new Error("the run was stopped"));
  signal?.addEventListener("abort", cancel);
  try {
    return await Promise.race([work, gaveUp]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

function keyOf({ name, inline }: ServerRef): string {
  return `${inline?.owner ?? ""}/${name}`;
}

/** Fills in `${NAME}` and `${NAME:-default}`. */
function expand(text: string, env: Env): string {
  if (text === MASK) {
    throw new Error("its env or headers were given inline, and no journal keeps those; pass --mcp-config again");
  }
  return text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
    const value = env[name] || (fallback ?? env[name]);
    if (value === undefined) throw new Error(`the variable ${name} is not set`);
    return value;
  });
}

/** Stdio to a server that deputy starts itself. The client's own transport would leave grandchildren running. */
class ChildTransport implements Transport {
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
          this.onerror?.(error as Error);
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
