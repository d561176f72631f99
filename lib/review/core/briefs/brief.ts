// A reviewer's first message. The cache matches a prefix, so what the reviewers of a part have in common comes first.

import { Buffer } from "node:buffer";
import type { Definition } from "../../../core/definitions/definition.ts";
import { withoutImports } from "../../../core/instructions/withheld.ts";
import { MIN_SHARED_CACHE_BYTES } from "../../../core/models/messages.ts";
import { covers } from "../../../core/permissions/paths.ts";
import { hiddenFrom } from "../../../core/permissions/scope.ts";
import { definitionNamed } from "../../../core/agents/named.ts";
import type { Start } from "../../../core/runs/start.ts";
import { say } from "../../../core/text/wording.ts";
import { listWithin, onOneLine } from "./lists.ts";
import { writeEarlierReview } from "./earlier.ts";
import { tell } from "./wording.ts";
import { defuse } from "../../../core/text/defuse.ts";
import type { ChangedFile, Part, ReviewJob } from "../job.ts";
import { numbered } from "../diff/numbering.ts";

const MAX_COMMIT_CHARS = 20_000;
const MAX_FILE_LIST_CHARS = 120_000;

export type Workspace = Pick<Start, "config" | "cwd" | "root" | "home">;

export interface Brief {
  /** The same for every reviewer of the part. */
  shared: string;
  /** What follows it for this reviewer alone. */
  own: string;
  /** Whether one reviewer of each model writes `shared` to the cache, and the others read it there. */
  isCached: boolean;
}

/** `persona` is the reviewer's body with its skills and memory. */
export function writeBrief(
  job: ReviewJob,
  part: Part,
  definition: Definition,
  workspace: Workspace,
  persona: string = definition.body,
): Brief {
  const reviewers = listReviewers(part, workspace);
  const guidelines = writeGuidelines(job, part, definition, workspace);
  const allAgree = reviewers.every((other) => writeGuidelines(job, part, other, workspace) === guidelines);
  return {
    shared: paragraphs([writeChange(job, part), allAgree && guidelines]),
    own: paragraphs([
      !allAgree && guidelines,
      persona && tell("persona", { text: persona }),
      ...writeEarlierReview(job, part, definition.name),
      `${tell("answer")} ${job.failOn === "none" ? tell("advisory") : tell("blocks", { severity: job.failOn })}`,
    ]),
    isCached: reviewers.length > 1 && Buffer.byteLength(part.widened ?? part.diff) >= MIN_SHARED_CACHE_BYTES,
  };
}

export function listReviewers(part: Part, { config }: Pick<Workspace, "config">): Definition[] {
  return [...new Set(part.reviewers.map((name) => definitionNamed(name, "--reviewers", config)))];
}

const changes = new WeakMap<Part, string>();

/** The task, the context and the diff. They are long and the same for all reviewers, so they are put together once. */
function writeChange(job: ReviewJob, part: Part): string {
  const diff = part.widened ?? part.diff;
  const text = changes.get(part) ?? paragraphs([
    tell("task", { part: job.totalParts > 1 ? tell("part", { index: part.index, total: job.totalParts }) : "" }),
    writeContext(job, part),
    !diff ? tell("noDiff") : tell("diff", { diff: numbered(defuse(diff.replace(/\n$/, "")).text) }),
  ]);
  changes.set(part, text);
  return text;
}

function paragraphs(texts: readonly (string | false | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** All that the change's author wrote, apart from the diff. */
export function writeContext(job: ReviewJob, part: Part): string {
  const { commits = [], changed } = job;
  const shown = new Set(part.files);
  const text = paragraphs([
    commits.length > 0 && tell("commits", { list: listWithin(MAX_COMMIT_CHARS, commits, commitRow) }),
    job.context && tell("given", { text: job.context }),
    changed && tell("files", { list: listWithin(MAX_FILE_LIST_CHARS, changed, (file) => fileRow(file, shown)) }),
  ]);
  return text && tell("context", { text: defuse(text).text });
}

function commitRow(message: string): string {
  return `- ${message.replace(/\n(?=.)/g, "\n  ")}`;
}

function fileRow({ file, oldPath, added, removed, skipped }: ChangedFile, shown: ReadonlySet<string>): string {
  const notes = [
    added !== undefined && `+${added} -${removed}`,
    oldPath && tell("renamed", { path: onOneLine(oldPath) }),
    skipped ? tell("skipped", { reason: skipped }) : !shown.has(file) && tell("elsewhere"),
  ];
  return `- ${onOneLine(file)} (${notes.filter(Boolean).join("; ")})`;
}

/** What every agent starts with, then the part's further guidelines, less the imports that the reviewer may not read. */
function writeGuidelines(job: ReviewJob, part: Part, definition: Definition, workspace: Workspace): string {
  const { config, cwd, root, home } = workspace;
  if (definition.omitClaudeMd || !config.features.childInstructions) return "";
  const hide = hiddenFrom("Read", {
    workspace: cwd,
    session: cwd,
    root,
    home,
    deny: definition.disallowedTools,
    ask: [],
  });
  const instructions = withoutImports(config.instructions, config.imports ?? [], hide);
  const wanted = new Set(part.guidelines);
  const further = (job.guidelines ?? []).filter(({ path, atStart, importedFrom = [] }) =>
    wanted.has(path) && !atStart && !importedFrom.some((file) => covers(hide, file))
  );
  return paragraphs([
    instructions && tell("instructions", { text: instructions }),
    ...further.map(({ path, text }) => say("guideline", { path, text })),
  ]);
}
