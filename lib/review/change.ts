import { BadInput } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { covers } from "../core/permissions/paths.ts";
import { hiddenFrom } from "../core/permissions/scope.ts";
import type { Definition } from "../core/definitions/definition.ts";
import type { FileChange } from "./core/diff/diff.ts";
import { parsePatch } from "./core/diff/patch.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { repositoryRoot } from "../host/files.ts";
import { changeSince } from "./git/change.ts";
import { checkBlobs } from "./git/patched.ts";
import { hasUtf16 } from "./core/diff/content.ts";
import { Git } from "../host/git/git.ts";
import { resolveLinks } from "../host/tools/locate.ts";
import type { RunContext } from "../run/context.ts";
import type { JobInputs, ReviewRequest } from "./make_job.ts";

/** Tells the untracked files that must not be sent: those that a `Read` rule denies, and the job's credentials. */
export function findWithheld(
  { config: { policy }, root, home, credentialFiles }: LoadedConfig,
  reviewers: readonly Definition[],
): (path: string) => boolean {
  const deny = [...policy.deny, ...reviewers.flatMap(({ disallowedTools }) => disallowedTools)];
  const patterns = hiddenFrom("Read", { workspace: root, session: root, root, home, deny, ask: policy.ask });
  const credentials = new Set(credentialFiles.map((path) => resolveLinks(path)));
  return (path) => credentials.has(path) || covers(patterns, path);
}

/** The change that a request names: its patch, or what the checkout has done since its base. */
export async function readChange(
  request: ReviewRequest,
  isWithheld: (path: string) => boolean,
  { env }: RunContext,
): Promise<JobInputs["change"]> {
  const { patch, base, sources: { cwd }, ownOutputs = [], expectChanges = true } = request;
  const root = repositoryRoot(cwd) ?? cwd;
  const change: JobInputs["change"] = patch
    ? { files: await filesOfPatch(patch, root, env), undiffed: [] }
    : await changeSince(base!, root, env, (path) => ownOutputs.includes(path) || isWithheld(path));
  if (expectChanges && !change.files.length && change.undiffed.every(({ kind }) => kind === "excluded")) {
    const cause = patch ? `${patch.name} is empty.` : `nothing differs from ${base}; is the right commit checked out?`;
    throw new BadInput(`there is nothing to review: ${cause} To let that pass, add --no-expect-changes`);
  }
  return change;
}

async function filesOfPatch(
  { text, name }: { text: string; name: string },
  root: string,
  env: Env,
): Promise<FileChange[]> {
  const git = new Git(root, env);
  const given = parsePatch(text, name);
  const isOpaque = (file: FileChange): boolean => file.binary || hasUtf16(file);
  if (repositoryRoot(root)) await checkBlobs(given.filter((file) => !isOpaque(file)), name, git);
  const opaque = given.filter(isOpaque);
  if (!opaque.length) return given;
  const texts = await (await import("./git/patch.ts")).revealText(opaque, name, git);
  return given.map((file) => texts.get(file) ?? file);
}
