import { findingsOfLeaks, leaksIn } from "./core/findings/leaks.ts";
import { basename, join } from "node:path";
import { within } from "../core/permissions/paths.ts";
import { isConfigPath } from "../host/config/project_files.ts";
import { resolveLinks } from "../host/tools/locate.ts";
import type { FileChange } from "./core/diff/diff.ts";
import { Git } from "../host/git/git.ts";
import type { TrackedFinding } from "./core/pushes/progress.ts";
import type { JobInputs } from "./make_job.ts";

/** The findings that deputy makes itself: leaked secrets, and a configuration that is broken or lets agents do more. */
export async function findOwnFindings(inputs: JobInputs): Promise<TrackedFinding[]> {
  const scripts = findChangedScripts(inputs);
  const touched = findChangedConfig(inputs) ?? scripts[0];
  const ofConfig = touched
    ? await (await import("./changed_config.ts")).judgeChangedConfig(inputs, touched, scripts)
    : [];
  return [...await findLeaks(inputs), ...ofConfig];
}

/** The changed files that a hook may run, judged by their names alone. */
function findChangedScripts({ change, loaded: { config, sources } }: JobInputs): FileChange[] {
  if (sources.checkout) return [];
  const hooks = [config.policy, ...config.definitions, ...config.skills].flatMap(({ hooks = [] }) => hooks);
  const words = hooks.flatMap((hook) => hook.type === "command" ? [hook.command, ...hook.args ?? []] : []);
  const names = new Set(words.flatMap((word) => word.split(/[\s/"';&|()]/)));
  return change.files.filter(({ oldPath }) => names.has(basename(oldPath).split(" ").at(-1) ?? ""));
}

/** A changed file that is configuration, an agent's before any other. An eval's case configures nothing. */
function findChangedConfig({ change, loaded, reviewers }: JobInputs): FileChange | undefined {
  const { root, project, sources } = loaded;
  if (sources.checkout) return undefined;
  // Either may be a link to a file elsewhere in the repository.
  const paths = [...reviewers.map(({ path }) => path), join(root, ".claude/settings.json")];
  const tree = resolveLinks(project.onDisk(root));
  const inUse = paths.map((path) => within(tree, resolveLinks(project.onDisk(path))));
  return change.files.find(({ oldPath }) => inUse.includes(oldPath)) ??
    change.files.find(({ path, oldPath }) => isConfigPath(path) || isConfigPath(oldPath));
}

/** Redaction hides a leaked secret from the reviewers, so deputy reports it itself, in skipped files too. */
async function findLeaks({ request, context, loaded, change }: JobInputs): Promise<TrackedFinding[]> {
  const leaks = leaksIn(change.files, loaded.secrets.blocking);
  if (!leaks.length) return [];
  const git = new Git(loaded.root, context.env);
  const base = change.base ?? (request.base && await git.resolveCommit(request.base));
  if (!base) return findingsOfLeaks(leaks);

  const inBase = new Set<string>();
  for (const secret of new Set(leaks.map((leak) => leak.secret))) {
    // On stdin, since anyone on the machine can read a command's arguments.
    const found = await git.attempt(["grep", "--quiet", "--fixed-strings", "-f", "-", base, "--"], secret);
    if (found !== undefined) inBase.add(secret);
  }
  return findingsOfLeaks(leaks.filter(({ secret }) => !inBase.has(secret)));
}
