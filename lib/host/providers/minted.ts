/** Credentials that are made during a run and expire: a helper's key, or a token traded for an OIDC token. */
import { APIConnectionError } from "npm:@anthropic-ai/sdk@1.25.0/core/error";
import { oidcFederationProvider } from "npm:@anthropic-ai/sdk@1.25.0/lib/credentials/oidc-federation";
import { getErrorMessage } from "../../core/bad_input.ts";
import type { ModelFailure } from "../../core/models/provider.ts";
import { isRetryableStatus } from "../../core/models/script.ts";
import { readText } from "../files.ts";
import type { Federation } from "./endpoint.ts";
import { connectionFailure } from "./failures.ts";
import type { KeyHost } from "./providers.ts";
import { asFields } from "../../core/data.ts";

const MAX_IDENTITY_TOKEN_BYTES = 64 * 1024;
/** A token is replaced this long before it expires, so that it does not expire on the way. */
const EXPIRY_MARGIN_MS = 30_000;

export interface Secret {
  value: string;
  expiresAt: number;
}

/** Holds one credential for all agents, and makes one at a time. */
export class RenewableCredential {
  private current?: Secret;
  private pending?: Promise<Secret>;

  constructor(private readonly mint: () => Promise<Secret>) {}

  async get(): Promise<Secret> {
    if (this.current && Date.now() < this.current.expiresAt) return this.current;
    return this.current = await (this.pending ??= this.mint().finally(() => this.pending = undefined));
  }

  /** Many requests may be refused with one credential. Only the first refusal costs a new one. */
  discard(refused: Secret): void {
    if (this.current === refused) this.current = undefined;
  }
}

export function helperKeys(lifetimeMs: number, host: KeyHost): RenewableCredential {
  return new RenewableCredential(async () => {
    const value = await host.runKeyHelper();
    host.addSecret(value);
    return { value, expiresAt: Date.now() + lifetimeMs };
  });
}

export function federatedTokens(
  { identity, ...rule }: Federation,
  { baseURL, headers, silenceMs }: { baseURL: string; headers: Record<string, string>; silenceMs: number },
  fetch: typeof globalThis.fetch,
  host: KeyHost,
): RenewableCredential {
  const exchange = oidcFederationProvider({
    ...rule,
    baseURL: baseURL.replace(/(?<!\/)\/+$/, ""),
    // The file is read each time, since platforms replace it before it expires.
    identityTokenProvider() {
      if ("token" in identity) return identity.token;
      const token = readText(identity.file, "ANTHROPIC_IDENTITY_TOKEN_FILE", MAX_IDENTITY_TOKEN_BYTES).trim();
      host.addSecret(token);
      return token;
    },
    fetch: (url, init) =>
      fetch(url, {
        ...init,
        headers: { ...headers, ...init?.headers as Record<string, string> },
        signal: AbortSignal.timeout(silenceMs),
      }).catch((cause) => Promise.reject(new APIConnectionError({ cause }))),
  });
  return new RenewableCredential(async () => {
    const { token, expiresAt } = await exchange();
    host.addSecret(token);
    return { value: token, expiresAt: (expiresAt ?? Infinity) * 1000 - EXPIRY_MARGIN_MS };
  });
}

export function mintingFailure(error: unknown): ModelFailure {
  if (error instanceof APIConnectionError) return connectionFailure(error.cause);
  const { statusCode } = asFields(error);
  const status = typeof statusCode === "number" ? statusCode : undefined;
  return { message: getErrorMessage(error), status, retryable: status !== undefined && isRetryableStatus(status) };
}
