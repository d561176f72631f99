import {
  Client,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
  UnauthorizedError,
} from "npm:@modelcontextprotocol/client@2.6.0";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { getErrorMessage } from "../../core/bad_input.ts";
import { describeMcpError } from "./errors.ts";
import { VERSION } from "../../core/version.ts";
import { ChildTransport } from "./child_transport.ts";
import { EXIT_GRACE_MS, withTimeout } from "./timeouts.ts";
import { asFields } from "../../core/data.ts";

const END_SESSION_TIMEOUT_MS = 2000;

export interface ConnectionOptions {
  openTransport(): Promise<Transport>;
  /** The folders that the server is told it may work in. */
  roots: readonly string[];
  timeoutMs: number;
  onToolsChanged(): void;
  signal?: AbortSignal;
}

/** One session with a server: from the handshake until it dies, expires or is closed. */
export class Connection {
  isClosed = false;
  /** A reconnection that has given no result yet is not replaced, so a server that always dies is given up. */
  isLast = false;

  private constructor(readonly client: Client, private readonly transport: Transport) {
    client.onclose = () => this.isClosed = true;
  }

  /**
   * Opens with `initialize`, and takes the protocol version that the server answers with. A server that refuses this is
   * asked for its versions with `server/discover`. That comes second, since some older servers exit on it.
   */
  static async open(options: ConnectionOptions): Promise<Connection> {
    try {
      return await Connection.handshake(options, "legacy");
    } catch (error) {
      const { cause } = asFields(error);
      if (!(cause instanceof ProtocolError) && readHttpStatus(cause) !== 400) throw error;
      return await Connection.handshake(options, "auto").catch(() => Promise.reject(error));
    }
  }

  private static async handshake(options: ConnectionOptions, mode: "legacy" | "auto"): Promise<Connection> {
    const { roots, timeoutMs, onToolsChanged, signal } = options;
    const transport = await options.openTransport();
    const client = new Client({ name: "deputy", version: VERSION }, {
      capabilities: { roots: {} },
      versionNegotiation: { mode },
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } },
    });
    client.setRequestHandler("roots/list", () => ({
      roots: roots.map((dir) => ({ uri: pathToFileURL(dir).href, name: basename(dir) })),
    }));
    const connection = new Connection(client, transport);
    try {
      await withTimeout(client.connect(transport, { signal, timeout: timeoutMs + EXIT_GRACE_MS }), timeoutMs, signal);
      return connection;
    } catch (cause) {
      await transport.close().catch(() => {});
      const stderr = transport instanceof ChildTransport ? await transport.stderrText() : "";
      throw new Error(describeMcpError(cause) + (stderr && ` (it printed: ${stderr})`), { cause });
    }
  }

  /**
   * Whether a request's error calls for a new connection. `refused` means that the server did not act on the request, as
   * the session or the credential has expired. After `lost`, the server may or may not have acted.
   */
  classifyFailure(error: unknown): "refused" | "lost" | undefined {
    if (error instanceof ProtocolError) return undefined;
    const status = readHttpStatus(error);
    const hasSession = !(this.transport instanceof StreamableHTTPClientTransport) || !!this.transport.sessionId;
    // The protocol says 404 for an unknown session, but many servers say 400.
    const isExpired = hasSession && (status === 404 || (status === 400 && /session/i.test(getErrorMessage(error))));
    if (isExpired || status === 401 || error instanceof UnauthorizedError) return "refused";
    // `fetch` throws a TypeError when the network fails.
    return this.isClosed || error instanceof TypeError || error instanceof Deno.errors.BrokenPipe ? "lost" : undefined;
  }

  /** Ends the server's process, or tells an HTTP server that its session is over. */
  async close(): Promise<void> {
    if (this.transport instanceof StreamableHTTPClientTransport) {
      await withTimeout(this.transport.terminateSession(), END_SESSION_TIMEOUT_MS).catch(() => {});
    }
    await this.client.close().catch(() => {});
  }
}

function readHttpStatus(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status;
  // The SSE transport has the status only in its message.
  return Number(/^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(getErrorMessage(error))?.[1]) || undefined;
}
