/** What the forges' APIs have in common: paging, rate limits, retries, and keeping the token to one host. */
import * as v from "npm:valibot@1.6.0";
import { getErrorMessage } from "../core/bad_input.ts";
import { type Env, type Fields, isFields, mapStrings, quote } from "../core/data.ts";
import { matchShape } from "../core/documents/shape.ts";
import type { Target } from "./target.ts";
import { Secrets } from "../core/secrets/redactor.ts";
import { sleep } from "../host/timers.ts";

export class ForgeError extends Error {
  override name = "ForgeError";

  /** `isTransient` says whether a later try could succeed. */
  constructor(message: string, readonly isTransient: boolean, readonly status?: number) {
    super(message);
  }
}

export interface ForgeAccess {
  target: Target;
  token: string;
  env: Env;
  fetch: typeof fetch;
  signal?: AbortSignal;
  /** For tests. */
  sleep?: typeof sleep;
}

export interface ForgeResponse {
  status: number;
  headers: Headers;
  data: unknown;
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** Sends one request with the token, and follows no redirect. Throws only when no answer came. */
export type Exchange = (
  method: Method,
  url: string,
  body: Fields | undefined,
  signal: AbortSignal,
) => Promise<ForgeResponse>;

const TIMEOUT_MS = 30_000;
const MAX_TRIES = 4;
const FIRST_RETRY_MS = 500;
/** GitHub asks for this pause when a rate limit names none. */
const DEFAULT_PAUSE_MS = 60_000;
/** The most that one command waits for rate limits, in all. */
const MAX_WAIT_MS = 180_000;
const MAX_PAGES = 300;

const GRAPHQL_ANSWER = v.object({
  data: v.optional(v.unknown()),
  errors: v.nullish(v.array(v.object({ message: v.string() })), []),
});

export class Api {
  private waitedMs = 0;
  private readonly redact: (text: string) => string;

  constructor(private readonly connection: ForgeAccess, private readonly exchange: Exchange) {
    const { token } = connection;
    this.redact = new Secrets([], [token]).redact;
  }

  /** `path` is under the API's root, unless it is a whole URL. */
  async ask<T>(schema: v.GenericSchema<unknown, T>, method: Method, path: string, body?: Fields): Promise<T> {
    return this.read(schema, (await this.send(method, path, body)).data, path);
  }

  /** Every page of a list. */
  async list<T>(item: v.GenericSchema<unknown, T>, path: string, pageSize = 100): Promise<T[]> {
    const items: T[] = [];
    let url: URL | undefined = new URL(`${this.connection.target.api}${path}?per_page=${pageSize}`);
    for (let page = 1; url; page++) {
      if (page > MAX_PAGES) throw this.error(`has more than ${MAX_PAGES} pages of ${path}`, false);
      const answer = await this.send("GET", url.href);
      items.push(...this.read(v.array(item), answer.data, path));
      const next = nextPage(url, answer.headers);
      if (next && next.origin !== url.origin) {
        throw this.error(`names another host for the next page of ${path}`, false);
      }
      url = next;
    }
    return items;
  }

  /** Every query and mutation of deputy's is safe to send twice. */
  async graphql<T>(schema: v.GenericSchema<unknown, T>, url: string, query: string, variables: Fields): Promise<T> {
    const answer = await this.send("POST", url, { query, variables }, true);
    const { data, errors: [error] } = this.read(GRAPHQL_ANSWER, answer.data, "GraphQL");
    if (error) throw this.error(`failed at GraphQL: ${quote(error.message, 300)}`, false);
    return this.read(schema, data, "GraphQL");
  }

  /** A POST that broke off may have been carried out, so it is sent again only if it `isRepeatable`. */
  async send(method: Method, path: string, body?: Fields, isRepeatable = method !== "POST"): Promise<ForgeResponse> {
    const { target, signal, sleep: pause = sleep } = this.connection;
    const url = path.startsWith("/") ? target.api + path : path;
    const request = `${method} ${new URL(url).pathname}`;
    for (let tries = 1;; tries++) {
      const answer = await this.tryOnce(method, url, body);
      const status = answer instanceof Error ? undefined : answer.status;
      const limitMs = answer instanceof Error ? undefined : rateLimitMs(answer);
      if (!(answer instanceof Error) && answer.status < 300 && limitMs === undefined) return answer;
      const isTransient = limitMs !== undefined || !status || status >= 500 || status === 408;
      const mayRepeat = limitMs !== undefined || (isTransient && isRepeatable);
      const waitMs = limitMs ?? FIRST_RETRY_MS * 2 ** (tries - 1);
      if (!mayRepeat || tries === MAX_TRIES || this.waitedMs + waitMs > MAX_WAIT_MS || signal?.aborted) {
        const cause = answer instanceof Error ? answer.message : this.describe(answer);
        throw this.error(`failed at ${request}: ${cause}`, isTransient, status);
      }
      this.waitedMs += waitMs;
      await pause(waitMs, signal);
    }
  }

  error(message: string, isTransient: boolean, status?: number): ForgeError {
    return new ForgeError(this.redact(`${this.connection.target.forge} ${message}`), isTransient, status);
  }

  private async tryOnce(method: Method, url: string, body?: Fields): Promise<ForgeResponse | Error> {
    const outer = this.connection.signal;
    const controller = new AbortController();
    const stop = (): void => controller.abort(new Error("deputy was stopped"));
    const timer = setTimeout(() => controller.abort(new Error(`no answer in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
    if (outer?.aborted) stop();
    outer?.addEventListener("abort", stop);
    try {
      return await this.exchange(method, url, body && mapStrings(body, this.redact), controller.signal);
    } catch (error) {
      return new Error(getErrorMessage(controller.signal.reason ?? error));
    } finally {
      clearTimeout(timer);
      outer?.removeEventListener("abort", stop);
    }
  }

  private describe({ status, data }: ForgeResponse): string {
    if (status >= 300 && status < 400) return `HTTP ${status}, and deputy follows no redirect with a token`;
    const said = isFields(data) ? data.errors ?? data.message ?? data.error : undefined;
    // It is redacted before it is cut short, which could split a secret.
    return `HTTP ${status}${said ? ` ${quote(mapStrings(said, this.redact), 300)}` : ""}`;
  }

  private read<T>(schema: v.GenericSchema<unknown, T>, data: unknown, path: string): T {
    const match = matchShape(schema, mapStrings(data, this.redact));
    if ("value" in match) return match.value;
    throw this.error(`gave an unusable answer for ${path}: ${match.at.join(".") || "it"} ${match.message}`, false);
  }
}

/** Gives `undefined` where the forge refuses with one of these statuses. A rate limit is no refusal. */
export async function unlessRefused<T>(statuses: readonly number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof ForgeError && !error.isTransient && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  }
}

/** GitLab's own header comes first, since behind a proxy its `Link` may name an inner address. */
function nextPage(url: URL, headers: Headers): URL | undefined {
  const page = headers.get("x-next-page");
  if (page) {
    const next = new URL(url);
    next.searchParams.set("page", page);
    return next;
  }
  const link = /<([^<>]+)>\s*;\s*rel="?next\b/.exec(headers.get("link") ?? "")?.[1];
  return link ? new URL(link, url) : undefined;
}

/** How long a rate limit asks to wait, if the answer is one. */
function rateLimitMs(answer: ForgeResponse): number | undefined {
  if (!isRateLimit(answer)) return undefined;
  const waitMs = statedWaitMs(answer.headers);
  return Number.isNaN(waitMs) ? DEFAULT_PAUSE_MS : Math.max(waitMs, FIRST_RETRY_MS);
}

function isRateLimit({ status, headers, data }: ForgeResponse): boolean {
  const { message, errors } = isFields(data) ? data : {};
  // GitHub's GraphQL answers 200, with the limit among its errors.
  if (Array.isArray(errors) && errors.some((one) => isFields(one) && /^RATE_LIMIT/.test(String(one.type)))) return true;
  if (status !== 403) return status === 429;
  return !!headers.get("retry-after") || isQuotaSpent(headers) || /rate limit/i.test(String(message));
}

/** NaN when the headers name no time. */
function statedWaitMs(headers: Headers): number {
  const after = headers.get("retry-after");
  // It is a number of seconds, or a date.
  if (after) return /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  const resetSeconds = isQuotaSpent(headers) ? quotaHeader(headers, "reset") : null;
  return resetSeconds === null ? NaN : Number(resetSeconds) * 1000 - Date.now();
}

function isQuotaSpent(headers: Headers): boolean {
  return quotaHeader(headers, "remaining") === "0";
}

/** GitHub's names start with `x-`, and GitLab's do not. */
function quotaHeader(headers: Headers, name: string): string | null {
  return headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
}
