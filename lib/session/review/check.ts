import { lookUp } from "../../core/data.ts";
import type { ReviewJob } from "../../core/review/job.ts";
import { type Answer, relativeToRoot } from "../../core/review/verdict.ts";
import { say } from "../../core/text/wording.ts";
import type { Agent } from "../agent.ts";
import type { Run } from "../run.ts";

export function withRootPaths(answer: Answer, root: string): Answer {
  return { ...answer, findings: answer.findings.map((one) => ({ ...one, file: relativeToRoot(one.file, root) })) };
}

export async function misplacedFindings(
  { effects }: Pick<Run, "effects">,
  job: ReviewJob,
  reviewer: Agent,
  { findings }: Answer,
): Promise<string[]> {
  if (!findings.length) return [];
  const files = [...new Set(findings.map(({ file }) => file))];
  const outcome = await effects.perform(reviewer, "countLines", { kind: "countLines", files, base: job.base });
  return findings.flatMap(({ file, line }, i) => {
    const sides = ["lines" in outcome ? outcome.lines[files.indexOf(file)] : null, lookUp(job.extents, file)];
    if (sides.every((count) => count == null)) return `/findings/${i}/file: ${say("findingNoFile", { file })}`;
    // A finding about an empty file as a whole stands at line 1.
    const lines = Math.max(1, ...sides.map((count) => count ?? 0));
    return line > lines ? `/findings/${i}/line: ${say("findingPastEnd", { file, lines })}` : [];
  });
}
