import type { NetworkRefusal } from "./domains.ts";

const REASONS: Record<NetworkRefusal, string> = {
  denied: "sandbox.network.deniedDomains covers it",
  unlisted: "it is not in sandbox.network.allowedDomains",
  private: "it leads to a private address that sandbox.network.allowedDomains does not list",
  upstream: "this machine reaches it through another proxy, which the sandbox cannot use",
};

/** What the sandbox's proxy answers in place of a server. A command may print it for a model to read. */
export const PROXY = {
  refused: (host: string, why: NetworkRefusal): string => `The sandbox refused ${host}: ${REASONS[why]}.`,
  unreachable: (host: string, cause: string): string => `The sandbox could not reach ${host}: ${cause}`,
  badRequest: "The sandbox's proxy takes CONNECT host:port, or a request for a whole http:// URL.",
};
