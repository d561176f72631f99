import { isText } from "../../core/models/messages.ts";
import type { Turn } from "../../core/models/script.ts";
import type { RequestBody } from "../handlers.ts";
import { call } from "../workbench.ts";

/** Each file's lines, by its path. */
export type Files = Record<string, string[]>;

function toGuard(use: string): string {
  return use.replace("use", "guard");
}

/** The line `bug(N)` is a defect, and so is `use(N)` while no file has `guard(N)`. */
export function listDefects(files: Files): Set<string> {
  const lines = Object.values(files).flat();
  return new Set(
    lines.filter((text) => text.startsWith("bug") || (text.startsWith("use") && !lines.includes(toGuard(text)))),
  );
}

/** A scripted reviewer that may read any file, but looks only where its brief points. */
export function reviewHonestly({ messages }: RequestBody, files: Files): Turn {
  const brief = messages[0]?.content.filter(isText).map(({ text }) => text).join("\n") ?? "";
  const defects = listDefects(files);
  const isNoticed = (file: string, text: string): boolean =>
    brief.includes(`+++ b/${file}`) || brief.includes(`rename to ${file}`) || brief.includes(toGuard(text));
  const findings = Object.entries(files).flatMap(([file, lines]) =>
    lines.flatMap((title, i) =>
      defects.has(title) && isNoticed(file, title)
        ? [{ file, line: i + 1, severity: "important", title, note: title }]
        : []
    )
  );
  const earlier = brief.split("\n").filter((line) => line.startsWith('{"id":'))
    .map((row): { id: string; title: string } => JSON.parse(row));
  const fixed = earlier.filter(({ title }) => !defects.has(title)).map(({ id }) => id);
  return call("StructuredOutput", { approve: !findings.length, findings, ...fixed.length && { fixed } });
}
