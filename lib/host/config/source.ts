/** Decides where a project's configuration comes from, so that a change never configures the run that holds the key. */
import { join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { Env } from "../../core/data.ts";
import type { ConfigSource, Sources } from "../../core/runs/config.ts";
import { exists, repositoryRoot } from "../files.ts";
import { Git } from "../git/git.ts";
import { findJobBase, isPullRequestJob } from "../git/job_base.ts";

/** What the configuration is read for. */
export type ConfigUse =
  /** To check it, as `lint` does. No model is asked. */
  | { kind: "inspect" }
  | { kind: "run" }
  /** As one side of a comparison, which names its own source. No model is asked. */
  | { kind: "compare"; source: ConfigSource }
  /** To judge what the work tree has changed since `base`, or a patch. `reason` says what named the base. */
  | { kind: "change"; base?: string; reason?: string }
  /** To judge a change without any of the project's. */
  | { kind: "no-project"; reason: string }
  /** In a pull request's job, neither the base nor the branch is the obvious choice. `refusal` says so. */
  | { kind: "ambiguous"; refusal: string };

const PROJECT_FILES = [".claude", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];

export async function chooseConfigSource(sources: Sources, use: ConfigUse, env: Env): Promise<ConfigSource> {
  const { cwd } = sources.checkout ?? sources;
  const root = repositoryRoot(cwd);
  const fromRef = async (ref: string, flag: string): Promise<ConfigSource> => {
    if (!root) throw new BadInput(`${flag}: ${cwd} is not in a git repository`);
    return { kind: "ref", ref, commit: await new Git(root, env).trustedCommit(ref, flag), reason: flag };
  };

  if (use.kind === "compare") return use.source;
  if (use.kind === "no-project") return { kind: "none", reason: use.reason };
  if (sources.configRef) return await fromRef(sources.configRef, "--config-ref");
  if (use.kind === "inspect") return { kind: "work-tree" };
  if (use.kind === "change" && use.base) return await fromRef(use.base, use.reason ?? "--base");

  const isInJob = isPullRequestJob(env);
  if (!isInJob && use.kind !== "change") return { kind: "work-tree" };
  if (use.kind === "ambiguous") throw new BadInput(use.refusal);
  if (sources.settingSources.every((source) => source === "user")) return { kind: "none", reason: "--setting-sources" };
  if (!isInJob) return { kind: "none", reason: "the work tree may hold the patch", advice: "--base or --config-ref" };
  if (root) return { kind: "ref", ...await findJobBase(root, env), reason: "the pull request's base" };

  const own = PROJECT_FILES.find((name) => exists(join(cwd, name)));
  if (!own) return { kind: "none", reason: "this pull request's job has no checkout" };
  throw new BadInput(
    `${join(cwd, own)} may be the pull request's own, and there is no git repository to read the base's from; ` +
      "check out with git, or pass --setting-sources user",
  );
}
