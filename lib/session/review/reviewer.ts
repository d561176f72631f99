import { childProfile, type Profile } from "../../core/agents/profile.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import type { Part, ReviewJob } from "../../core/review/job.ts";
import { type Answer, VERDICT_SCHEMA } from "../../core/review/verdict.ts";
import type { Failure } from "../../core/runs/history.ts";
import type { Start } from "../../core/runs/start.ts";
import { defuse } from "../../core/text/defuse.ts";
import { say } from "../../core/text/wording.ts";
import type { ToolLists } from "../../core/tools/sanitize.ts";
import { READ_TOOLS } from "../../core/tools/table.ts";
import type { Run } from "../run.ts";
import { runTask } from "../task.ts";
import { misplacedFindings, withRootPaths } from "./check.ts";

export type ReviewRun = Pick<Run, "start" | "tree" | "effects" | "lifecycle">;

/** One reviewer's work on one part. */
export interface Reading {
  /** The id that its agent gets. */
  id: string;
  definition: Definition;
  part: Part;
}

export type ReadingOutcome = Reading & ({ value: Answer } | { failure: Failure });

export async function runReviewer(run: ReviewRun, job: ReviewJob, reading: Reading): Promise<ReadingOutcome> {
  const { start, tree: { main } } = run;
  const { id, definition, part } = reading;
  const outcome = await runTask<Answer>(run, {
    id,
    definition,
    profile: reviewerProfile(definition, id, main.profile, start),
    prompt: briefOf(job, part),
    schema: VERDICT_SCHEMA,
    lists: readOnlyLists(definition),
    check: (answer, reviewer) => misplacedFindings(run, job, reviewer, withRootPaths(answer, start.cwd)),
  });
  return { ...reading, ..."value" in outcome ? { value: withRootPaths(outcome.value, start.cwd) } : outcome };
}

/** Whatever its file says, a reviewer has no mode, worktree or MCP server of its own. */
function reviewerProfile(definition: Definition, id: string, root: Profile, { config, options }: Start): Profile {
  const profile = childProfile({ kind: "definition", type: definition.name, definition }, { id }, root, config);
  const maxTurns = Math.min(profile.maxTurns ?? Infinity, options.maxTurns ?? Infinity);
  return {
    ...profile,
    persona: [profile.persona, options.appendSystemPrompt].filter(Boolean).join("\n\n"),
    maxTurns: maxTurns === Infinity ? undefined : maxTurns,
    mode: undefined,
    isolated: false,
    servers: [],
  };
}

/** The tools that read files, as far as the definition's own patterns allow. */
function readOnlyLists({ tools, disallowedTools }: Definition): ToolLists {
  const patterns = (tools ?? []).filter((rule) => READ_TOOLS.includes(rule.tool) && rule.specifier);
  const whole = READ_TOOLS.filter((tool) => !patterns.some((rule) => rule.tool === tool))
    .map((tool) => ({ tool, origin: "review" }));
  return { tools: [...whole, ...patterns], disallowedTools };
}

function briefOf(job: ReviewJob, part: Part): string {
  return say("reviewTask", {
    part: job.totalParts > 1 ? say("reviewPart", { index: part.index, total: job.totalParts }) : "",
    context: job.context ? say("reviewContext", { text: defuse(job.context).text }) : "",
    diff: defuse(part.diff.replace(/\n$/, "")).text,
  });
}
