import { ruleOnServer } from "../../core/permissions/resources.ts";
import { listsName } from "../../core/permissions/rule.ts";
import { rulesWithSpecifier, type Scope } from "../../core/permissions/scope.ts";
import { defuse } from "../../core/text/defuse.ts";
import { say } from "../../core/text/wording.ts";
import { serverKey, type ServerRef } from "../../core/tools/names.ts";
import type { ServerOffer } from "../../core/tools/specs.ts";
import type { Agent } from "../agent.ts";

/** What the connected MCP servers offer apart from tools, and to which agents. */
export class ServerOffers {
  private readonly offers = new Map<string, ServerOffer>();

  add(offers: readonly ServerOffer[]): void {
    for (const offer of offers) this.offers.set(serverKey(offer.server), offer);
  }

  hasSessionServer(name: string): boolean {
    return this.offers.has(serverKey({ name }));
  }

  /** The servers within an agent's reach that have `feature`: the session's, its own and its ancestors'. */
  serversWith(agent: Agent, feature: "hasResources" | "toolsMayChange"): ServerRef[] {
    return this.reachedBy(agent).filter((offer) => offer[feature]).map(({ server }) => server);
  }

  /**
   * The servers that an approved call of a resource tool goes to. Listing every server skips those that rules
   * restrict.
   */
  resourceServers(agent: Agent, tool: string, named: unknown, { deny, ask, only }: Scope): ServerRef[] {
    const servers = this.serversWith(agent, "hasResources");
    // An inline server hides a session's server of the same name.
    if (named || tool === "ReadMcpResourceTool") return servers.filter(({ name }) => name === named).slice(-1);
    const listed = rulesWithSpecifier(only, [tool]);
    return servers.filter(({ name }) =>
      !ruleOnServer([...deny, ...ask], tool, name) &&
      (!listed.length || listed.some((rule) => listsName(rule.specifier, name)))
    );
  }

  /** One system prompt section for each server in `used` that has instructions. */
  renderInstructions(agent: Agent, used: readonly ServerRef[]): string[] {
    const keys = new Set(used.map(serverKey));
    return this.reachedBy(agent).flatMap(({ server, instructions }) =>
      instructions && keys.has(serverKey(server))
        ? say("serverInstructions", { name: server.name, text: defuse(instructions).text })
        : []
    );
  }

  private reachedBy(agent: Agent): ServerOffer[] {
    const isOwner = (id: string, one?: Agent): boolean => !!one && (one.id === id || isOwner(id, one.parent));
    return [...this.offers.values()].filter(({ server: { inline } }) => !inline || isOwner(inline.owner, agent));
  }
}
