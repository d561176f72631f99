/** The settings `allowedMcpServers` and `deniedMcpServers`. */
import * as v from "npm:valibot@1.6.0";
import type { Env } from "../data.ts";
import { fields } from "../documents/shape.ts";
import { matchesWildcard } from "../permissions/rule.ts";
import type { Layer } from "./layer.ts";
import { managedSetting } from "./managed.ts";
import type { ServerConfig } from "../definitions/mcp_servers.ts";
import { expandVariables } from "./variables.ts";

interface ServerPattern {
  serverName?: string;
  serverCommand?: string[];
  serverUrl?: string;
}

export const SERVER_PATTERN: v.GenericSchema<unknown, ServerPattern> = fields(v.pipe(
  v.strictObject({
    serverName: v.optional(v.string()),
    serverCommand: v.optional(v.array(v.string())),
    serverUrl: v.optional(v.string()),
  }),
  v.check((entry) => Object.keys(entry).length === 1, "needs one of serverName, serverCommand and serverUrl"),
));

/** Why a server may not start, if so. One that the administrator `provided` needs no place on the allow list. */
export function serverRefusal(
  name: string,
  server: ServerConfig,
  layers: readonly Layer[],
  env: Env,
  provided = false,
): string | undefined {
  const fill = (text: string): string => expandVariables(text, env, (unset) => `\${${unset}}`);
  const words = (list: string[]): string => JSON.stringify(list.map(fill));
  const matches = ({ serverName, serverCommand, serverUrl }: ServerPattern): boolean => {
    if (serverCommand) {
      return !!server.command && words(serverCommand) === words([server.command, ...server.args ?? []]);
    }
    if (serverUrl) return !!server.url && urlMatches(fill(serverUrl), fill(server.url));
    return serverName === name;
  };
  const denying = layers.filter(({ projectDir }) => !provided || !projectDir);
  if (denying.some(({ settings }) => settings.deniedMcpServers?.some(matches))) return "it is in deniedMcpServers";

  const managedOnly = managedSetting(layers, "allowManagedMcpServersOnly");
  const lists = layers.filter(({ managed }) => managed || !managedOnly)
    .flatMap(({ settings: { allowedMcpServers } }) => allowedMcpServers ? [allowedMcpServers] : []);
  if (provided || !lists.length) return undefined;
  const allowed = lists.flat();
  // Anyone can choose a name, so it counts only if the list has no command or address for this kind of server.
  const specific = allowed.filter((entry) => server.command ? entry.serverCommand : entry.serverUrl);
  return (specific.length ? specific : allowed).some(matches) ? undefined : "it is not in allowedMcpServers";
}

/** A `*` in the host stays in the host. A pattern with no path matches every path. */
function urlMatches(pattern: string, address: string): boolean {
  if (pattern === "*") return true;
  if (!URL.canParse(address)) return false;
  const { protocol, host, pathname, search } = new URL(address);
  const origin = pattern.replace(/^((?:[^/]*\/\/)?[^/]*).*$/s, "$1");
  const path = pattern.slice(origin.length);
  return matchesWildcard(origin.toLowerCase(), `${protocol}//${host}`) &&
    (!path || matchesWildcard(path, pathname) || matchesWildcard(path, pathname + search));
}
