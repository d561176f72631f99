/** What the engine knows of a workflow. Any run that may be sent a `/NAME` prompt loads this, so the rest is lazy. */
import { failedEnding } from "../core/runs/failure.ts";
import { findNamedJob } from "../core/agents/named_jobs.ts";
import { readWorkflows } from "./files.ts";
import type { JobKind } from "../run/job_kind.ts";
import type { NamedJob } from "../core/runs/config.ts";
import type { Job } from "../core/runs/job.ts";

export interface WorkflowJob extends Job {
  kind: "workflow";
  /** The name of one of the configuration's scripts, or the script of a file that the user gave. */
  script: string | NamedJob;
  args?: unknown;
}

/** Agent 0 is the main agent, so that the script's agents get their model, tools and hooks from it. It takes no turn. */
export const WORKFLOW_JOB: JobKind<WorkflowJob> = {
  root: "main",
  tools: "all",
  listRoutes: (_, main) => [main],
  readNamedJobs: readWorkflows,
  performNamed: async (run, call) =>
    (await run.effects.load(() => import("./session/workflow.ts"))).runWorkflow(run, call),
  async perform(run, { script, args }, _context, main) {
    const { config, cwd } = run.start;
    const job = typeof script === "string" ? findNamedJob(config, { name: script }, cwd) : script;
    // `replay --current` may find it gone.
    if (!job) return { ending: failedEnding("refused", `there is no workflow ${script}`) };
    main.activation.admit();
    run.spawner.resumeAll();
    return await run.performNamedJob({ job, args, caller: main });
  },
};
