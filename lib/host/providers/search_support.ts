import type { Provider } from "../../core/models/provider.ts";
import type { Endpoint } from "./endpoint.ts";

/** The kinds of provider whose API has Anthropic's `web_search` tool. */
const CAN_SEARCH: readonly Endpoint["kind"][] = ["anthropic", "foundry", "vertex"];

/** Fails the request of a `WebSearch` call before it is sent, where the provider could not run it. */
export function refuseUnsupportedSearch(provider: Provider, { kind }: Endpoint): Provider {
  if (CAN_SEARCH.includes(kind)) return provider;
  return {
    send(request, signal, watcher) {
      if (request.tools.every((tool) => tool.input_schema)) return provider.send(request, signal, watcher);
      const message = `the provider ${request.provider} has no web search tool, so WebSearch cannot run on it`;
      return Promise.resolve({ failure: { message, retryable: false } });
    },
  };
}
