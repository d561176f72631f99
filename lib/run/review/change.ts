import { BadInput } from "../../core/bad_input.ts";
import { isLfsPointer } from "../../core/review/diff/content.ts";
import type { FileChange } from "../../core/review/diff/diff.ts";
import { parsePatch } from "../../core/review/diff/patch.ts";
import type { Env } from "../../core/settings/merge.ts";
import { repositoryRoot } from "../../host/files.ts";
import { changeSince } from "../../host/git/change.ts";
import { Git } from "../../host/git/git.ts";
import type { RunContext } from "../context.ts";
import type { JobInputs, ReviewRequest } from "./job.ts";

/** The change that a request names: its patch, or what the checkout has done since its base. */
export async function readChange(request: ReviewRequest, { env }: RunContext): Promise<JobInputs["change"]> {
  const { patch, base, sources: { cwd }, ownOutputs = [], expectChanges } = request;
  const root = repositoryRoot(cwd);
  if (!patch && !root) throw new BadInput(`${cwd} is not in a git repository; pass --diff to review a patch`);
  const change = patch
    ? { files: await filesOfPatch(patch, root ?? cwd, env), skipped: [] }
    : await changeSince(base!, root!, env, ownOutputs);
  if (expectChanges && !change.files.length) {
    const cause = patch ? `${patch.name} is empty` : `nothing differs from ${base}; is the right commit checked out?`;
    throw new BadInput(`--expect-changes: ${cause}`);
  }
  const listed = new Set(change.skipped.map(({ file }) => file));
  const pointers = new Set(change.files.filter(isLfsPointer).map(({ path }) => path));
  const unlisted = [...pointers].filter((file) => !listed.has(file));
  const reason = "in Git LFS: only its pointer is reviewed";
  return { ...change, skipped: [...change.skipped, ...unlisted.map((file) => ({ file, reason }))] };
}

async function filesOfPatch(
  { text, name }: { text: string; name: string },
  root: string,
  env: Env,
): Promise<FileChange[]> {
  const files: FileChange[] = [];
  for (const file of parsePatch(text, name)) {
    if (!file.binary) files.push(file);
    else files.push(await (await import("../../host/git/patch.ts")).revealed(file, name, new Git(root, env)));
  }
  return files;
}
