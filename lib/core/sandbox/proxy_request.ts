import { type Destination, parseDestination } from "./domains.ts";

export interface ProxyRequest {
  to: Destination;
  /** The request line and headers to send to the server. A CONNECT tunnel has none. */
  head?: string;
}

const REQUEST_LINE = /^([A-Z-]+) (\S+) (HTTP\/1\.[01])$/;
const HEADER = /^[\w!#$%&'*+.^`|~-]+:[^\r\n]*$/;
const REPLACED_HEADER = /^(host|connection|keep-alive|proxy-[^:]*):/i;

/** Reads what a client sent before the first blank line. */
export function parseProxyRequest(text: string): ProxyRequest | undefined {
  const [first = "", ...headers] = text.split("\r\n");
  const [, method, target = "", version] = REQUEST_LINE.exec(first) ?? [];
  if (method === "CONNECT") {
    const to = parseDestination(target);
    return to && { to };
  }
  const [, path] = /^http:\/\/[^/?#\\]+([/?].*|)$/i.exec(target) ?? [];
  if (path === undefined || !URL.canParse(target) || !headers.every((line) => HEADER.test(line))) return undefined;
  const url = new URL(target);
  const to = parseDestination(`${url.hostname}:${url.port || 80}`);
  const lines = [
    `${method} ${path.startsWith("/") ? path : `/${path}`} ${version}`,
    // The server is asked for the host that was checked. The client's next request needs a new connection and check.
    `Host: ${url.host}`,
    "Connection: close",
    ...headers.filter((line) => !REPLACED_HEADER.test(line)),
  ];
  return to && { to, head: `${lines.join("\r\n")}\r\n\r\n` };
}
