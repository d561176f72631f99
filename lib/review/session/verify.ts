import type { ReviewFinding } from "../core/findings/findings.ts";
import { findingKey } from "../core/verdict.ts";
import { findVerifier, type Ruling, RULING_SCHEMA, VERIFIER, verifierBrief } from "../core/briefs/verifier.ts";
import { hasUpheld } from "../core/findings/withdrawal.ts";
import type { Run } from "../../session/run.ts";
import { runTask } from "../../session/task.ts";
import { type ReadingOutcome, readOnlyLists, reviewerProfile, type ReviewRun } from "./reviewer.ts";

/**
 * Gives each of `findings` to a verifier of its own. One that does not complete refutes nothing.
 * Returns the reason for each that was refuted, by its `findingKey`.
 */
export async function refute(
  run: ReviewRun & Pick<Run, "reporter">,
  findings: readonly ReviewFinding[],
  outcomes: readonly ReadingOutcome[],
): Promise<Map<string, string>> {
  const { start, reporter, tree: { main } } = run;
  const definition = findVerifier(start.config);
  const reported = outcomes.flatMap((one) =>
    "value" in one ? one.value.findings.map((finding) => ({ key: findingKey(finding), part: one.part })) : []
  );
  main.update({ spawned: outcomes.length + reported.length });

  const refutations = await Promise.all(findings.map(async (finding): Promise<[string, string][]> => {
    const index = reported.findIndex(({ key }) => key === findingKey(finding));
    const part = reported[index]?.part;
    if (!part) return [];
    // It follows from the reviewers' answers alone, so that a resumed review never gives a ruling to another finding.
    const id = `${main.id}.${outcomes.length + index + 1}`;
    const outcome = await runTask<Ruling>(run, {
      id,
      definition,
      profile: reviewerProfile(definition, id, main.profile, start),
      prompt: verifierBrief(finding, part),
      schema: RULING_SCHEMA,
      lists: readOnlyLists(definition),
    });
    if ("failure" in outcome) {
      reporter.warn(`${VERIFIER} (agent ${id}) did not complete, so ${finding.id} stands: ${outcome.failure.message}`);
      return [];
    }
    const { upheld, reason } = outcome.value;
    if (!upheld && hasUpheld(run.tree.get(id)!.conversation.attempts)) {
      reporter.warn(`${VERIFIER} (agent ${id}) took back its ruling when it was sent back, so ${finding.id} stands`);
      return [];
    }
    return upheld ? [] : [[findingKey(finding), reason]];
  }));
  return new Map(refutations.flat());
}
