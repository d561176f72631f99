// Gathers what the briefs of a job need besides the diff.

import { Buffer } from "node:buffer";
import { join } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { formatDiagnostic } from "../core/documents/diagnostic.ts";
import type { TaskGuideline } from "../core/instructions/guideline.ts";
import { covers } from "../core/permissions/paths.ts";
import type { Rule } from "../core/permissions/rule.ts";
import { hiddenFrom } from "../core/permissions/scope.ts";
import type { TaskInstructions } from "../host/config/instructions.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import type { Part, ReviewJob } from "./core/job.ts";
import { changedFiles, messagesInPatch } from "./core/briefs/overview.ts";
import { writeContext } from "./core/briefs/brief.ts";
import type { Share } from "./core/parts/routing.ts";
import { widenPieces } from "./core/parts/widen.ts";
import { removesTool } from "../core/permissions/sanitize.ts";
import { messagesSince, reviewedText } from "./git/reviewed_text.ts";
import { warn } from "../run/context.ts";
import type { JobInputs } from "./make_job.ts";

/** Of one commit's message, which must not crowd out the others. */
const MAX_MESSAGE_CHARS = 4000;
/** About what a brief's own sentences and tags take up. */
const WORDING_BYTES = 700;

/** A share's diff with its widened hunks. A file that one of its reviewers may not read shows only its plain ones. */
function widenShare(share: Share, sharedBytes: number, { loaded, reviewers }: JobInputs): string | undefined {
  const { config: { policy }, root, home } = loaded;
  const matchDenied = (deny: Rule[]): (path: string) => boolean => {
    const patterns = hiddenFrom("Read", { workspace: root, session: root, root, home, deny, ask: [] });
    return (path) => covers(patterns, join(root, path));
  };
  const readers = reviewers.filter(({ name }) => share.reviewers.includes(name));
  const forbidden = [...policy.deny, ...policy.ask, ...readers.flatMap(({ disallowedTools }) => disallowedTools)];
  if (removesTool(forbidden, "Read")) return undefined;
  const isHidden = matchDenied(forbidden);
  const limits = readers.map(({ tools }) => (tools ?? []).filter(({ tool, specifier }) => tool === "Read" && specifier))
    .filter((rules) => rules.length).map(matchDenied);
  const mayRead = (path: string): boolean => !isHidden(path) && limits.every((allows) => allows(path));
  const otherBytes = sharedBytes + Math.max(0, ...readers.map(({ body }) => Buffer.byteLength(body)));
  return widenPieces(share.pieces, otherBytes, (file) => mayRead(file.path) ? reviewedText(file, root) : undefined);
}

/**
 * `job` with the commit messages, the list of files, and each part's guidelines and widened diff. `shares` are what its
 * parts were made from, in the same order.
 */
export async function withBriefing(job: ReviewJob, shares: readonly Share[], inputs: JobInputs): Promise<ReviewJob> {
  const { request: { patch }, context, loaded: { root, secrets }, change } = inputs;
  const messages = patch ? messagesInPatch(patch.text) : await messagesSince(change.base!, root, context.env);
  const { parts, guidelines = [] } = await withGuidelines(job.parts, inputs);
  const commits = messages.map((message) => secrets.redact(message).slice(0, MAX_MESSAGE_CHARS));
  const briefed = { ...job, guidelines, commits, changed: changedFiles(change.files, job.skipped) };
  const sizes = new Map(guidelines.map(({ path, text }) => [path, Buffer.byteLength(path + text)]));
  const widened = parts.map((part, i) => {
    const share = shares[i];
    const fixedBytes = WORDING_BYTES + Buffer.byteLength(writeContext(briefed, part));
    const sharedBytes = (part.guidelines ?? []).reduce((sum, path) => sum + (sizes.get(path) ?? 0), fixedBytes);
    return { ...part, widened: share && widenShare(share, sharedBytes, inputs) };
  });
  return { ...briefed, parts: widened };
}

async function withGuidelines(
  bare: readonly Part[],
  { context, loaded, change }: JobInputs,
): Promise<Pick<ReviewJob, "parts" | "guidelines">> {
  // Moving a file must not free it from the guidelines of its old folder.
  const oldPaths = new Map(change.files.map(({ path, oldPath }) => [path, oldPath]));
  const guidelines = new Map<string, TaskGuideline>();
  const reported = new Set(loaded.diagnostics.map(formatDiagnostic));
  const parts: Part[] = [];
  for (const part of bare) {
    const files = new Set(part.files.flatMap((file) => [file, oldPaths.get(file) ?? file]));
    const found = await readGuidelines(loaded, files);
    for (const diagnostic of found.diagnostics) {
      const line = formatDiagnostic(diagnostic);
      if (diagnostic.severity === "error") throw new BadInput(line);
      if (!reported.has(line)) warn(context, line);
      reported.add(line);
    }
    for (const guideline of found.guidelines) guidelines.set(guideline.path, guideline);
    parts.push({ ...part, guidelines: found.guidelines.map(({ path }) => path) });
  }
  return { parts, guidelines: [...guidelines.values()] };
}

/** What reviewers are told about these files: the instructions for them, and each `REVIEW.md` above them. */
export function readGuidelines(
  { instructions, root }: LoadedConfig,
  files: Iterable<string>,
): Promise<TaskInstructions> {
  return instructions.forTask([...files].map((file) => join(root, file)), "REVIEW.md");
}
