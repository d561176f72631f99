// What a brief says of the change as a whole.

import type { FileChange } from "../diff/diff.ts";
import type { DiffLine } from "../diff/hunk.ts";
import type { ChangedFile, Skipped } from "../job.ts";

/** Each file once, although a series of patches names it more often. */
export function changedFiles(files: readonly FileChange[], skipped: readonly Skipped[]): ChangedFile[] {
  const rows = new Map<string, ChangedFile>();
  for (const { path, oldPath, hunks, binary } of files) {
    const lines = hunks.flatMap((hunk) => hunk.lines);
    const count = (kind: DiffLine["kind"]): number => lines.filter((line) => line.kind === kind).length;
    const { added = 0, removed = 0 } = rows.get(path) ?? {};
    rows.set(path, {
      file: path,
      ...oldPath !== path && { oldPath },
      ...!binary && { added: added + count("added"), removed: removed + count("removed") },
    });
  }
  for (const { file, reason } of skipped) rows.set(file, { ...rows.get(file), file, skipped: reason });
  return [...rows.values()];
}

/** The commit messages of a patch from `git format-patch`. */
export function messagesInPatch(patch: string): string[] {
  return patch.replaceAll("\r\n", "\n").split(/^From [0-9a-f]{40,} .*\n/m).slice(1).flatMap((mail) => {
    const [head = ""] = mail.split(/^(?:---$|diff --git )/m, 1);
    const [, subject, body] = /^Subject: (?:\[[^\]\n]*\] )?(.*(?:\n[ \t].*)*)(?:\n.+)*([^]*)/m.exec(head) ?? [];
    return subject === undefined ? [] : `${subject.replace(/\n[ \t]+/g, " ")}${body}`.trim();
  });
}
