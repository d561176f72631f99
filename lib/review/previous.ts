// Gathers what core/review/pushes/carry.ts needs to compare a review with the last one.

import { childProfile, mainProfile } from "../core/agents/profile.ts";
import { type Env, lookUp } from "../core/data.ts";
import type { Definition } from "../core/definitions/definition.ts";
import { readGuidelines } from "./briefing.ts";
import { type CarriedOver, carryOver, type CurrentReview } from "./core/pushes/carry.ts";
import type { FileChange } from "./core/diff/diff.ts";
import type { KnownLines } from "./core/findings/ids.ts";
import type { Shard } from "./core/job.ts";
import type { Piece } from "./core/parts/parts.ts";
import { isOpen, type Progress } from "./core/pushes/progress.ts";
import { digestOf } from "./core/pushes/push.ts";
import { linesOfShown, reviewedLines, type ShownFile, shownFile } from "./core/diff/shown.ts";
import { mainDefinition } from "../core/agents/named.ts";
import { readVersions } from "./git/anchors.ts";
import { warn } from "../run/context.ts";
import type { JobInputs } from "./make_job.ts";
import { writtenByChange } from "./written_by_change.ts";

/** The file of `--previous`: the progress that it holds, or why it has none. */
export interface PreviousResult {
  name: string;
  path: string;
  progress?: Progress;
  problem?: string;
}

/** `parts` are those of all shards. */
export async function carryOverTo(parts: readonly Piece[][], shard: Shard, inputs: JobInputs): Promise<CarriedOver> {
  const { change, context } = inputs;
  const pullRequest = pullRequestIn(context.env);
  const previous = await previousOf(pullRequest, inputs);
  const guidelines = await guidelinesOf(new Set(parts.flat().map(({ file }) => file)), inputs);
  const carried = carryOver({
    files: change.files,
    unread: change.skipped.map(({ file }) => file),
    parts,
    shard,
    reviewers: inputs.reviewers.map((definition) => ({
      name: definition.name,
      setup: reviewerSetupOf(definition, inputs),
    })),
    guidelinesOf: (file) => guidelines.get(file),
    linesOf: await lineReaderOf(previous, inputs),
    pullRequest,
    verify: inputs.policy.verify,
  }, previous);

  const absent = carried.progress.findings.filter(isOpen).map(({ reviewer }) => reviewer)
    .filter((reviewer) => !inputs.reviewers.some(({ name }) => name === reviewer));
  for (const name of new Set(absent)) {
    warn(context, `--previous: the open findings of ${name} do not count, as it is not among this run's reviewers`);
  }
  return carried;
}

function pullRequestIn(env: Env): string | undefined {
  return /^refs\/pull\/(\d+)\//.exec(env.GITHUB_REF ?? "")?.[1] ?? (env.CI_MERGE_REQUEST_IID || undefined);
}

async function previousOf(pullRequest: string | undefined, inputs: JobInputs): Promise<Progress | undefined> {
  const { previous } = inputs.request;
  if (!previous) return undefined;
  const unusable = (problem: string): undefined =>
    void warn(inputs.context, `--previous: ${problem}, so the whole change is reviewed`);
  const { name, path, progress, problem } = previous;
  if (!progress) return unusable(problem!);
  if (await writtenByChange(path, inputs)) return unusable(`${name} is part of the change`);
  const isForeign = pullRequest && progress.pull_request && progress.pull_request !== pullRequest;
  if (isForeign) return unusable(`${name} is the result of another pull request`);
  const [before, now] = [progress.shard.total, inputs.request.shard?.total ?? 1];
  if (before > now) {
    warn(
      inputs.context,
      `--previous: ${name} is one shard of ${before}, and may lack the others' findings; pass the merged result`,
    );
  }
  return progress;
}

/** Where a definition and its parts were read from, which differs between checkouts. */
const PLACE_KEYS = ["path", "lines", "origin"];

function reviewerSetupOf(
  definition: Definition,
  { request: { options, sources }, loaded: { config }, policy }: JobInputs,
): unknown {
  const main = mainProfile(mainDefinition({ options, config, sources }), options, config);
  const { route } = childProfile({ kind: "definition", type: definition.name, definition }, { id: "" }, main, config);
  return {
    definition: JSON.stringify(definition, (key, value) => PLACE_KEYS.includes(key) ? undefined : value),
    skills: config.skills.filter(({ names }) => definition.skills.some((name) => names.includes(name)))
      .map(({ body }) => body),
    memory: lookUp(config.memories, definition.name)?.text,
    appended: options.appendSystemPrompt,
    instructions: config.instructions,
    model: [route.provider, route.model, route.effort, !!sources.script],
    failOn: policy.failOn,
  };
}

async function guidelinesOf(
  files: Iterable<FileChange>,
  { loaded }: JobInputs,
): Promise<Map<FileChange, string>> {
  const digests = new Map<FileChange, string>();
  for (const file of files) {
    const { guidelines } = await readGuidelines(loaded, new Set([file.path, file.oldPath]));
    digests.set(file, digestOf(guidelines.map(({ text }) => text)));
  }
  return digests;
}

/** Reads whole the files that earlier findings are in. Of the others, the diff shows enough. */
async function lineReaderOf(
  previous: Progress | undefined,
  { loaded, change, context }: JobInputs,
): Promise<CurrentReview["linesOf"]> {
  const wanted = new Set(previous?.findings.map(({ file }) => file));
  for (const { path, oldPath } of change.files) if (wanted.has(oldPath)) wanted.add(path);
  const versions = new Map<string, KnownLines[]>();
  for (const path of wanted) versions.set(path, await readVersions(path, change.base, loaded.root, context.env));
  const filesByPath = Map.groupBy(change.files, ({ path }) => path);
  const shownByPath = new Map<string, ShownFile[]>();
  return (path, line) => {
    const shown = shownByPath.get(path) ?? filesByPath.get(path)?.map(shownFile) ?? [];
    shownByPath.set(path, shown);
    // A file may have become shorter than the line.
    for (const at of [line, 1]) {
      const lines = reviewedLines(versions.get(path) ?? [], shown, at);
      if (lines.length) return lines;
    }
    return shown.slice(-1).flatMap(linesOfShown);
  };
}
