/** Moves earlier findings to the files and lines where their code is now. */
import { makeOutline, mapLines, type MovedLine } from "./outline.ts";
import { findingId, type KnownLines, makeAnchors } from "../findings/ids.ts";
import type { FileState, Progress, TrackedFinding } from "./progress.ts";

/** Findings, and how their files looked when the findings had these lines. */
export type EarlierFindings = Pick<Progress, "findings" | "outlines" | "files">;

/** The change as it is now. */
export interface CurrentFiles {
  files: readonly FileState[];
  /** The lines of a file, in the change or not. None if it is gone. */
  readLines(path: string): KnownLines;
}

export interface FollowedFinding {
  finding: TrackedFinding;
  /** Its line has the text that it had at the last push. */
  isIntact: boolean;
}

export function followFindings(earlier: EarlierFindings, current: CurrentFiles): FollowedFinding[] {
  const outlines = new Map(earlier.outlines.map(({ path, outline }) => [path, outline]));
  const findPath = makePathFinder(earlier.files, current);
  return [...Map.groupBy(earlier.findings, ({ file }) => file)].flatMap(([oldPath, findings]) => {
    const file = findPath(oldPath, findings);
    const lines = current.readLines(file);
    if (!lines.length) {
      return findings.map((finding) => moveFinding(finding, file, { line: finding.line, isIntact: false }));
    }
    const outline = outlines.get(oldPath);
    if (outline === undefined) {
      const findLine = makeLineFinder(oldPath, lines);
      return findings.map((finding) => moveFinding(finding, file, findLine(finding)));
    }
    const move = mapLines(outline, makeOutline(lines));
    return findings.map((finding) =>
      moveFinding(finding, file, move(finding.line), move(finding.end_line ?? finding.line))
    );
  });
}

function moveFinding(finding: TrackedFinding, file: string, start: MovedLine, end = start): FollowedFinding {
  const { line: _, end_line, suggestion, ...rest } = finding;
  const isOneLine = (end_line ?? finding.line) === finding.line;
  // A suggestion must not replace lines other than those that it was written for. Of a range, only the ends are known.
  const fits = start.isIntact && (isOneLine || end.isIntact && end.line === end_line && start.line === finding.line);
  const range = end_line !== undefined && { end_line: Math.max(start.line, end.line) };
  return {
    finding: { ...rest, file, line: start.line, ...range, ...fits && suggestion !== undefined && { suggestion } },
    isIntact: start.isIntact,
  };
}

/** Finds a file's present name. git names a renamed file of the base. One that the change added is known by its lines. */
function makePathFinder(
  before: readonly FileState[],
  { files, readLines }: CurrentFiles,
): (path: string, findings: readonly TrackedFinding[]) => string {
  const basePaths = new Map(before.map(({ path, old_path }) => [path, old_path ?? path]));
  const paths = new Set(files.map(({ path }) => path));
  const byBasePath = new Map(files.map(({ path, old_path }) => [old_path ?? path, path]));
  let byLine: Map<string, string> | undefined;
  const indexNewFiles = (): Map<string, string> =>
    new Map(
      [...paths].filter((path) => !basePaths.has(path)).flatMap((path) =>
        readLines(path).map(([, digest]) => [digest, path])
      ),
    );
  return (path, findings) => {
    if (paths.has(path)) return path;
    const basePath = basePaths.get(path) ?? path;
    const renamed = byBasePath.get(basePath) ?? [path, basePath].find((one) => readLines(one).length);
    if (renamed) return renamed;
    const index = byLine ??= indexNewFiles();
    return findings.map(({ anchor = "" }) => index.get(anchor)).find(Boolean) ?? path;
  };
}

/** With no outline to diff, as after a force-push with no cache, a finding's id still names its line. */
function makeLineFinder(path: string, lines: KnownLines): (finding: TrackedFinding) => MovedLine {
  const [anchors, digests] = [[...makeAnchors(lines)], new Map(lines)];
  const linesByReviewer = new Map<string, Map<string, number>>();
  return ({ id, reviewer, line, anchor }) => {
    if (anchor !== undefined && digests.get(line) === anchor) return { line, isIntact: true };
    const byId = linesByReviewer.get(reviewer) ??
      new Map(anchors.map(([at, one]) => [findingId(reviewer, path, one), at]));
    linesByReviewer.set(reviewer, byId);
    const named = byId.get(id);
    return { line: named ?? Math.min(line, lines.at(-1)?.[0] ?? line), isIntact: named !== undefined };
  };
}
