// @ts-types="npm:@types/picomatch@4.0.3"
import picomatch from "npm:picomatch@4.0.7";
import { createHash } from "node:crypto";
import { BadInput } from "../../core/bad_input.ts";
import { type FileChange, parseDiff } from "../../core/review/diff.ts";
import type { ReviewJob, Shard, Skipped } from "../../core/review/job.ts";
import { diffOf, splitIntoParts } from "../../core/review/parts.ts";
import { sharesOf } from "../../core/review/routing.ts";
import type { FailOn } from "../../core/review/verdict.ts";
import type { Env } from "../../core/settings/merge.ts";
import type { LoadedConfig } from "../../host/config/load.ts";
import { repositoryRoot } from "../../host/files.ts";
import { changeSince } from "../../host/git/change.ts";

export interface ReviewRequest {
  cwd: string;
  base?: string;
  /** A patch to review in place of the work tree. */
  patch?: { text: string; name: string };
  context?: string;
  reviewers: string[];
  failOn: FailOn;
  exclude: string[];
  shard: Shard;
  /** Files that this run writes, which are no part of the change. */
  ownOutputs: string[];
}

/** Reads the change. The job is finished once the configuration says what is secret. */
export async function prepareReview(request: ReviewRequest, env: Env): Promise<(loaded: LoadedConfig) => ReviewJob> {
  const { patch, reviewers, failOn, shard } = request;
  const root = repositoryRoot(request.cwd);
  if (!patch && !root) throw new BadInput(`${request.cwd} is not in a git repository; pass --diff to review a patch`);
  const change = patch
    ? { files: parseDiff(patch.text, patch.name), skipped: [], base: undefined }
    : await changeSince(request.base!, root!, env, request.ownOutputs);

  const excluding = exclusionsOf(request.exclude);
  const reasonFor = (file: FileChange): string | undefined => {
    // Moving a file into an excluded folder must not hide that it left its old one.
    const glob = excluding(file.oldPath) && excluding(file.path);
    return glob ? `--exclude ${glob}` : file.binary ? "binary" : undefined;
  };
  const skipped: Skipped[] = [];
  const reviewed: FileChange[] = [];
  for (const file of change.files) {
    const reason = reasonFor(file);
    if (reason) skipped.push({ file: file.path, reason });
    else reviewed.push(file);
  }
  const parts = splitIntoParts(reviewed);
  const digest = parts.reduce((hash, part) => hash.update(diffOf(part)), createHash("sha256")).digest("hex").slice(
    0,
    16,
  );
  const own = parts.map((pieces, i) => ({ index: i + 1, pieces })).filter((_, i) =>
    i % shard.total === shard.index - 1
  );
  const shares = own.flatMap((part) => sharesOf(part, reviewers, () => true));
  return ({ redactor: { redact } }) => ({
    kind: "review",
    reviewers,
    failOn,
    shard,
    digest,
    skipped: [...skipped, ...change.skipped],
    extents: extentsOf(change.files),
    base: change.base,
    totalParts: parts.length,
    parts: shares.map(({ index, pieces, reviewers }) => ({
      index,
      reviewers,
      files: pieces.map(({ file }) => file.path),
      diff: redact(diffOf(pieces)),
    })),
    context: request.context && redact(request.context),
  });
}

/** Without git, only the patch tells of the old side; with it, this covers submodules and links. */
function extentsOf(files: readonly FileChange[]): Record<string, number> {
  const extents = new Map<string, number>();
  for (const { path, oldPath, extent } of files) {
    // A series of patches names a file more than once.
    for (const name of [oldPath, path]) extents.set(name, Math.max(extent, extents.get(name) ?? 0));
  }
  return Object.fromEntries(extents);
}

/** Finds the first glob that covers a path. One with no slash matches at any depth, and a folder covers its files. */
function exclusionsOf(globs: readonly string[]): (path: string) => string | undefined {
  const matchers = globs.map((glob) => {
    const bare = glob.replace(/^\.?\//, "").replace(/\/$/, "");
    if (!bare) throw new BadInput(`--exclude: "${glob}" names no files`);
    const pattern = /\/./.test(glob) ? bare : `**/${bare}`;
    return { glob, fits: picomatch([pattern, `${pattern}/**`], { dot: true, nonegate: true }) };
  });
  return (path) => matchers.find(({ fits }) => fits(path))?.glob;
}
