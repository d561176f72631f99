import type { Env } from "../../core/data.ts";
import { isolationArgs } from "../../core/sandbox/mounts.ts";
import { decode } from "../../core/text/decode.ts";
import { describeSystemError } from "../files.ts";
import { awaitExit, Processes } from "../processes.ts";
import { createCommand, findProgram } from "../programs.ts";
import { openBridge } from "./bridge.ts";
import { onAbortDuring, timeLimit } from "../abort.ts";

const PROBE_TIMEOUT_MS = 10_000;

export interface SandboxNeeds {
  bwrapPath?: string;
  socatPath?: string;
  needsNetwork: boolean;
}

export type SandboxProbe = { ok: true; bwrap: string; socat?: string } | { ok: false; cause: string; fix: string };

/** Tries an empty command in the sandbox. */
export async function probeSandbox(needs: SandboxNeeds, env: Env): Promise<SandboxProbe> {
  if (Deno.build.os !== "linux") {
    return { ok: false, cause: "the sandbox needs Linux", fix: "run deputy on Linux, or turn the sandbox off" };
  }
  const bwrap = findProgram(needs.bwrapPath ?? "bwrap", env);
  if (!bwrap) return missing("bwrap", "bubblewrap", needs.bwrapPath);
  const socat = needs.needsNetwork ? findProgram(needs.socatPath ?? "socat", env) : undefined;
  if (needs.needsNetwork && !socat) return missing("socat", "socat", needs.socatPath);
  const failure = await tryBwrap(bwrap);
  if (failure) return { ok: false, cause: `${bwrap} cannot start a sandbox: ${failure}`, fix: fixFor(failure) };
  const noWayOut = socat && await tryBridge(bwrap, socat).catch(describeSystemError);
  if (noWayOut) {
    const fix = "check that socat runs, that /dev/shm can be written, and that user namespaces can be nested";
    return { ok: false, cause: `the sandbox cannot reach its proxy: ${noWayOut}`, fix };
  }
  return { ok: true, bwrap, ...socat && { socat } };
}

function missing(program: string, debianPackage: string, given?: string): SandboxProbe {
  const install = `install it with "apt-get install ${debianPackage}"`;
  return given
    ? { ok: false, cause: `there is no ${program} at ${given}`, fix: `correct sandbox.${program}Path, or ${install}` }
    : { ok: false, cause: `${program} is not on the PATH`, fix: install };
}

async function tryBwrap(bwrap: string): Promise<string | undefined> {
  const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--perms", "0000", "--tmpfs", "/dev/shm"];
  const args = [...isolationArgs(), ...mounts, "--", "/bin/sh", "-c", ":"];
  try {
    const options = { args, cwd: "/", stdin: "null", stdout: "null", stderr: "piped" } as const;
    const child = createCommand(bwrap, options).spawn();
    const kill = (): void => child.kill("SIGKILL");
    const { success, code, stderr } = await onAbortDuring(child.output(), timeLimit(PROBE_TIMEOUT_MS), kill);
    return success ? undefined : decode(stderr).trim().split("\n")[0] || `exit code ${code}`;
  } catch (error) {
    return describeSystemError(error);
  }
}

async function tryBridge(bwrap: string, socat: string): Promise<string | undefined> {
  const bridge = openBridge({ allowed: [], denied: [] }, { bwrap, socat }, {});
  const processes = new Processes({}, `deputy-${crypto.randomUUID()}`);
  try {
    const inner = [bwrap, ...isolationArgs(), "--ro-bind", "/", "/", "--proc", "/proc", "--", "/bin/sh", "-c", ":"];
    const started = processes.start([...bridge.argv, ...inner], "/", "null");
    const [stderr, ending] = await Promise.all([
      new Response(started.child.stderr).text(),
      awaitExit(started, PROBE_TIMEOUT_MS),
      started.child.stdout.cancel(),
    ]);
    return ending === 0 ? undefined : stderr.trim().split("\n")[0] || `it ended with ${ending}`;
  } finally {
    processes.killAll();
    bridge.close();
  }
}

function fixFor(failure: string): string {
  if (/unknown option/i.test(failure)) return "install bubblewrap 0.5 or later";
  return 'allow user namespaces: on Ubuntu 24.04 run "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0", ' +
    "and in Docker start the container with --privileged";
}
