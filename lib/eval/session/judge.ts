import { childProfile } from "../../core/agents/profile.ts";
import { JUDGE, type JudgeAnswer, JUDGEMENT_SCHEMA } from "../core/judge.ts";
import type { Ending } from "../../core/runs/history.ts";
import type { Run } from "../../session/run.ts";
import { runTask } from "../../session/task.ts";

/** Gives each of `briefs` to a judge of its own, which has no tools. The answer is their judgements, in order. */
export async function judge(
  run: Pick<Run, "start" | "tree" | "lifecycle">,
  briefs: readonly string[],
): Promise<Ending> {
  const { start: { config }, tree: { main } } = run;
  const dispatch = { kind: "definition", type: JUDGE.name, definition: JUDGE } as const;
  main.update({ spawned: briefs.length });
  const judgements: JudgeAnswer[] = [];
  for (const [index, prompt] of briefs.entries()) {
    const id = `${main.id}.${index + 1}`;
    const outcome = await runTask<JudgeAnswer>(run, {
      id,
      definition: JUDGE,
      // The route is that of --judge, whatever model the settings give to subagents.
      profile: { ...childProfile(dispatch, { id }, main.profile, config), route: main.profile.route, instructions: "" },
      prompt,
      schema: JUDGEMENT_SCHEMA,
      lists: { tools: [], disallowedTools: [] },
    });
    if ("failure" in outcome) return { status: "failed", text: "", failure: outcome.failure };
    judgements.push(outcome.value);
  }
  return { status: "completed", text: JSON.stringify(judgements), output: { value: judgements } };
}
