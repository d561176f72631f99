import { Buffer } from "node:buffer";
import { getErrorMessage } from "../../core/bad_input.ts";
import type { Env } from "../../core/data.ts";
import { canonicalHost } from "../../core/permissions/hosts.ts";
import type { DomainList } from "../../core/permissions/sandbox_policy.ts";
import type { ToolOutcome } from "../../core/runs/effects.ts";
import type { NetworkRefusal } from "../../core/sandbox/domains.ts";
import type { Redactor } from "../../core/secrets/redactor.ts";
import { decodeAs } from "../../core/text/decode.ts";
import { timeLimit, unlessAborted } from "../abort.ts";
import { Network } from "../providers/network.ts";
import { connectIfAllowed, type Resolver } from "../sandbox/connect.ts";
import { relayOnce } from "../sandbox/proxy.ts";

const MAX_BYTES = 2 * 2 ** 20;
/** @limit Tools: `WebFetch` returns {value}. */
const MAX_CHARS = 100_000;
const TIMEOUT_MS = 30_000;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const HEADERS = { accept: "text/markdown, text/html;q=0.9, */*;q=0.8", "user-agent": "deputy" };

export const FETCH_REFUSALS: Record<NetworkRefusal, string> = {
  denied: "a deny rule names its address",
  unlisted: "no rule allows it",
  private: "it leads to a private address, which needs an allow rule WebFetch(domain:ADDRESS)",
  upstream: "this machine reaches it through a proxy, where its address cannot be checked",
};

export interface Fetcher {
  addresses: DomainList;
  env: Env;
  redactor: Pick<Redactor, "redact">;
  resolve?: Resolver;
  timeoutMs?: number;
}

/** Makes one request. A redirect is handed back, for the session to judge as a new call. */
export async function fetchPage(url: URL, fetcher: Fetcher, outer?: AbortSignal): Promise<ToolOutcome> {
  const { timeoutMs = TIMEOUT_MS } = fetcher;
  const signal = timeLimit(timeoutMs, outer);
  try {
    // Neither a lookup nor a connect can be aborted.
    const outcome = await unlessAborted(requestPage(url, fetcher, signal), signal);
    if ("cancelled" in outcome) throw new Error(`it took longer than ${timeoutMs / 1000} s`);
    return outcome;
  } catch (error) {
    throw new Error(`Could not fetch ${url.href}: ${getErrorMessage(error)}`);
  }
}

async function requestPage(url: URL, fetcher: Fetcher, signal: AbortSignal): Promise<ToolOutcome> {
  const { addresses, env, resolve } = fetcher;
  const host = canonicalHost(url.hostname);
  if (!host) throw new Error("its host is neither a name nor an address");
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const server = await connectIfAllowed({ host, port }, addresses, env, resolve);
  if (typeof server === "string") throw new Error(FETCH_REFUSALS[server]);

  // `fetch` would resolve the name again. It takes no socket, so it gets the checked one as a proxy.
  const relay = relayOnce(server);
  const network = new Network({ ...env, NO_PROXY: "", no_proxy: "" }, { url: relay.url });
  try {
    return await readPage(url, await network.fetch(url, { headers: HEADERS, redirect: "manual", signal }), fetcher);
  } finally {
    network.close();
    relay.close();
  }
}

async function readPage(url: URL, response: Response, { redactor }: Fetcher): Promise<ToolOutcome> {
  const { status, headers, body } = response;
  const location = REDIRECT_STATUSES.includes(status) && headers.get("location");
  const contentType = headers.get("content-type")?.toLowerCase() || "text/plain";
  const isText = /^text\/|json|\bxml|yaml|javascript/.test(contentType);
  if (location || !response.ok || !isText) {
    await body?.cancel();
    if (!location) throw new Error(response.ok ? `it is ${contentType}, not text` : `HTTP ${status}`);
    const redirect = new URL(location, url).href;
    return { text: `${url.href} redirects to ${redirect}`, redirect };
  }
  const bytes = await readStart(response);
  // Markdown's escapes, like the cut, could hide a secret from the redactor.
  const source = redactor.redact(decodeAs(bytes.subarray(0, MAX_BYTES), /charset="?([\w-]+)/.exec(contentType)?.[1]));
  const text = contentType.includes("html") ? (await import("./html.ts")).convertToMarkdown(source, url) : source;
  const isWhole = bytes.length <= MAX_BYTES && text.length <= MAX_CHARS;
  return { text: isWhole ? text : `${text.slice(0, MAX_CHARS).toWellFormed()}\n[truncated: the page goes on]` };
}

/** Stops at the first chunk that passes the limit, counted after decompression. */
async function readStart({ body }: Response): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_BYTES) break;
  }
  return Buffer.concat(chunks);
}
