// This folder reaches models. endpoint.ts says where requests go, and this file loads the module that speaks to it.

import type { Provider } from "../../core/models/provider.ts";
import { withMarkupCheck } from "./call_markup.ts";
import { withCorrections } from "./corrections.ts";
import type { Endpoint, EndpointOf } from "./endpoint.ts";

/** What a provider needs of the host to make credentials during a run. */
export interface KeyHost {
  runKeyHelper(): Promise<string>;
  /** Has the value redacted from now on. */
  addSecret(value: string): void;
}

interface ProviderModule<Kind extends Endpoint["kind"]> {
  createProvider(endpoint: EndpointOf<Kind>, fetch: typeof globalThis.fetch, host: KeyHost): Provider;
}

/** A run loads only the clients that it uses. */
const MODULES: { [Kind in Endpoint["kind"]]: () => Promise<ProviderModule<Kind>> } = {
  anthropic: () => import("./anthropic.ts"),
  bedrock: () => import("./bedrock.ts"),
  foundry: () => import("./anthropic.ts"),
  openai: () => import("./openai.ts"),
  vertex: () => import("./vertex.ts"),
};

/** With a region in front, it is still OpenAI's own address. */
const OPENAI_URL = /^https:\/\/(?:[a-z]+\.)?api\.openai\.com(?::443)?(?:\/|$)/i;

/** OpenAI's newest models take tools only on the Responses API, while most other servers have only chat. */
function usesResponses(endpoint: Endpoint): boolean {
  if (endpoint.kind !== "openai") return false;
  return endpoint.api ? endpoint.api === "responses" : OPENAI_URL.test(endpoint.baseURL);
}

export async function openProvider(
  endpoint: Endpoint,
  fetch: typeof globalThis.fetch,
  host: KeyHost,
): Promise<Provider> {
  const loading = usesResponses(endpoint) ? import("./responses.ts") : MODULES[endpoint.kind]();
  const module = await loading as ProviderModule<Endpoint["kind"]>;
  // Following a redirect would hand the credential and the prompt to an address that nobody configured.
  const provider = module.createProvider(
    endpoint,
    (input, init) => fetch(input, { ...init, redirect: "manual" }),
    host,
  );
  return withMarkupCheck(withCorrections(provider));
}
