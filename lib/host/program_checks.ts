/** Tries the programs that deputy starts by itself. Each function throws the cause when its program does not work. */
import type { Env } from "../core/data.ts";
import { repositoryRoot } from "./files.ts";
import { Git } from "./git/git.ts";
import { awaitExit, Processes } from "./processes.ts";
import { findProgram } from "./programs.ts";
import { Ripgrep } from "./tools/ripgrep.ts";

const VERSION_TIMEOUT_MS = 10_000;

export async function gitVersion(cwd: string, env: Env): Promise<string> {
  const git = findProgram("git", env);
  if (!git) throw new Error("git is not on the PATH");
  return await readVersion(git, /^git version \S+/, cwd, env);
}

/** False outside a repository. Throws when there is one that git refuses to read. */
export async function isInRepository(cwd: string, env: Env): Promise<boolean> {
  if (!repositoryRoot(cwd)) return false;
  await new Git(cwd, env).run(["rev-parse", "--git-dir"]);
  return true;
}

/** `env` says which ripgrep to use, and `toolEnv` is what it runs with. */
export async function ripgrepVersion(cwd: string, env: Env, toolEnv: Env): Promise<string> {
  const ripgrep = new Ripgrep(env);
  try {
    return await readVersion(await ripgrep.path(), /^ripgrep \S+/, cwd, toolEnv);
  } finally {
    ripgrep.close();
  }
}

async function readVersion(program: string, pattern: RegExp, cwd: string, env: Env): Promise<string> {
  const processes = new Processes(env, crypto.randomUUID());
  try {
    const started = processes.start([program, "--version"], cwd, "null");
    const [stdout, stderr, ending] = await Promise.all([
      new Response(started.child.stdout).text(),
      new Response(started.child.stderr).text(),
      awaitExit(started, VERSION_TIMEOUT_MS).finally(started.kill),
    ]);
    if (ending !== 0) throw new Error(`${program} --version failed (${ending}): ${stderr}`);
    const [version] = pattern.exec(stdout) ?? [];
    if (!version) throw new Error(`${program} --version printed something else: ${stdout}`);
    return version;
  } finally {
    processes.killAll();
  }
}
