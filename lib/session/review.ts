import { lookUp } from "../core/data.ts";
import type { Definition } from "../core/definitions/definition.ts";
import { defuse } from "../core/defuse.ts";
import { EXIT } from "../core/events.ts";
import { definitionNamed } from "../core/preflight.ts";
import { childProfile } from "../core/profile.ts";
import type { ReviewJob, ReviewSummary } from "../core/review/job.ts";
import { fromRoot, mergeVerdicts, type Verdict, VERDICT_SCHEMA } from "../core/review/verdict.ts";
import { READ_TOOLS } from "../core/tools/specs.ts";
import { Agent, type Ending, type Failure } from "./agent.ts";
import { activate } from "./lifecycle.ts";
import { type Run, untrusted } from "./run.ts";

export interface Reviewed extends Ending {
  summary: ReviewSummary;
}

/** Has every reviewer judge every part. There is no main model, so nothing can skip a reviewer or soften a verdict. */
export async function review(run: Run, job: ReviewJob): Promise<Reviewed> {
  const { say, main } = run;
  const reviewers = [...new Set(job.reviewers.map((name) => definitionNamed(name, "--reviewers", run.config)))];
  main.activation!.closing = true;
  main.waits++;
  const results = await Promise.all(job.parts.flatMap((part) =>
    reviewers.map(async (definition) => {
      const id = main.nextChildId();
      return { id, part: part.index, type: definition.name, ending: await reviewPart(run, job, part, definition, id) };
    })
  ));

  const verdicts = results.filter(({ ending }) => isComplete(ending))
    .map(({ type, ending }) => ({ type, ...located(run, ending.output!.value) }));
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
  const missing = results.filter(({ ending }) => !isComplete(ending));
  if (!missing.length) {
    return { status: "completed", text: JSON.stringify(verdict), output: { value: verdict }, summary };
  }

  const message = missing.map(({ ending, ...who }) =>
    say("reviewerIncomplete", { ...who, reason: ending.failure?.message ?? ending.status })
  );
  const causes = results.map(({ ending }) => ending.failure);
  const failure = { ...providerFailureOf(causes) ?? untrusted("reviewer_incomplete", ""), message: message.join("\n") };
  return { status: "failed", text: "", failure, summary };
}

function isComplete({ status, output }: Ending): boolean {
  return status === "completed" && output !== undefined;
}

/** When the provider failed every reviewer, the exit code says whether to try again. */
function providerFailureOf(causes: readonly (Failure | undefined)[]): Failure | undefined {
  if (!causes.every((cause) => cause?.terminalReason === "api_error")) return undefined;
  return causes.find((cause) => cause!.exitCode === EXIT.providerFatal) ?? causes[0];
}

async function reviewPart(
  run: Run,
  job: ReviewJob,
  part: ReviewJob["parts"][number],
  definition: Definition,
  id: string,
): Promise<Ending> {
  const { say, main, config } = run;
  const dispatch = { kind: "definition", type: definition.name, definition } as const;
  const profile = childProfile(dispatch, { id }, main.profile, config, say);
  const maxTurns = Math.min(profile.maxTurns ?? Infinity, run.start.options.maxTurns ?? Infinity);
  const reviewer = new Agent(id, main, {
    ...profile,
    persona: [profile.persona, run.start.options.appendSystemPrompt].filter(Boolean).join("\n\n"),
    maxTurns: maxTurns === Infinity ? undefined : maxTurns,
    schema: VERDICT_SCHEMA,
    mode: undefined,
    isolated: false,
    servers: [],
  });
  reviewer.checkOutput = (value) => misplacedFindings(run, job, reviewer, located(run, value));
  const message = say("reviewTask", {
    part: job.totalParts > 1 ? say("reviewPart", { index: part.index, total: job.totalParts }) : "",
    context: job.context ? say("reviewContext", { text: defuse(job.context).text }) : "",
    diff: defuse(part.diff.replace(/\n$/, "")).text,
  });
  const patterns = (definition.tools ?? []).filter((rule) => READ_TOOLS.includes(rule.tool) && rule.specifier);
  const whole = READ_TOOLS.filter((tool) => !patterns.some((rule) => rule.tool === tool))
    .map((tool) => ({ tool, origin: "review" }));
  const lists = { tools: [...whole, ...patterns], disallowedTools: definition.disallowedTools };
  const settled = await activate(run, reviewer, { message, waiter: main, background: false, definition, lists });
  return settled!.ending;
}

function located(run: Run, value: unknown): Verdict {
  const { approve, findings } = value as Verdict;
  return {
    approve,
    findings: findings.map((finding) => ({ ...finding, file: fromRoot(finding.file, run.start.cwd) })),
  };
}

async function misplacedFindings(run: Run, job: ReviewJob, reviewer: Agent, { findings }: Verdict): Promise<string[]> {
  if (!findings.length) return [];
  const files = [...new Set(findings.map(({ file }) => file))];
  const outcome = await run.ask(reviewer, "countLines", { kind: "countLines", files, base: job.base });
  return findings.flatMap(({ file, line }, i) => {
    const sides = ["lines" in outcome ? outcome.lines[files.indexOf(file)] : null, lookUp(job.extents, file)];
    if (sides.every((count) => count == null)) return `/findings/${i}/file: ${run.say("findingNoFile", { file })}`;
    // A finding about an empty file as a whole stands at line 1.
    const lines = Math.max(1, ...sides.map((count) => count ?? 0));
    return line > lines ? `/findings/${i}/line: ${run.say("findingPastEnd", { file, lines })}` : [];
  });
}
