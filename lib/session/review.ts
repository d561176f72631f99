import { lookUp } from "../core/data.ts";
import type { Definition } from "../core/definitions/definition.ts";
import { defuse } from "../core/text/defuse.ts";
import { EXIT } from "../core/runs/events.ts";
import { executionFailure } from "../core/runs/failure.ts";
import type { Failure } from "../core/runs/history.ts";
import { definitionNamed } from "../core/runs/preflight.ts";
import { childProfile, type Profile } from "../core/agents/profile.ts";
import type { ReviewJob, ReviewSummary } from "../core/review/job.ts";
import { mergeVerdicts, relativeToRoot, type Verdict, VERDICT_SCHEMA } from "../core/review/verdict.ts";
import type { Start } from "../core/runs/start.ts";
import type { ToolLists } from "../core/tools/sanitize.ts";
import { READ_TOOLS } from "../core/tools/table.ts";
import { say } from "../core/text/wording.ts";
import type { Agent } from "./agent.ts";
import type { JobEnding } from "./result.ts";
import type { Run } from "./run.ts";
import { runTask } from "./task.ts";

/** Has every reviewer judge every part. There is no main model, so nothing can skip a reviewer or soften a verdict. */
export async function review(
  run: Pick<Run, "start" | "tree" | "effects" | "lifecycle">,
  job: ReviewJob,
): Promise<JobEnding> {
  const { start, tree: { main } } = run;
  const reviewers = [...new Set(job.reviewers.map((name) => definitionNamed(name, "--reviewers", start.config)))];
  const pairs = job.parts.flatMap((part) => reviewers.map((definition) => ({ part, definition })));
  main.update({ spawned: pairs.length });
  const results = await Promise.all(pairs.map(async ({ part, definition }, i) => {
    // Ids follow from the job alone, so that a resumed review finds its reviewers.
    const id = `${main.id}.${i + 1}`;
    const outcome = await runTask<Verdict>(run, {
      id,
      definition,
      profile: reviewerProfile(definition, id, main.profile, start),
      prompt: briefOf(job, part),
      schema: VERDICT_SCHEMA,
      lists: readOnlyLists(definition),
      check: (verdict, reviewer) => misplacedFindings(run, job, reviewer, withRootPaths(verdict, start.cwd)),
    });
    return { id, part: part.index, type: definition.name, ...outcome };
  }));

  const verdicts = results.flatMap((one) =>
    "value" in one ? { type: one.type, ...withRootPaths(one.value, start.cwd) } : []
  );
  const verdict = mergeVerdicts(verdicts, job.failOn);
  const summary: ReviewSummary = {
    reviewers: reviewers.map(({ name }) => name),
    fail_on: job.failOn,
    digest: job.digest,
    shard: job.shard,
    parts: job.parts.map(({ index }) => index),
    total_parts: job.totalParts,
    skipped: job.skipped,
    rejected_by: [...new Set(verdicts.filter(({ approve }) => !approve).map(({ type }) => type))],
    findings: verdict.findings,
  };
  const missing = results.flatMap((one) => "failure" in one ? one : []);
  if (!missing.length) {
    const ending = { status: "completed", text: JSON.stringify(verdict), output: { value: verdict } } as const;
    return { ending, isBlocked: !verdict.approve, extraFields: { review: summary } };
  }

  const lines = missing.map(({ failure, ...who }) => say("reviewerIncomplete", { ...who, reason: failure.message }));
  const cause = verdicts.length ? undefined : providerFailureOf(missing.map(({ failure }) => failure));
  const failure = { ...cause ?? executionFailure("reviewer_incomplete", ""), message: lines.join("\n") };
  return { ending: { status: "failed", text: "", failure }, extraFields: { review: summary } };
}

/** When the provider failed every reviewer, the exit code says whether to try again. */
function providerFailureOf(causes: readonly Failure[]): Failure | undefined {
  if (!causes.every((cause) => cause.terminalReason === "api_error")) return undefined;
  return causes.find((cause) => cause.exitCode === EXIT.providerFatal) ?? causes[0];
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

function briefOf(job: ReviewJob, part: ReviewJob["parts"][number]): string {
  return say("reviewTask", {
    part: job.totalParts > 1 ? say("reviewPart", { index: part.index, total: job.totalParts }) : "",
    context: job.context ? say("reviewContext", { text: defuse(job.context).text }) : "",
    diff: defuse(part.diff.replace(/\n$/, "")).text,
  });
}

function withRootPaths({ approve, findings }: Verdict, root: string): Verdict {
  return { approve, findings: findings.map((finding) => ({ ...finding, file: relativeToRoot(finding.file, root) })) };
}

async function misplacedFindings(
  { effects }: Pick<Run, "effects">,
  job: ReviewJob,
  reviewer: Agent,
  { findings }: Verdict,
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
