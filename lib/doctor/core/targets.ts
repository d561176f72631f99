import { resolveDispatch } from "../../core/agents/dispatch.ts";
import { childProfile, mainProfile } from "../../core/agents/profile.ts";
import { locateField } from "../../core/definitions/definition.ts";
import type { Route } from "../../core/models/route.ts";
import type { Config, Sources } from "../../core/runs/config.ts";
import { mainDefinition } from "../../core/agents/named.ts";
import type { Options } from "../../core/runs/options.ts";
import type { ServerRef } from "../../core/tools/names.ts";

export interface DoctorSetup {
  options: Options;
  config: Config;
  sources: Sources;
}

export interface RouteInUse {
  route: Route;
  /** The first agent that uses this route. */
  agent: string;
}

/** The main agent's route, then each other provider and model that an agent would get. */
export function routesInUse(setup: DoctorSetup): RouteInUse[] {
  const { options, config } = setup;
  const main = mainProfile(mainDefinition(setup), options, config);
  const routes: RouteInUse[] = [{ route: main.route, agent: main.type }];
  for (const { name } of config.definitions) {
    const dispatch = resolveDispatch(name, config.definitions);
    if (!("definition" in dispatch)) continue;
    const { route } = childProfile(dispatch, { id: "0.1" }, main, config);
    const isKnown = routes.some((known) =>
      known.route.provider === route.provider && known.route.model === route.model
    );
    if (!isKnown) routes.push({ route, agent: name });
  }
  return routes;
}

export interface ServerInUse {
  server: ServerRef;
  /** For a server that is not configured: the place where an agent names it. */
  missingAt?: string;
}

/** The session's MCP servers, then those that agents define or name. */
export function serversInUse({ config, sources }: DoctorSetup): ServerInUse[] {
  const servers: ServerInUse[] = config.mcpServers.map((name) => ({ server: { name } }));
  for (const definition of config.definitions) {
    if (sources.strictMcpConfig && definition.source !== "flag") continue;
    for (const { name, inline } of definition.mcpServers) {
      if (inline) {
        servers.push({ server: { name, inline: { definition: definition.name, owner: definition.name } } });
      } else if (!config.mcpServers.includes(name)) {
        servers.push({ server: { name }, missingAt: locateField(definition, "mcpServers") });
      }
    }
  }
  return servers;
}
