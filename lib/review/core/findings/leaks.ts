import { distinct } from "../../../core/data.ts";
import { tell } from "../briefs/wording.ts";
import type { FileChange } from "../diff/diff.ts";
import type { TrackedFinding } from "../pushes/progress.ts";
import { findingId, makeAnchors, unknownAnchor } from "./ids.ts";
import { OWN_REVIEWER } from "./settle.ts";
import { linesOfShown, shownFile } from "../diff/shown.ts";

/** A shorter value could be in the code by chance. */
const MIN_LEAK_CHARS = 16;
/** Each line of a key file is a secret of its own, but this one is in every such file. */
const ARMOR = /^-----(BEGIN|END) [A-Z\d ]+-----$/;

/** An added line that holds a secret. */
export interface Leak {
  /** A path has more than one where the work tree has undone a commit. */
  file: FileChange;
  line: number;
  secret: string;
}

/** Where the change adds one of `secrets` that no line of its old side shows. */
export function leaksIn(files: readonly FileChange[], secrets: readonly string[]): Leak[] {
  return secrets.filter((secret) => secret.length >= MIN_LEAK_CHARS && !ARMOR.test(secret)).flatMap((secret) => {
    const holders = files.flatMap((file) =>
      file.hunks.flatMap(({ lines }) =>
        lines.filter(({ text }) => text.includes(secret)).map((line) => ({ file, line }))
      )
    );
    const isNew = holders.every(({ line }) => line.kind === "added");
    return isNew ? holders.map(({ file, line }) => ({ file, line: line.newLine, secret })) : [];
  });
}

/** One finding for each line. Its note never holds the secret, and is the same on every runner. */
export function findingsOfLeaks(leaks: readonly Leak[]): TrackedFinding[] {
  // Every line that holds the secret is an added one, so the diff is enough to count its occurrences.
  const anchors = new Map(
    [...new Set(leaks.map(({ file }) => file))].map((file) => [file, makeAnchors(linesOfShown(shownFile(file)))]),
  );
  const findings = leaks.map(({ file, line }): TrackedFinding => ({
    file: file.path,
    line,
    severity: "critical",
    note: tell("secretLeaked"),
    reviewer: OWN_REVIEWER,
    stood_at: [],
    anchor: anchors.get(file)?.get(line)?.digest,
    id: findingId(OWN_REVIEWER, file.path, anchors.get(file)?.get(line) ?? unknownAnchor(line)),
  }));
  return distinct(findings, ({ id }) => id);
}
