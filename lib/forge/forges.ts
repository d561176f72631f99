/**
 * This folder posts a review's result on a pull request, and reads open findings and commands from its comments. A forge is GitHub or
 * GitLab, and "pull request" also stands for a merge request. `core/` decides what to post, and each forge's client
 * carries that out.
 */
import { BadInput } from "../core/bad_input.ts";
import { readJobEvent } from "../host/git/job_base.ts";
import { FORGE_NAMES, type ForgeName } from "./core/pull_request.ts";
import type { Forge } from "./forge.ts";
import type { ForgeAccess } from "./api.ts";
import { findGitHubTarget, findGitLabTarget, type Target } from "./target.ts";
import type { Env } from "../core/data.ts";

interface ForgeEntry {
  /** The variable that only this forge's jobs have. */
  variable: string;
  /** `event` is the content of `GITHUB_EVENT_PATH`. */
  findTarget(env: Env, event: unknown): Omit<Target, "forge">;
  connect(access: ForgeAccess, number: number): Promise<Forge>;
}

/** A new forge is a name in `FORGE_NAMES`, a row here, and a class that implements `Forge`. */
const FORGES: Record<ForgeName, ForgeEntry> = {
  GitLab: {
    variable: "CI_API_V4_URL",
    findTarget: findGitLabTarget,
    connect: async (access, number) => new (await import("./gitlab.ts")).GitLab(access, number),
  },
  GitHub: {
    variable: "GITHUB_REPOSITORY",
    findTarget: findGitHubTarget,
    connect: async (access, number) => new (await import("./github.ts")).GitHub(access, number),
  },
};

/** The forge and the pull request that the environment names. `given` is `--number`. */
export function findTarget(env: Env, cwd: string, given?: number): Target {
  const event = readJobEvent(env, cwd);
  const forge = FORGE_NAMES.find((name) => env[FORGES[name].variable]?.trim());
  if (!forge) {
    const choices = Object.entries(FORGES).map(([name, { variable }]) => `${variable} for ${name}`).reverse();
    throw new BadInput(`no forge is named: set ${choices.join(", or ")}`);
  }
  const target = FORGES[forge].findTarget(env, event);
  if (given && target.number && given !== target.number) {
    throw new BadInput(`--number is ${given}, but this job belongs to pull request ${target.number}`);
  }
  return { ...target, forge, number: target.number ?? given };
}

export function connectTo(access: ForgeAccess, number: number): Promise<Forge> {
  return FORGES[access.target.forge].connect(access, number);
}
