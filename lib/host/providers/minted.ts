/** Credentials that are made during a run and expire: a helper's key, or a token traded for an OIDC token. */
import { APIConnectionError } from "npm:@anthropic-ai/sdk@1.25.0/core/error";
import { getErrorMessage } from "../../core/bad_input.ts";
import type { ModelFailure } from "../../core/models/provider.ts";
import { isRetryableStatus } from "../../core/models/script.ts";
import type { Federation } from "./endpoint.ts";
import { connectionFailure } from "./failures.ts";
import { explainNoNewToken, readGivenToken, requestToken } from "./identity_tokens.ts";
import type { KeyHost } from "./providers.ts";
import { asFields, getOrInsert } from "../../core/data.ts";

/** A token is replaced this long before it expires, so that it does not expire on the way. */
const EXPIRY_MARGIN_MS = 30_000;

export interface Secret {
  value: string;
  expiresAt: number;
}

/** A credential, and the attempt to make the next one. */
interface Slot {
  current?: Secret;
  pending?: Promise<Secret>;
  /** Every secret that was made or read to fill it. */
  secrets: Set<string>;
}

/** Holds one credential for all agents, and makes one at a time. Runs that are given one slot share both. */
export class RenewableCredential {
  constructor(
    private readonly mint: () => Promise<Secret>,
    private readonly host: KeyHost,
    private readonly slot: Slot = { secrets: new Set() },
  ) {}

  async get(): Promise<Secret> {
    const { slot } = this;
    try {
      if (slot.current && Date.now() < slot.current.expiresAt) return slot.current;
      slot.current = await (slot.pending ??= this.mint().finally(() => slot.pending = undefined));
      slot.secrets.add(slot.current.value);
      return slot.current;
    } finally {
      // Each run has its own redactor, and another run may have made the credential.
      for (const secret of slot.secrets) this.host.addSecret(secret);
    }
  }

  /** Many requests may be refused with one credential. Only the first refusal costs a new one. */
  discard(refused: Secret): void {
    if (this.slot.current === refused) this.slot.current = undefined;
  }
}

export function helperKeys(lifetimeMs: number, host: KeyHost): RenewableCredential {
  return new RenewableCredential(
    async () => ({ value: await host.runKeyHelper(), expiresAt: Date.now() + lifetimeMs }),
    host,
  );
}

/** An identity token can be traded once, so these two belong to the process and not to a run. */
const federatedSlots = new Map<string, Slot>();
const spentTokens = new Set<string>();

export function federatedTokens(
  federation: Federation,
  { baseURL, headers, silenceMs }: { baseURL: string; headers: Record<string, string>; silenceMs: number },
  fetch: typeof globalThis.fetch,
  host: KeyHost,
): RenewableCredential {
  const { identity, ...rule } = federation;
  const slot = getOrInsert(
    federatedSlots,
    JSON.stringify([baseURL, federation]),
    () => ({ secrets: new Set<string>() }),
  );
  const send: typeof fetch = (url, init) =>
    fetch(url, { ...init, signal: AbortSignal.timeout(silenceMs) })
      .catch((cause) => Promise.reject(new APIConnectionError({ cause })));

  async function trade(identityToken: string): Promise<Secret> {
    slot.secrets.add(identityToken);
    const { oidcFederationProvider } = await import("npm:@anthropic-ai/sdk@1.25.0/lib/credentials/oidc-federation");
    const { token, expiresAt } = await oidcFederationProvider({
      ...rule,
      baseURL: baseURL.replace(/(?<!\/)\/+$/, ""),
      identityTokenProvider: () => identityToken,
      fetch: (url, init) => send(url, { ...init, headers: { ...headers, ...init?.headers as Record<string, string> } }),
    })();
    spentTokens.add(identityToken);
    return { value: token, expiresAt: (expiresAt ?? Infinity) * 1000 - EXPIRY_MARGIN_MS };
  }

  async function mint(): Promise<Secret> {
    const given = readGivenToken(identity);
    if (given !== undefined && !spentTokens.has(given)) {
      try {
        return await trade(given);
      } catch (error) {
        // It may have expired, or an earlier step of the job may have traded it.
        if (!identity.issuer || mintingFailure(error).retryable) throw error;
        spentTokens.add(given);
      }
    }
    if (!identity.issuer) throw new Error(explainNoNewToken(identity));
    return await trade(await requestToken(identity.issuer, given, send));
  }

  return new RenewableCredential(mint, host, slot);
}

export function mintingFailure(error: unknown): ModelFailure {
  if (error instanceof APIConnectionError) return connectionFailure(error.cause);
  const { statusCode } = asFields(error);
  const status = typeof statusCode === "number" ? statusCode : undefined;
  return { message: getErrorMessage(error), status, retryable: status !== undefined && isRetryableStatus(status) };
}
