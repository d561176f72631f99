import { BadInput } from "../bad_input.ts";
import type { Policy } from "../runs/config.ts";
import type { Start } from "../runs/start.ts";
import { READ_TOOLS } from "../tools/table.ts";
import type { Hook } from "./config.ts";
import { matches } from "./matcher.ts";

/** Managed hooks and a program's callbacks cannot be switched off. */
export function isEnabled(hook: Hook, { onlyManagedHooks }: Policy): boolean {
  return !onlyManagedHooks || !!hook.managed || typeof hook.run === "number";
}

/** Throws `BadInput` if a hook that deputy cannot run could have restricted this job. */
export function refuseUnsupportedHooks({ job, config: { policy, definitions } }: Pick<Start, "job" | "config">): void {
  // A release only frees an agent, and a judge has no tools.
  if (job.kind === "release" || job.kind === "judge") return;
  const reviewers = job.kind === "review" ? job.reviewers.map((name) => name.toLowerCase()) : undefined;
  const inAgents = definitions.filter(({ name }) => reviewers?.includes(name.toLowerCase()) ?? true)
    .flatMap(({ hooks }) => hooks);
  const couldRestrict = (hook: Hook): boolean => {
    const { event, matcher } = hook;
    if (event === "SessionStart" || event === "SessionEnd") return false;
    if (event === "UserPromptSubmit") return job.kind === "prompt";
    if (event === "Stop") return job.kind === "prompt" || inAgents.includes(hook);
    if (!reviewers || event === "PreCompact" || event === "PostToolBatch") return true;
    if (event.startsWith("Subagent")) return reviewers.some((name) => matches(matcher, name));
    return READ_TOOLS.some((tool) => matches(matcher, tool));
  };
  const hook = [...policy.hooks, ...inAgents]
    .find((hook) => hook.type === "unsupported" && isEnabled(hook, policy) && couldRestrict(hook));
  if (hook) throw new BadInput(`${hook.origin}: this ${hook.event} hook has ${hook.run}, which deputy cannot run`);
}
