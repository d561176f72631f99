// The one way to a host that a model chose, for the sandbox's proxy and for `WebFetch`.

import { lookup } from "node:dns/promises";
import type { Env } from "../../core/data.ts";
import { canonicalHost, isAddress } from "../../core/permissions/hosts.ts";
import type { DomainList } from "../../core/permissions/sandbox_policy.ts";
import {
  type Destination,
  type NetworkRefusal,
  refusalOfAddress,
  refusalOfHost,
  upstreamVariable,
} from "../../core/sandbox/domains.ts";

/** Gives a name's addresses. */
export type Resolver = (name: string) => Promise<string[]>;

const systemResolver: Resolver = async (name) => (await lookup(name, { all: true })).map(({ address }) => address);

/**
 * The name is resolved once, and the address that was checked is the one connected to. `env` is the runner's, and says
 * whether it has a proxy of its own.
 */
export async function connectIfAllowed(
  to: Destination,
  list: DomainList,
  env: Env,
  resolve: Resolver = systemResolver,
): Promise<Deno.Conn | NetworkRefusal> {
  let refusal = refusalOfHost(list, to) ?? (upstreamVariable(env, to) ? "upstream" : undefined);
  if (refusal) return refusal;
  const addresses = isAddress(to.host) ? [to.host] : await resolve(to.host);
  let failure: unknown;
  for (const host of addresses.flatMap((address) => canonicalHost(address) ?? [])) {
    refusal = refusalOfAddress(list, { ...to, host });
    if (refusal) continue;
    try {
      return await Deno.connect({ hostname: host.replace(/[[\]]/g, ""), port: to.port });
    } catch (error) {
      failure = error;
    }
  }
  if (refusal && !failure) return refusal;
  throw failure ?? new Error("the name has no address");
}
