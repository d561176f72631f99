import { tell } from "../briefs/wording.ts";
import type { FileChange, Version } from "./diff.ts";

const CHANGE_OF_KIND = /^(new mode|new file mode|deleted file mode|rename from) /;

/**
 * Adds the files of `others`, the committed or staged change since the same base, that do something which `shown` does
 * not. That would still be merged, though the work tree has undone it.
 */
export function withVersion(
  shown: readonly FileChange[],
  others: readonly FileChange[],
  version: Version,
): FileChange[] {
  const byPath = Map.groupBy(shown, ({ path }) => path);
  const isShown = (other: FileChange): boolean => {
    const edits = listEdits(other);
    return !!byPath.get(other.path)?.some((file) => isSubsequence(edits, listEdits(file)));
  };
  const label = tell(version === "committed" ? "versionCommitted" : "versionStaged");
  const unseen = others.filter((other) => !isShown(other));
  return [...shown, ...unseen.map((file) => ({ ...file, version, header: [label, ...file.header] }))];
}

/** What a change does to a file, in order. Each line carries the place in the base at which it goes or comes. */
function listEdits({ header, hunks, binary }: FileChange): string[] {
  const edits = [...header.filter((line) => CHANGE_OF_KIND.test(line)), ...binary ? ["binary"] : []];
  for (const { lines } of hunks) {
    // The last line of the base that stays.
    let kept = (lines[0]?.oldLine ?? 1) - 1;
    for (const { kind, text, oldLine } of lines) {
      if (kind === "added") edits.push(`${kept}+${text}`);
      if (kind === "removed") edits.push(`${oldLine}-`);
      if (kind === "context") kept = oldLine;
    }
  }
  return edits;
}

function isSubsequence(some: readonly string[], all: readonly string[]): boolean {
  let matched = 0;
  for (const item of all) if (item === some[matched]) matched++;
  return matched === some.length;
}
