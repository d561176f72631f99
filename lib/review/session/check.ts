import { lookUp } from "../../core/data.ts";
import { indexShown } from "../core/diff/shown.ts";
import type { ReviewEffects } from "../core/effects.ts";
import { tell } from "../core/briefs/wording.ts";
import type { Answer } from "../core/findings/answer.ts";
import type { ReviewJob } from "../core/job.ts";
import { relativeToRoot, repairedPath, withoutSide } from "../core/findings/placing.ts";
import { hasWithdrawn } from "../core/findings/withdrawal.ts";
import { executionFailure } from "../../core/runs/failure.ts";
import type { Failure } from "../../core/runs/history.ts";
import { repairInput } from "../../core/schemas/repair.ts";
import type { Agent } from "../../session/agent.ts";
import type { Run } from "../../session/run.ts";

declare module "../../core/runs/terminal_reason.ts" {
  interface JobTerminalReasons {
    verdict_withdrawn: "review";
  }
}

type CheckRun = Pick<Run, "start" | "effects">;

/** What a reviewer is asked to correct: findings in no file of the change or the checkout, or past a file's end. */
export async function misplacedFindings(
  run: CheckRun,
  job: ReviewJob,
  reviewer: Agent,
  { findings }: Answer,
): Promise<string[]> {
  const placed = findings.map(({ file, line }) => ({ given: relativeToRoot(file, run.start.cwd), line }));
  const lengths = await countFileLines(run, job, reviewer, placed.map(({ given }) => given));
  return placed.flatMap(({ given, line }, i) => {
    const file = repairedPath(given, (name) => lengths.has(name), job.renames ?? {});
    const sides = [given, file].flatMap((name) => lengths.get(name) ?? lookUp(job.extents, name) ?? []);
    if (!sides.length) return `/findings/${i}/file: ${tell("findingNoFile", { file })}`;
    // A finding about an empty file as a whole stands at line 1.
    const lines = Math.max(1, ...sides);
    return line > lines ? `/findings/${i}/line: ${tell("findingPastEnd", { file, lines })}` : [];
  });
}

/** What an accepted answer counts as: itself with its paths repaired, or a failure if it takes back a block. */
export async function acceptAnswer(
  run: CheckRun,
  job: ReviewJob,
  reviewer: Agent,
  answer: Answer,
): Promise<{ value: Answer } | { failure: Failure }> {
  const attempts = reviewer.conversation.attempts.map((input) => repairInput(reviewer.profile.schema, input));
  if (hasWithdrawn(attempts, answer, job.failOn, indexShown(job.shown))) {
    return { failure: executionFailure("verdict_withdrawn", tell("blockWithdrawn")) };
  }
  const files = answer.findings.map(({ file }) => relativeToRoot(file, run.start.cwd));
  const lengths = await countFileLines(run, job, reviewer, files.filter((file) => file !== withoutSide(file)));
  const findings = answer.findings.map((one) => (
    {
      ...one,
      file: repairedPath(relativeToRoot(one.file, run.start.cwd), (name) => lengths.has(name), job.renames ?? {}),
    }
  ));
  return { value: { ...answer, findings } };
}

/** The number of lines, on the longer side, of each file that exists and that one of `paths` may mean. */
async function countFileLines(
  { effects }: CheckRun,
  job: ReviewJob,
  reviewer: Agent,
  paths: readonly string[],
): Promise<Map<string, number>> {
  if (!paths.length) return new Map();
  const renamed = (file: string): string[] => [file, lookUp(job.renames ?? {}, file) ?? file];
  const files = [...new Set(paths.flatMap((path) => [path, withoutSide(path)]).flatMap(renamed))];
  const outcome = await effects.added<ReviewEffects>(reviewer)("countLines", { files, base: job.base });
  return new Map(files.flatMap((file, i) => {
    const sides = ["lines" in outcome ? outcome.lines[i] : null, lookUp(job.extents, file)].flatMap((n) => n ?? []);
    return sides.length ? [[file, Math.max(...sides)]] : [];
  }));
}
