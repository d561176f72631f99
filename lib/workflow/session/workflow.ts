/** Runs one workflow, and decides whether its value may be trusted. */
import { tell } from "../core/wording.ts";
import type { Ending } from "../../core/runs/history.ts";
import { findNamedJob } from "../../core/agents/named_jobs.ts";
import { asFields } from "../../core/data.ts";
import { runScript, type ScriptEnding, type ScriptHost } from "./interpreter.ts";
import { WorkflowAgents } from "./agents.ts";
import { WorkflowProgress } from "./progress.ts";
import { executionFailure, failedEnding } from "../../core/runs/failure.ts";
import type { JobEnding } from "../../session/result.ts";
import type { NamedJobCall } from "../../session/job.ts";
import type { Run } from "../../session/run.ts";

const MAX_VIOLATIONS = 5;

export async function runWorkflow(run: Run, call: NamedJobCall): Promise<JobEnding> {
  if (call.job.problem) return { ending: failedEnding("workflow_script_failed", call.job.problem) };
  const progress = new WorkflowProgress(run, call);
  const agents = new WorkflowAgents(run, call, progress);
  const ended = await run.scheduler.waitFor(call.caller, async () => {
    const ended = await runScript(
      call.job,
      call.args,
      makeHost(run, call, agents, progress),
      call.caller.activation.signal,
    );
    if ("error" in ended) agents.stop(executionFailure("stopped", tell("scriptEnded")));
    await agents.finish();
    // An operator may have set one of its agents to work again, and no model is there to wait for that.
    if (!call.callId) await run.scheduler.waitForChildren(call.caller);
    return ended;
  });
  const ending = await judge(run, call, ended, agents.failures.list(call.job.path));
  progress.end(ending);
  return { ending, isBlocked: asFields(ending.output?.value).approve === false };
}

function makeHost(
  { start: { config, cwd }, effects, ledger }: Run,
  { caller }: NamedJobCall,
  agents: WorkflowAgents,
  progress: WorkflowProgress,
): ScriptHost {
  return {
    agent: (prompt, options) => agents.ask(prompt, options),
    phase: (title) => progress.beginPhase(title),
    log: (text) => progress.log(text),
    sleep: (ms, signal) => effects.sleep(caller, "timer", ms, signal),
    countOutputTokens: () => ledger.outputTokens,
    findScript: (reference) =>
      findNamedJob(config, typeof reference === "string" ? { name: reference } : reference, cwd),
    load: (importer) => effects.load(importer),
  };
}

/** The value stands only if the script returned it, every agent finished, and it fits the run's schema. */
async function judge(
  { start, effects }: Run,
  { caller, callId, job: { path } }: NamedJobCall,
  ended: ScriptEnding,
  failedAgents: string[],
): Promise<Ending> {
  const { interruption } = caller.activation.state;
  if (interruption) return { ...interruption, text: "" };
  if ("error" in ended) return failedEnding("workflow_script_failed", [ended.error, ...failedAgents].join("\n"));
  if (failedAgents.length) return failedEnding("workflow_agent_failed", failedAgents.join("\n"));

  const value = "value" in ended ? ended.value : undefined;
  const schema = callId ? undefined : start.options.schema;
  if (value === undefined) {
    return schema === undefined
      ? { status: "completed", text: "" }
      : failedEnding("workflow_script_failed", tell("noValue", { path }));
  }
  const violations = schema === undefined ? [] : (await effects.validator()).validate(schema, value);
  if (violations.length) {
    const list = violations.slice(0, MAX_VIOLATIONS).map(({ pointer, message }) => `${pointer || "/"}: ${message}`);
    return failedEnding("workflow_script_failed", tell("badValue", { path, violations: list.join("; ") }));
  }
  const isPlainText = typeof value === "string" && schema === undefined;
  return { status: "completed", text: isPlainText ? value : JSON.stringify(value), output: { value } };
}
