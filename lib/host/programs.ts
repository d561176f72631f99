// Every program is started here, by its path. Given a bare name, the runtime would search the working directory through
// a relative entry of PATH, and Deno 1 would fork the whole process to do so.

import { delimiter, isAbsolute, join, resolve } from "node:path";
import type { Env } from "../core/data.ts";
import { tryStat } from "./files.ts";

const DEFAULT_PATH = "/usr/bin:/bin";
const EXECUTABLE = 0o111;

/** A program that deputy itself needs. Folders that a checkout can fill, as `npx` adds them, are passed over. */
export function findProgram(name: string, env: Env): string | undefined {
  if (name.includes("/")) return isProgram(name) ? name : undefined;
  return listCandidates(name, env).find((path) => !path.includes("/node_modules/") && isProgram(path));
}

/** The command for a program that deputy itself needs, from the PATH of `options.env`, its whole environment. */
export function createCommand(program: string, options: Deno.CommandOptions): Deno.Command {
  const path = program.includes("/") ? program : findProgram(program, options.env ?? {});
  if (!path) throw new Deno.errors.NotFound(`${program} is not on the PATH`);
  return new Deno.Command(path, { ...options, clearEnv: true });
}

/** Starts a program that the user may have named, as the leader of a new session and process group. */
export function spawnDetached(
  [program = "", ...args]: readonly string[],
  options: Deno.CommandOptions & { cwd: string; env: Env },
): Deno.ChildProcess {
  const isPath = program.includes("/");
  const path = (isPath ? [resolve(options.cwd, program)] : listCandidates(program, options.env)).find(isProgram);
  if (!path) throw new Deno.errors.NotFound(`${program} is not ${isPath ? "an executable file" : "on the PATH"}`);
  // Deno 1 ignores `detached`, and Deno 2 forks the whole process for it. macOS has no `setsid`.
  const setsid = findProgram("setsid", {});
  const launch = setsid ? { args: [path, ...args] } : { args, detached: true };
  return createCommand(setsid ?? path, { ...options, ...launch }).spawn();
}

function listCandidates(name: string, { PATH = DEFAULT_PATH }: Env): string[] {
  return PATH.split(delimiter).filter((dir) => isAbsolute(dir)).map((dir) => join(dir, name));
}

function isProgram(path: string): boolean {
  const info = tryStat(path);
  return !!info?.isFile && ((info.mode ?? EXECUTABLE) & EXECUTABLE) !== 0;
}
