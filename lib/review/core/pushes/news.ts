/** What is new in a change since its last review, for the reviewers' briefs. */
import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type DiffLine, isChanged, printLine } from "../diff/hunk.ts";
import { BadInput } from "../../../core/bad_input.ts";
import type { FileState } from "./progress.ts";
import type { FileChange } from "../diff/diff.ts";

/** All of a result's `edits` together. A larger change is still compared file by file. */
const MAX_EDITS_CHARS = 200_000;
const MAX_EDITS_BYTES = 20 * MAX_EDITS_CHARS;
const MAX_LINE_CHARS = 200;

/** How one file's diff differs from that of the last review. */
export interface FileNews {
  file: string;
  state: "entered" | "changed" | "left";
  /** The lines at which the diff has something that it did not have. */
  lines: number[];
  /** The lines that the diff had, with their signs, and no longer has. */
  takenBack: string[];
}

/** `redact` comes first, so that a cut splits no secret and what is stored compares equal at the next push. */
export function describeFiles(
  files: readonly FileChange[],
  digests: ReadonlyMap<string, string>,
  redact: (text: string) => string,
): FileState[] {
  let room = MAX_EDITS_CHARS;
  return [...Map.groupBy(files, ({ path }) => path)].map(([path, versions]) => {
    const lines = listChangedLines(versions);
    const size = lines.reduce((sum, { text }) => sum + Math.min(text.length, MAX_LINE_CHARS) + 4, 0);
    const fits = size <= room;
    if (fits) room -= size;
    const oldPath = versions[0]?.oldPath;
    return {
      path,
      ...oldPath !== path && { old_path: oldPath },
      digest: digests.get(path) ?? "",
      ...fits && { edits: packEdits(lines.map((line) => redact(printLine(line)).slice(0, MAX_LINE_CHARS))) },
    };
  });
}

export function findNews(
  before: readonly FileState[],
  now: readonly FileState[],
  files: readonly FileChange[],
): FileNews[] {
  const earlier = new Map(before.map((state) => [state.path, state]));
  const versions = Map.groupBy(files, ({ path }) => path);
  const changed = now.flatMap(({ path, digest, edits }): FileNews[] => {
    const was = earlier.get(path);
    if (!was) return [{ file: path, state: "entered", lines: [], takenBack: [] }];
    if (was.digest === digest) return [];
    if (!was.edits || !edits) return [{ file: path, state: "changed", lines: [], takenBack: [] }];
    const [old, current] = [unpackEdits(was.edits), unpackEdits(edits)];
    const [isNew, isGone] = [subtract(current, old), subtract(old, current)];
    const lines = listChangedLines(versions.get(path) ?? []).filter((_, i) => isNew[i]).map(({ newLine }) => newLine);
    return [{
      file: path,
      state: "changed",
      lines: [...new Set(lines)],
      takenBack: old.filter((_, i) => isGone[i]),
    }];
  });
  const left = before.filter(({ path }) => !versions.has(path));
  return [
    ...changed,
    ...left.map(({ path, edits }): FileNews => ({
      file: path,
      state: "left",
      lines: [],
      takenBack: edits ? unpackEdits(edits) : [],
    })),
  ];
}

/** Every result and journal carries these lines beside the diff itself, and few are ever read again. */
function packEdits(lines: readonly string[]): string {
  return deflateRawSync(lines.join("\n")).toString("base64");
}

/** Throws `BadInput` if they are damaged. */
export function unpackEdits(packed: string, source = "the last result"): string[] {
  try {
    const bytes = inflateRawSync(Buffer.from(packed, "base64"), { maxOutputLength: MAX_EDITS_BYTES });
    return bytes.toString().split("\n").filter(Boolean);
  } catch {
    throw new BadInput(`${source} is damaged in review.progress.files`);
  }
}

function listChangedLines(versions: readonly FileChange[]): DiffLine[] {
  return versions.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines.filter(isChanged)));
}

/** For each of `lines`, whether it is left once each of `others` has taken one equal line away. */
function subtract(lines: readonly string[], others: readonly string[]): boolean[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.map((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
}
