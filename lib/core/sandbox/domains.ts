// Decides where a sandboxed command or `WebFetch` may connect.

import type { DomainList } from "../permissions/sandbox_policy.ts";
import type { Env } from "../data.ts";
import { canonicalHost, isAddress } from "../permissions/hosts.ts";
import { isLoopback, isPrivate } from "./addresses.ts";

/** `host` is in its canonical spelling. */
export interface Destination {
  host: string;
  port: number;
}

/** `unlisted`: no allowed entry matches. `private`: it leads only to private addresses that are not listed outright. */
export type NetworkRefusal = "denied" | "unlisted" | "private" | "upstream";

interface Entry {
  /** Empty for `*`. */
  host: string;
  /** It matches the names below `host`, and not `host` itself. */
  isWildcard: boolean;
  /** With none, any port. */
  port?: number;
}

function parseEntry(text: string): Entry | undefined {
  const [, name = text.trim(), digits] = /^(\[.*\]|[^:]*):(\d+)$/.exec(text.trim()) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port === 0 || (port ?? 0) > 65535) return undefined;
  if (name === "*") return { host: "", isWildcard: true, port };
  const isWildcard = name.startsWith("*.");
  const host = canonicalHost(isWildcard ? name.slice(2) : name);
  return host && !(isWildcard && isAddress(host)) ? { host, isWildcard, port } : undefined;
}

/** True for `example.com`, `*.example.com`, `*` or an address, each with or without `:port`. */
export function isDomainEntry(text: string): boolean {
  return parseEntry(text) !== undefined;
}

/** Reads `host:port`. */
export function parseDestination(text: string): Destination | undefined {
  const entry = parseEntry(text);
  return entry?.port && !entry.isWildcard ? { host: entry.host, port: entry.port } : undefined;
}

function matching(entries: string[], { host, port }: Destination): Entry[] {
  return entries.flatMap((text) => parseEntry(text) ?? []).filter((entry) =>
    (entry.port ?? port) === port &&
    (entry.isWildcard ? !entry.host || host.endsWith(`.${entry.host}`) : host === entry.host)
  );
}

/** Whether `entry` matches all that the entry `other` does. */
export function includesDomain(entry: string, other: string): boolean {
  const inner = parseEntry(other);
  if (!inner) return false;
  return matching([entry], { host: inner.isWildcard ? `*.${inner.host}` : inner.host, port: inner.port ?? 0 }).length >
    0;
}

/** Asked before a name is resolved, since a lookup alone can carry data out. */
export function refusalOfHost(list: DomainList, to: Destination): NetworkRefusal | undefined {
  if (matching(list.denied, to).length) return "denied";
  return matching(list.allowed, to).length ? undefined : "unlisted";
}

/** Asked of each address that an allowed host leads to. */
export function refusalOfAddress(list: DomainList, to: Destination): NetworkRefusal | undefined {
  if (matching(list.denied, to).length) return "denied";
  const isListedOutright = matching(list.allowed, to).some((entry) => !entry.isWildcard);
  return isPrivate(to.host) && !isListedOutright ? "private" : undefined;
}

/** The variable that sends the runner's own traffic for `to` through another proxy, if one does. */
export function upstreamVariable(env: Env, to: Destination): string | undefined {
  const exempt = (env.no_proxy || env.NO_PROXY || "").split(/[\s,]+/).map((name) => name.replace(/^\*?\./, ""));
  if (isLoopback(to.host) || matching(exempt.flatMap((name) => [name, `*.${name}`]), to).length) return undefined;
  return [to.port === 80 ? "HTTP_PROXY" : "HTTPS_PROXY", "ALL_PROXY"]
    .flatMap((name) => [name, name.toLowerCase()]).find((name) => env[name]);
}

/** The allowed entries that only another proxy could reach. */
export function entriesBehindUpstream(list: DomainList, env: Env): string[] {
  return list.allowed.filter((text) => {
    const entry = parseEntry(text);
    return entry && upstreamVariable(env, { host: entry.host, port: entry.port ?? 443 });
  });
}

/**
 * The variables that send a command's requests to the proxy at `url`. Loopback is left to servers that the command
 * starts, unless the list names the runner's own.
 */
export function proxyVariables(list: DomainList, url: string): Env {
  const listsLoopback = list.allowed.some((text) => isLoopback(parseEntry(text)?.host ?? ""));
  const direct = listsLoopback ? "" : "localhost,127.0.0.1,::1";
  const variables = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: direct };
  return {
    ...variables,
    ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [name.toUpperCase(), value])),
    // These win over a proxy in npm's and pip's own files.
    npm_config_proxy: url,
    npm_config_https_proxy: url,
    npm_config_noproxy: direct,
    PIP_PROXY: url,
  };
}
