/** `rules diff`: loads two versions of a project's configuration, and says what is wider and narrower in the later. */
import { join } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { throwErrors } from "../core/documents/diagnostic.ts";
import type { ConfigSource, Sources } from "../core/runs/config.ts";
import type { Options } from "../core/runs/options.ts";
import type { Redactor } from "../core/secrets/redactor.ts";
import { projectDirs } from "../host/config/config_dirs.ts";
import { exists, repositoryRoot } from "../host/files.ts";
import { Git } from "../host/git/git.ts";
import type { JobKinds } from "../run/job_kind.ts";
import { withConfig } from "../run/with_config.ts";
import type { RulesAnswer, RulesRow } from "./core/answer.ts";
import { diffHooks } from "./core/diff_hooks.ts";
import { diffTraits, toRow } from "./core/traits.ts";
import { Decider } from "./decider.ts";
import { diffCalls } from "./diff_calls.ts";
import { readSetup, type Setup } from "./setup.ts";

/** What both sides are loaded with. */
export interface DiffRequest {
  sources: Sources;
  options: Options;
  env: Env;
  jobKinds: JobKinds;
}

/** One version of a project's configuration. */
export interface Side extends Setup, Pick<Redactor, "redact"> {
  decider: Decider;
}

/** Compares the work tree with the ref `base`. As in git, `base...` means its merge base with `HEAD`. */
export async function diffRules(base: string, request: DiffRequest): Promise<RulesAnswer> {
  const { sources, env } = request;
  if (sources.configRef) throw new BadInput("--config-ref: rules diff always compares the work tree; leave it out");
  const root = repositoryRoot(sources.cwd);
  if (!root) throw new BadInput(`rules diff: ${sources.cwd} is not in a git repository`);
  const git = new Git(root, env);
  const ref = base.replace(/\.\.\.(HEAD)?$/, "");
  const commit = await (ref === base ? git.trustedCommit(ref, "rules diff") : git.findMergeBase(ref, "rules diff"));
  const name = ref === base ? base : "the merge base";

  const isPersonal = sources.settingSources.includes("local") && await ignoresLocalSettings(git, sources.cwd);
  const settingSources = sources.settingSources.filter((source) => source !== "local" || !isPersonal);
  const after = await loadSide({ kind: "work-tree" }, { ...request, sources: { ...sources, settingSources } });
  const before = await loadSide({ kind: "ref", ref, commit, reason: "rules diff" }, request).catch((error) => {
    if (error instanceof BadInput) error.message = `the configuration at ${name} cannot be loaded:\n${error.message}`;
    throw error;
  });
  const rows = await diffSides(before, after, name);
  const wider = rows.filter(({ fails }) => fails).length;
  const isBehind = rows.length > 0 && await git.attempt(["merge-base", "--is-ancestor", commit, "HEAD"]) === undefined;
  const summary = [
    `${wider || "Nothing is"} wider than at ${name}${rows.length > wider ? `; ${rows.length - wider} narrower` : ""}.`,
    ...isBehind ? [`HEAD lacks commits of ${base}; to see only this branch's changes, give ${base}... instead.`] : [],
    ...isPersonal ? ["settings.local.json is left out, as git ignores it."] : [],
  ];
  return { rows, summary: summary.join(" "), details: { base: commit } };
}

/** Such a file is one person's and in no change, and its rules could hide what a change opens for everyone else. */
async function ignoresLocalSettings(git: Git, cwd: string): Promise<boolean> {
  const paths = projectDirs(git.dir, cwd).map((dir) => join(dir, ".claude/settings.local.json")).filter(exists);
  if (!paths.length) return false;
  return await git.attempt(["ls-files", "--cached", "--others", "--exclude-standard", "--", ...paths]) === "";
}

/** Throws `BadInput` if the configuration has an error. Nothing that it names is run. */
export function loadSide(source: ConfigSource, { sources, options, env, jobKinds }: DiffRequest): Promise<Side> {
  // A trusted ref may loosen more of the sandbox than a checkout, and a change becomes one when it is merged.
  const trusted = { ...sources, configRef: "HEAD" };
  return withConfig(
    { sources: trusted, use: { kind: "compare", source }, withNamedJobs: true, leavesDiagnostics: true },
    { env, jobKinds, listener: {} },
    async (loaded) => {
      throwErrors(loaded.diagnostics);
      const decider = Decider.fromConfig({ ...loaded, sources }, options, env);
      return { decider, ...await readSetup(loaded, decider.settings.lead), redact: loaded.secrets.redact };
    },
  );
}

/** What is wider comes first. `base` names the earlier side. */
export async function diffSides(before: Side, after: Side, base: string): Promise<RulesRow[]> {
  const { root, config } = after.decider.settings;
  const owners = new Set(before.owners.filter((owner) => after.owners.includes(owner)));
  const unseen = [
    ...diffHooks(before.hooks, after.hooks, owners, config.policy.hooksFailOpen),
    ...diffTraits(before.traits, after.traits, owners),
  ].map((difference) => toRow(difference, root, base, (text) => after.redact(before.redact(text))));
  return [...await diffCalls(before.decider, after.decider), ...unseen].sort((a, b) =>
    Number(b.fails) - Number(a.fails)
  );
}
