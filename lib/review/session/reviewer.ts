import { applyMainFlags, childProfile } from "../../core/agents/profile.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { cacheMarked, text } from "../../core/models/messages.ts";
import type { Profile } from "../../core/runs/profile.ts";
import { listReviewers, writeBrief } from "../core/briefs/brief.ts";
import { type Answer, VERDICT_SCHEMA } from "../core/findings/answer.ts";
import type { Part, ReviewJob } from "../core/job.ts";
import type { Failure } from "../../core/runs/history.ts";
import type { Start } from "../../core/runs/start.ts";
import { tell } from "../core/briefs/wording.ts";
import { removesTool, type ToolLists } from "../../core/permissions/sanitize.ts";
import { READ_TOOLS } from "../../core/tools/table.ts";
import type { Run } from "../../session/run.ts";
import { runTask, type Task } from "../../session/task.ts";
import { acceptAnswer, misplacedFindings } from "./check.ts";

export type ReviewRun = Pick<Run, "start" | "tree" | "effects" | "lifecycle" | "scheduler">;

/** One reviewer's work on one part. */
export interface Reading {
  /** The id that its agent gets. */
  id: string;
  definition: Definition;
  part: Part;
}

export type ReadingOutcome = Reading & ({ value: Answer } | { failure: Failure });

export async function runReviewer(run: ReviewRun, job: ReviewJob, reading: Reading): Promise<ReadingOutcome> {
  const { id, definition } = reading;
  const outcome = await runTask<Answer>(run, {
    id,
    definition,
    ...briefed(run, job, reading),
    schema: VERDICT_SCHEMA,
    lists: readOnlyLists(definition),
    check: (answer, reviewer) => misplacedFindings(run, job, reviewer, answer),
  });
  return {
    ...reading,
    ..."value" in outcome ? await acceptAnswer(run, job, run.tree.get(id)!, outcome.value) : outcome,
  };
}

/** The reviewers of a part get one system prompt and one list of tools. All that differs follows the diff. */
function briefed(
  { start, tree: { main } }: ReviewRun,
  job: ReviewJob,
  { id, definition, part }: Reading,
): Pick<Task<Answer>, "profile" | "opening" | "prompt" | "lastTurnNote"> {
  const { appendSystemPrompt, ...options } = start.options;
  const profile = reviewerProfile(definition, id, main.profile, { ...start, options });
  const { shared, own, isCached } = writeBrief(job, part, definition, start, profile.persona);
  const listedOnly = READ_TOOLS.filter((tool) =>
    removesTool(definition.disallowedTools, tool) &&
    listReviewers(part, start).some((other) => !removesTool(other.disallowedTools, tool))
  );
  const persona = [tell("system"), appendSystemPrompt].filter(Boolean).join("\n\n");
  return {
    profile: { ...profile, persona, instructions: "", ...listedOnly.length > 0 && { listedOnly } },
    opening: isCached ? cacheMarked(shared) : text(shared),
    prompt: listedOnly.length ? `${own}\n\n${tell("withheldTools", { tools: listedOnly.join(", ") })}` : own,
    lastTurnNote: tell("lastTurn"),
  };
}

/** Whatever its file says, a reviewer has no mode, worktree or MCP server of its own. */
export function reviewerProfile(
  definition: Definition,
  id: string,
  root: Profile,
  { config, options }: Start,
): Profile {
  const profile = childProfile({ kind: "definition", type: definition.name, definition }, { id }, root, config);
  return {
    ...applyMainFlags(profile, options),
    mode: undefined,
    isolated: false,
    servers: [],
  };
}

/** The tools that read files, as far as the definition's own patterns allow. */
export function readOnlyLists({ tools, disallowedTools }: Definition): ToolLists {
  const patterns = (tools ?? []).filter((rule) => READ_TOOLS.includes(rule.tool) && rule.specifier);
  const whole = READ_TOOLS.filter((tool) => !patterns.some((rule) => rule.tool === tool))
    .map((tool) => ({ tool, origin: "review" }));
  return { tools: [...whole, ...patterns], disallowedTools };
}
