// Gathers what the briefs of a job need besides the diff.

import { join } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { formatDiagnostic } from "../core/documents/diagnostic.ts";
import type { TaskGuideline } from "../core/instructions/guideline.ts";
import { covers } from "../core/permissions/paths.ts";
import type { Rule } from "../core/permissions/rule.ts";
import { hiddenFrom } from "../core/permissions/scope.ts";
import type { TaskInstructions } from "../host/config/instructions.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import type { FileChange } from "./core/diff/diff.ts";
import type { Part, ReviewJob } from "./core/job.ts";
import { changedFiles, messagesInPatch } from "./core/briefs/overview.ts";
import type { Piece } from "./core/parts/parts.ts";
import type { Share } from "./core/parts/routing.ts";
import { widened } from "./core/parts/widen.ts";
import { removesTool } from "../core/permissions/sanitize.ts";
import { messagesSince, reviewedText } from "./git/reviewed_text.ts";
import { warn } from "../run/context.ts";
import type { JobInputs } from "./make_job.ts";

/** Of one commit's message, which must not crowd out the others. */
const MAX_MESSAGE_CHARS = 4000;

export function widenedDiff(file: FileChange, { loaded }: JobInputs): string | undefined {
  const isWhole = file.header.some((line) => /^(new|deleted) file /.test(line));
  const source = file.hunks.length && !isWhole ? reviewedText(file, loaded.root) : undefined;
  return source === undefined ? undefined : widened(file, source);
}

/** A share's diff with its widened hunks. A file that one of its reviewers may not read shows only its plain ones. */
export function widenedShare(share: Share, { loaded, reviewers }: JobInputs): string | undefined {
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
  const mayWiden = ({ file: { path }, widened }: Piece): boolean =>
    !!widened && !isHidden(path) && limits.every((allows) => allows(path));
  if (!share.pieces.some(mayWiden)) return undefined;
  return share.pieces.map((piece) => mayWiden(piece) ? piece.widened : piece.text).join("");
}

/** `job` with the commit messages, the list of files, and each part's guidelines. */
export async function withBriefing(job: ReviewJob, inputs: JobInputs): Promise<ReviewJob> {
  const { request: { patch }, context, loaded: { root, secrets }, change } = inputs;
  const messages = patch ? messagesInPatch(patch.text) : await messagesSince(change.base!, root, context.env);
  const { parts, guidelines } = await withGuidelines(job.parts, inputs);
  return {
    ...job,
    parts,
    guidelines,
    commits: messages.map((message) => secrets.redact(message).slice(0, MAX_MESSAGE_CHARS)),
    changed: changedFiles(change.files, job.skipped),
  };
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
