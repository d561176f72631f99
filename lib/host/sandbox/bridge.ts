// Connects a sandbox to its proxy. An outer bwrap makes the network namespace, and in it socat forwards a loopback port
// to the proxy's Unix socket. The sandbox proper starts inside and shares that network. So its filter binds the command
// and not socat, and the command sees neither socat nor the socket.

import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import type { DomainList } from "../../core/permissions/sandbox_policy.ts";
import { proxyVariables } from "../../core/sandbox/domains.ts";
import { makeScratchDir, remove, SHARED_MEMORY } from "../files.ts";
import { DomainProxy } from "./proxy.ts";

/** Above the ports that Linux hands out, and unlikely to be one that a project's tests want. */
const PORT = 61080;
/** The sandbox has a /dev of its own, so no command can swap either of these for a link to another socket. */
const SOCKETS_FOLDER = SHARED_MEMORY;
const MOUNTED_SOCKET = "/dev/proxy";

/**
 * `$1` is socat, `$2` the socket's folder, and the rest is the sandbox. The mount keeps the socket alive, so its folder
 * goes at once. A second line in /proc/net/tcp means that socat listens.
 */
const SCRIPT = `
command -p rm -r "$2"
"$1" -t 600 TCP4-LISTEN:${PORT},bind=127.0.0.1,fork,backlog=256 UNIX-CONNECT:${MOUNTED_SOCKET} >/dev/null 2>&1 &
until { read -r _ && read -r _; } </proc/net/tcp; do
  kill -0 $! 2>/dev/null || { echo "$1 did not start" >&2; exit 1; }
  command -p sleep 0.002
done
shift 2
"$@"
code=$?
kill -KILL $!
exit $code
`;

export interface Bridge {
  /** Goes before the sandbox's own bwrap, which must then leave out `--unshare-net`. */
  argv: string[];
  /** For the command's environment. */
  env: Env;
  /** Call when the command has ended. Gives the hosts that it was refused. */
  close(): string[];
}

/** Starts the proxy and its bridge for one command. `env` is the runner's. */
export function openBridge(
  list: DomainList,
  programs: { bwrap: string; socat: string },
  env: Env,
  refusedInRun?: Set<string>,
): Bridge {
  const folder = makeScratchDir("deputy-proxy-", { dir: SOCKETS_FOLDER });
  const socket = join(folder, "socket");
  const proxy = new DomainProxy(socket, list, env);
  proxy.onRefusal = (host) => refusedInRun?.add(host);
  return {
    argv: [
      [programs.bwrap, "--unshare-user", "--unshare-net", "--die-with-parent"],
      ["--bind", "/", "/", "--dev", "/dev", "--bind", SOCKETS_FOLDER, SOCKETS_FOLDER, "--bind", socket, MOUNTED_SOCKET],
      ["/bin/sh", "-c", SCRIPT, "deputy-bridge", programs.socat, folder],
    ].flat(),
    env: proxyVariables(list, `http://127.0.0.1:${PORT}`),
    close(): string[] {
      proxy.close();
      remove(folder);
      return proxy.refusedHosts;
    },
  };
}
