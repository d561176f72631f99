import { Buffer } from "node:buffer";
import { getErrorMessage } from "../../core/bad_input.ts";
import type { Env } from "../../core/data.ts";
import type { DomainList } from "../../core/permissions/sandbox_policy.ts";
import type { NetworkRefusal } from "../../core/sandbox/domains.ts";
import { parseProxyRequest } from "../../core/sandbox/proxy_request.ts";
import { PROXY } from "../../core/sandbox/proxy_wording.ts";
import { connectIfAllowed, type Resolver } from "./connect.ts";

const CHUNK_BYTES = 64 * 1024;
const MAX_HEAD_BYTES = 64 * 1024;
/** A command must not use up deputy's file descriptors, or fill its journal. */
const MAX_CONNECTIONS = 512;
const MAX_REFUSED_HOSTS = 50;
const END_OF_HEAD = "\r\n\r\n";

/**
 * An HTTP and CONNECT proxy on a Unix socket. It serves one command, so it knows what that command was refused. It does
 * not look inside TLS, so a tunnel to a listed host also reaches the other sites at that host's address.
 */
export class DomainProxy {
  private readonly listener: Deno.Listener;
  private readonly connections = new Set<Deno.Conn>();
  private readonly refused = new Set<string>();
  private isClosed = false;
  onRefusal?: (host: string) => void;

  /** `env` is the runner's, and says whether it has a proxy of its own. */
  constructor(
    path: string,
    private readonly list: DomainList,
    private readonly env: Env,
    private readonly resolve?: Resolver,
  ) {
    this.listener = Deno.listen({ transport: "unix", path });
    this.accept().catch(() => this.close());
  }

  get refusedHosts(): string[] {
    return [...this.refused];
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.listener.close();
    for (const connection of this.connections) this.drop(connection);
  }

  private async accept(): Promise<void> {
    for await (const client of this.listener) {
      // A connection that breaks is the client's to report.
      if (this.keep(client)) this.serve(client).catch(() => {}).finally(() => this.drop(client));
    }
  }

  private keep(connection: Deno.Conn): boolean {
    this.connections.add(connection);
    if (this.isClosed || this.connections.size > MAX_CONNECTIONS) this.drop(connection);
    return this.connections.has(connection);
  }

  private drop(connection: Deno.Conn): void {
    if (this.connections.delete(connection)) connection.close();
  }

  private async serve(client: Deno.Conn): Promise<void> {
    const received = await readHead(client);
    const request = received && parseProxyRequest(received.head);
    if (!request) return answer(client, "400 Bad Request", PROXY.badRequest);
    const { to, head } = request;
    let server: Deno.Conn | NetworkRefusal;
    try {
      server = await connectIfAllowed(to, this.list, this.env, this.resolve);
    } catch (error) {
      return answer(client, "502 Bad Gateway", PROXY.unreachable(to.host, getErrorMessage(error)));
    }
    if (typeof server === "string") {
      if (this.refused.size < MAX_REFUSED_HOSTS) {
        this.refused.add(to.host);
        this.onRefusal?.(to.host);
      }
      return answer(client, "403 Forbidden", PROXY.refused(to.host, server));
    }
    if (!this.keep(server)) return;
    try {
      await relay(client, server, head, received.rest);
    } finally {
      this.drop(server);
    }
  }
}

/** A proxy on loopback that joins its first client to `server`, whatever host that asks for. `close` closes both. */
export function relayOnce(server: Deno.Conn): { url: string; close(): void } {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const open = new Set<{ close(): void }>([listener, server]);
  const close = (): void => {
    for (const resource of open) resource.close();
    open.clear();
  };
  listener.accept().then(async (client) => {
    open.add(client);
    const received = await readHead(client);
    const request = received && parseProxyRequest(received.head);
    if (request) await relay(client, server, request.head, received.rest);
  }).then(close, close);
  return { url: `http://127.0.0.1:${listener.addr.port}`, close };
}

/** Passes on a request's `head`, or with none opens a tunnel, then copies both ways until both have ended. */
async function relay(client: Deno.Conn, server: Deno.Conn, head: string | undefined, rest: Uint8Array): Promise<void> {
  if (head) await send(server, Buffer.from(head, "latin1"));
  else await send(client, Buffer.from(`HTTP/1.1 200 Connection established${END_OF_HEAD}`));
  await send(server, rest);
  await Promise.all([copy(client, server), copy(server, client)]);
}

/** What comes before the first blank line, and the bytes that were read beyond it. */
async function readHead(client: Deno.Conn): Promise<{ head: string; rest: Uint8Array } | undefined> {
  const buffer = Buffer.alloc(MAX_HEAD_BYTES);
  for (let length = 0; length < buffer.length;) {
    const count = await client.read(buffer.subarray(length));
    if (count === null) break;
    length += count;
    const end = buffer.subarray(0, length).indexOf(END_OF_HEAD);
    if (end < 0) continue;
    return { head: buffer.toString("latin1", 0, end), rest: buffer.subarray(end + END_OF_HEAD.length, length) };
  }
  return undefined;
}

function answer(client: Deno.Conn, status: string, text: string): Promise<void> {
  const body = `${text}\n`;
  const head = [`HTTP/1.1 ${status}`, "Connection: close", `Content-Length: ${Buffer.byteLength(body)}`];
  return send(client, Buffer.from(head.join("\r\n") + END_OF_HEAD + body));
}

async function send(to: Deno.Conn, bytes: Uint8Array): Promise<void> {
  for (let sent = 0; sent < bytes.length;) sent += await to.write(bytes.subarray(sent));
}

/** Unlike `pipeTo`, this closes one direction only, so that an answer can still come back. */
async function copy(from: Deno.Conn, to: Deno.Conn): Promise<void> {
  const buffer = new Uint8Array(CHUNK_BYTES);
  for (let count = await from.read(buffer); count !== null; count = await from.read(buffer)) {
    await send(to, buffer.subarray(0, count));
  }
  await to.closeWrite();
}
