/** Gathers what `core/pushes/plan.ts` needs to compare a review with the last one. */
import { warn } from "../run/context.ts";
import { readGuidelines } from "./briefing.ts";
import type { FileChange } from "./core/diff/diff.ts";
import { digestValues } from "./core/pushes/digests.ts";
import { mainDefinition } from "../core/agents/named.ts";
import { childProfile, mainProfile } from "../core/agents/profile.ts";
import type { Definition } from "../core/definitions/definition.ts";
import { linesOfText } from "./core/findings/ids.ts";
import { makeOutline } from "./core/pushes/outline.ts";
import { Git } from "../host/git/git.ts";
import type { EarlierFindings } from "./core/pushes/follow.ts";
import { type Env, lookUp } from "../core/data.ts";
import { writtenByChange } from "./written_by_change.ts";
import type { JobInputs } from "./make_job.ts";
import { isOpen, type Progress } from "./core/pushes/progress.ts";

/** The file of `--previous`: the progress that it holds, or why it has none. */
export interface PreviousResult {
  name: string;
  path: string;
  progress?: Progress;
  problem?: string;
}

/** Each is read whole. The findings in further files are placed by their ids. */
const MAX_POSTED_OUTLINES = 100;

/** The progress of `--previous`, if it can be trusted. */
export async function readTrustedProgress(inputs: JobInputs): Promise<Progress | undefined> {
  const { request: { previous, shard }, context } = inputs;
  if (!previous) return undefined;
  const refuse = (problem?: string): undefined =>
    void warn(context, `--previous: ${problem}, so the whole change is reviewed`);
  const { name, path, progress, problem } = previous;
  if (!progress) return refuse(problem);
  if (await writtenByChange(path, inputs)) return refuse(`${name} is part of the change`);
  const pullRequest = findPullRequestNumber(context.env);
  if (pullRequest && (progress.pull_request ?? pullRequest) !== pullRequest) {
    return refuse(`${name} is the result of another pull request`);
  }
  if (progress.shard.total > (shard?.total ?? 1)) {
    warn(
      context,
      `--previous: ${name} is one shard of ${progress.shard.total}, and may lack the others' findings; pass the merged result`,
    );
  }
  return progress;
}

export function findPullRequestNumber(env: Env): string | undefined {
  return /^refs\/pull\/(\d+)\//.exec(env.GITHUB_REF ?? "")?.[1] ?? (env.CI_MERGE_REQUEST_IID || undefined);
}

/** The findings in deputy's comments. Their lines are those of the commit that was reviewed, if the clone still has it. */
export async function readPostedFindings(
  { request, loaded, context }: JobInputs,
): Promise<EarlierFindings | undefined> {
  const { findings = [], head } = request.discussion?.posted ?? {};
  if (!findings.length) return undefined;
  const git = new Git(loaded.root, context.env);
  const paths = head && /^[0-9a-f]{40,64}$/.test(head) ? [...new Set(findings.map(({ file }) => file))] : [];
  const texts = await git.readTexts(paths.slice(0, MAX_POSTED_OUTLINES).map((path) => `${head}:${path}`));
  const outlines = paths.flatMap((path) => {
    const text = texts.get(`${head}:${path}`);
    return text ? [{ path, outline: makeOutline(linesOfText(text)) }] : [];
  });
  // Comments can keep a block, and never supply a pass.
  return { findings: findings.filter((one) => isOpen(one) || one.status === "fixed"), outlines, files: [] };
}

/** Where a definition and its parts were read from, which differs between checkouts. */
const PLACE_KEYS = ["path", "lines", "origin"];

/** A digest of all that decides what a reviewer says, apart from the change and its guidelines. */
export function digestSetup(
  definition: Definition,
  { request: { options, sources }, loaded: { config }, policy }: JobInputs,
): string {
  const main = mainProfile(mainDefinition({ options, config, sources }), options, config);
  const { route } = childProfile({ kind: "definition", type: definition.name, definition }, { id: "" }, main, config);
  return digestValues({
    definition: JSON.stringify(definition, (key, value) => PLACE_KEYS.includes(key) ? undefined : value),
    skills: config.skills.filter(({ names }) => definition.skills.some((name) => names.includes(name)))
      .map(({ body }) => body),
    memory: lookUp(config.memories, definition.name)?.text,
    appended: options.appendSystemPrompt,
    instructions: config.instructions,
    model: [route.provider, route.model, route.effort, !!sources.script],
    failOn: policy.failOn,
  });
}

export async function digestGuidelines(
  files: Iterable<FileChange>,
  { loaded }: JobInputs,
): Promise<Map<FileChange, string>> {
  const digests = new Map<FileChange, string>();
  for (const file of files) {
    const { guidelines } = await readGuidelines(loaded, new Set([file.path, file.oldPath]));
    digests.set(file, digestValues(guidelines.map(({ text }) => text)));
  }
  return digests;
}
