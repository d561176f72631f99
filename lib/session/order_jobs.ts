/** The jobs that carry out an operator's order to a child of a finished session. */
import { failedEnding } from "../core/runs/failure.ts";
import type { Ending } from "../core/runs/history.ts";
import { say } from "../core/text/wording.ts";
import { envelope } from "./children/control.ts";
import type { SessionJob } from "./job.ts";
import type { Run } from "./run.ts";

export interface SendJob {
  kind: "send";
  agent: string;
  message: string;
}

export interface ReleaseJob {
  kind: "release";
  agent: string;
}

export const SEND_JOB: SessionJob<SendJob> = {
  root: "unchanged",
  tools: "all",
  listRoutes: ({ job, earlier }) => earlier.filter(({ id }) => id === job.agent).map(({ profile }) => profile.route),
  perform: async (run, job) => ({ ending: await send(run, job) }),
};

export const RELEASE_JOB: SessionJob<ReleaseJob> = {
  root: "unchanged",
  tools: "none",
  asksNoModel: true,
  listRoutes: () => [],
  perform: async (run, job) => ({ ending: await release(run, job) }),
};

/** `tasks send` on a finished session. The report also waits in the parent's inbox for its next run. */
async function send(
  { tree, lifecycle, spawner, control }: Pick<Run, "tree" | "lifecycle" | "spawner" | "control">,
  { agent: id, message }: SendJob,
): Promise<Ending> {
  const child = tree.get(id);
  if (!child?.parent) return failedEnding("refused", say("noSuchAgent", { id }));
  if (child.state.ending) return child.state.ending;
  if (child.state.activation) spawner.resumeAll();
  else {
    const obstacle = control.findObstacle(child);
    if (obstacle) return failedEnding("refused", obstacle);
    lifecycle.start(child, { message: envelope("operator", message), waiter: child.parent, background: true });
  }
  return await child.activation!.done;
}

/** `tasks release` on a finished session. */
async function release({ control }: Pick<Run, "control">, job: ReleaseJob): Promise<Ending> {
  const { text, isError } = await control.release("operator", job.agent);
  return isError ? failedEnding("refused", text) : { status: "completed", text };
}
