/** Judges what a change does to the gate's own configuration. That is only read: nothing that it names is run. */
import { join, resolve } from "node:path";
import { distinct, type Env } from "../core/data.ts";
import { type Diagnostic, isError } from "../core/documents/diagnostic.ts";
import { within } from "../core/permissions/paths.ts";
import { isConfigPath } from "../host/config/project_files.ts";
import { chooseConfigSource } from "../host/config/source.ts";
import { repositoryRoot } from "../host/files.ts";
import { Git } from "../host/git/git.ts";
import type { RunContext } from "../run/context.ts";
import { withConfig } from "../run/with_config.ts";
import { readChange } from "./change.ts";
import { findConfigFaults, type GateChoices, toFaults } from "./config_faults.ts";
import type { FileChange } from "./core/diff/diff.ts";
import { findingId, lineDigest } from "./core/findings/ids.ts";
import { OWN_REVIEWER } from "./core/findings/settle.ts";
import type { TrackedFinding } from "./core/pushes/progress.ts";
import { findWidenings } from "./widenings.ts";
import { withChangedCommit } from "./git/changed_commit.ts";
import { REVIEW_JOB } from "./job_kind.ts";
import type { JobInputs, ReviewRequest } from "./make_job.ts";

/**
 * The findings about a change to the configuration, or to the `scripts` that its hooks run. One whose cause is outside
 * the project is put on `touched`.
 */
export async function judgeChangedConfig(
  inputs: JobInputs,
  touched: FileChange,
  scripts: readonly FileChange[],
): Promise<TrackedFinding[]> {
  const { request, context, loaded: { root, source }, change } = inputs;
  const ref = request.base ?? (source.kind === "ref" ? source.commit : undefined);
  if (!ref) return [];
  const base = await new Git(root, context.env).trustedCommit(ref, "--base");
  const broken = await findBrokenConfig(inputs, touched, base);
  // What the base has gained since the branch left it is not this change's doing.
  const widenings = await findWidenings(inputs, {
    base: change.base ?? base,
    touched,
    scripts,
    isBroken: broken.length > 0,
  });
  return [...broken, ...widenings];
}

/** A critical finding for each error that the change brings. */
async function findBrokenConfig(
  { request, context, loaded: { root, secrets }, change }: JobInputs,
  touched: FileChange,
  base: string,
): Promise<TrackedFinding[]> {
  // A flag may hide a fault in the settings from this job, but not from the next.
  const choices = [request, { options: request.options }];
  const errors = await withChangedCommit(
    { base, files: change.files, isPatch: !!request.patch },
    root,
    context.env,
    (commit, env) => listErrors(commit, request, choices, context, env),
  );
  const older = new Set(errors.length ? (await listErrors(base, request, choices, context)).map(nameFault) : []);
  const findings = errors.filter((error) => !older.has(nameFault(error))).map((error): TrackedFinding => {
    const own = findProjectPath(error, request, root);
    const file = own ?? touched.oldPath;
    const cause = `${own ? "" : `${error.path}: `}${error.message}${error.fix ? `; ${error.fix}` : ""}`;
    return {
      file,
      line: own ? error.line : 1,
      severity: "critical",
      note: secrets.redact(`After this change, no review could load its configuration: ${cause}`),
      reviewer: OWN_REVIEWER,
      stood_at: [],
      id: findingId(OWN_REVIEWER, file, { digest: lineDigest(stripAdvice(error)), occurrence: 0 }),
    };
  });
  return distinct(findings, ({ id }) => id);
}

/** Whether the project's own files in the base stop the review, and nothing would once the change is in. */
export async function mendsConfig(request: ReviewRequest, context: RunContext): Promise<boolean> {
  const { sources, use = { kind: "change" }, patch } = request;
  const { env } = context;
  const root = repositoryRoot(sources.cwd);
  const [source, base] = [
    await chooseConfigSource(sources, use, env),
    await chooseConfigSource({ ...sources, configRef: undefined }, use, env),
  ];
  if (!root || source.kind !== "ref" || base.kind !== "ref" || source.commit !== base.commit) return false;
  const errors = await listErrors(base.commit, request, [request], context);
  if (!errors.some((error) => findProjectPath(error, request, root))) return false;
  const { files } = await readChange(request, () => false, context);
  const left = await withChangedCommit(
    { base: base.commit, files, isPatch: !!patch },
    root,
    env,
    (commit, env) => listErrors(commit, request, [request], context, env),
  );
  return !left.length;
}

/** What would stop a review whose base is `commit`, under any of `choices`. */
function listErrors(
  commit: string,
  { sources, options }: ReviewRequest,
  choices: readonly GateChoices[],
  { jobKinds, env: own }: RunContext,
  env: Env = own,
): Promise<Diagnostic[]> {
  return withConfig(
    {
      sources: { ...sources, configRef: commit },
      use: { kind: "inspect" },
      job: { kind: REVIEW_JOB, options },
      leavesDiagnostics: true,
    },
    { env, jobKinds, listener: {} },
    async (loaded) => (await Promise.all(choices.map((one) => findConfigFaults(loaded, one)))).flat().filter(isError),
  ).catch(toFaults);
}

/** The file at fault, if it is the project's and not a flag's, the user's or a managed one. */
function findProjectPath({ path }: Diagnostic, { sources }: ReviewRequest, root: string): string | undefined {
  const inside = path.startsWith("/") ? within(root, path) : undefined;
  const isFlagged = sources.settings.some((given) => resolve(sources.cwd, given) === join(root, inside ?? ""));
  return inside && isConfigPath(inside) && !isFlagged ? inside : undefined;
}

/** Advice, such as a list of the agents, changes while the fault stays. */
function stripAdvice({ message }: Diagnostic): string {
  return message.split("; ", 1).join("");
}

function nameFault(error: Diagnostic): string {
  return `${error.path}: ${stripAdvice(error)}`;
}
