/** Proxies and private certificate authorities, for requests to providers and MCP servers. */
import { BadInput, getErrorMessage } from "../../core/bad_input.ts";
import { ConnectionError, isFetchFailure } from "../../core/runtime_errors.ts";
import type { Env } from "../../core/data.ts";
import { MASK } from "../../core/secrets/mask.ts";
import { readText } from "../files.ts";

const MAX_CERTIFICATES_BYTES = 8 * 2 ** 20;
/** @variable `NODE_EXTRA_CA_CERTS`, `SSL_CERT_FILE`: more certificates to trust. */
const AUTHORITY_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];
const PROXY_VARIABLES = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"];
const PROXY_SPELLINGS = PROXY_VARIABLES.flatMap((name) => [name, name.toLowerCase()]);

/** Each proxy variable has two spellings. The settings set both, so that neither of the process's can win. */
export function withBothProxySpellings(settingsEnv: Env): Env {
  const both = PROXY_VARIABLES.flatMap((name) => {
    const value = settingsEnv[name] ?? settingsEnv[name.toLowerCase()];
    return value === undefined ? [] : [[name, value], [name.toLowerCase(), value]];
  });
  return { ...settingsEnv, ...Object.fromEntries(both) };
}

/** The runtime ignores a proxy that it cannot parse, and connects directly. So this throws `BadInput` for one. */
export function checkProxies(env: Env): void {
  for (const name of PROXY_SPELLINGS.filter((name) => !/^no_/i.test(name))) {
    const value = env[name];
    if (!value) continue;
    if (value === MASK) throw new BadInput(`the journal does not store ${name}: set it in the environment`);
    const url = value.includes("://") ? value : `http://${value}`;
    if (!/^(https?|socks5h?):\/\/\S+$/.test(url) || !URL.canParse(url)) {
      throw new BadInput(`${name} must be an http, https or socks5 URL`);
    }
  }
}

/** The certificates to trust besides the public ones, and what is wrong with each file that gave none. */
export function readAuthorities(env: Env): { certificates: string[]; problems: string[] } {
  const found: Record<"certificates" | "problems", string[]> = { certificates: [], problems: [] };
  for (const name of AUTHORITY_VARIABLES) {
    const path = env[name];
    if (!path) continue;
    try {
      const pem = readText(path, path, MAX_CERTIFICATES_BYTES);
      if (pem.includes("-----BEGIN CERTIFICATE-----")) found.certificates.push(pem);
      else found.problems.push(`${name}: ${path} holds no PEM certificate`);
    } catch (error) {
      found.problems.push(`${name}: ${getErrorMessage(error)}`);
    }
  }
  return found;
}

/** A `fetch` that obeys the proxy and certificate variables of `env`. It sets itself up at its first request. */
export class Network {
  private client?: Deno.HttpClient | "default";

  /** `proxy` takes the place of those in `env`. */
  constructor(private readonly env: Env, private readonly proxy?: Deno.Proxy) {}

  readonly fetch: typeof fetch = async (input, init) => {
    const client = this.client ??= this.createClient();
    try {
      return await fetch(input, client === "default" ? init : { ...init, client });
    } catch (error) {
      throw isFetchFailure(error) ? new ConnectionError(error, this.findProxyVariable(input)) : error;
    }
  };

  close(): void {
    if (typeof this.client === "object") this.client.close();
    this.client = undefined;
  }

  private findProxyVariable(input: string | URL | Request): string | undefined {
    const scheme = new URL(input instanceof Request ? input.url : input).protocol.slice(0, -1);
    const names = [`${scheme}_proxy`, "all_proxy"].flatMap((name) => [name.toUpperCase(), name]);
    return this.proxy ? undefined : names.find((name) => this.env[name]);
  }

  private createClient(): Deno.HttpClient | "default" {
    checkProxies(this.env);
    const caCerts = readAuthorities(this.env).certificates;
    const changed = PROXY_SPELLINGS.filter((name) => name in this.env && this.env[name] !== Deno.env.get(name));
    if (!caCerts.length && !changed.length && !this.proxy) return "default";
    // A client takes its proxies, and the hosts that bypass them, from the process's variables as it is created.
    const before = changed.map((name) => Deno.env.get(name));
    for (const name of changed) setVariable(name, this.env[name]);
    try {
      return Deno.createHttpClient({ caCerts, proxy: this.proxy });
    } finally {
      changed.forEach((name, i) => setVariable(name, before[i]));
    }
  }
}

export function refusingRedirects(send: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await send(input, { ...init, redirect: "manual" });
    if (response.ok || !response.headers.has("location")) return response;
    await response.body?.cancel();
    throw new Error("it redirects, and deputy follows no redirect with a credential; give the final URL");
  };
}

function setVariable(name: string, value: string | undefined): void {
  if (value) Deno.env.set(name, value);
  else Deno.env.delete(name);
}
