import { delimiter, join } from "node:path";
import { isolationArgs } from "../../core/sandbox/mounts.ts";
import type { Env } from "../../core/settings/merge.ts";
import { causeOf, statOf } from "../files.ts";

const PROBE_TIMEOUT_MS = 10_000;

export interface SandboxNeeds {
  bwrapPath?: string;
  socatPath?: string;
  needsNetwork: boolean;
}

export type SandboxProbe = { ok: true; bwrap: string; socat?: string } | { ok: false; cause: string; fix: string };

/** A program by its path, or from PATH. Folders that a checkout can fill, as `npx` adds them, are passed over. */
export function findProgram(name: string, env: Env): string | undefined {
  const dirs = (env.PATH ?? "").split(delimiter).filter((dir) =>
    dir.startsWith("/") && !dir.includes("/node_modules/")
  );
  return (name.includes("/") ? [name] : dirs.map((dir) => join(dir, name))).find((path) => statOf(path)?.isFile);
}

/** Tries an empty command in the sandbox. */
export async function probeSandbox(needs: SandboxNeeds, env: Env): Promise<SandboxProbe> {
  if (Deno.build.os !== "linux") {
    return { ok: false, cause: "the sandbox needs Linux", fix: "run deputy on Linux, or turn the sandbox off" };
  }
  const bwrap = findProgram(needs.bwrapPath ?? "bwrap", env);
  if (!bwrap) return missing("bwrap", "bubblewrap", needs.bwrapPath);
  const socat = needs.needsNetwork ? findProgram(needs.socatPath ?? "socat", env) : undefined;
  if (needs.needsNetwork && !socat) return missing("socat", "socat", needs.socatPath);
  const failure = await failureOf(bwrap);
  return failure
    ? { ok: false, cause: `${bwrap} cannot start a sandbox: ${failure}`, fix: fixFor(failure) }
    : { ok: true, bwrap, ...socat && { socat } };
}

function missing(program: string, debianPackage: string, given?: string): SandboxProbe {
  const install = `install it with "apt-get install ${debianPackage}"`;
  return given
    ? { ok: false, cause: `there is no ${program} at ${given}`, fix: `correct sandbox.${program}Path, or ${install}` }
    : { ok: false, cause: `${program} is not on the PATH`, fix: install };
}

async function failureOf(bwrap: string): Promise<string | undefined> {
  const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--perms", "0000", "--tmpfs", "/dev/shm"];
  const args = [...isolationArgs(), ...mounts, "--", "/bin/sh", "-c", ":"];
  try {
    const options = { args, cwd: "/", clearEnv: true, stdin: "null", stdout: "null", stderr: "piped" } as const;
    const child = new Deno.Command(bwrap, options).spawn();
    const timer = setTimeout(() => child.kill("SIGKILL"), PROBE_TIMEOUT_MS);
    const { success, code, stderr } = await child.output().finally(() => clearTimeout(timer));
    return success ? undefined : new TextDecoder().decode(stderr).trim().split("\n")[0] || `exit code ${code}`;
  } catch (error) {
    return causeOf(error);
  }
}

function fixFor(failure: string): string {
  if (/unknown option/i.test(failure)) return "install bubblewrap 0.5 or later";
  return 'allow user namespaces: on Ubuntu 24.04 run "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0", ' +
    "and in Docker start the container with --privileged";
}
