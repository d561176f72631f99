import { BadInput } from "../bad_input.ts";
import type { Config, Policy } from "../runs/config.ts";
import type { JobRules } from "../runs/job.ts";
import { READ_TOOLS } from "../tools/table.ts";
import type { Hook, UnsupportedHook } from "../hooks/config.ts";
import { matches } from "../hooks/matcher.ts";

/** Managed hooks and a program's callbacks cannot be switched off. */
export function isEnabled(hook: Hook, { onlyManagedHooks }: Policy): boolean {
  return !onlyManagedHooks || !!hook.managed || hook.type === "callback";
}

/** Throws `BadInput` if a hook that deputy cannot run could have restricted a job that starts agents of these `types`. */
export function refuseUnsupportedHooks(
  { policy, definitions }: Config,
  { root, tools }: Pick<JobRules, "root" | "tools">,
  types: readonly string[] = [],
): void {
  if (tools === "none") return;
  // An agent with all tools may start any other.
  const readers = tools === "read" ? types.map((name) => name.toLowerCase()) : undefined;
  const inAgents = definitions.filter(({ name }) => readers?.includes(name.toLowerCase()) ?? true)
    .flatMap(({ hooks }) => hooks);
  const couldRestrict = (hook: Hook): boolean => {
    const { event, matcher } = hook;
    if (event === "SessionStart" || event === "SessionEnd") return false;
    if (event === "UserPromptSubmit") return root === "main";
    if (event === "Stop") return root === "main" || inAgents.includes(hook);
    if (!readers || event === "PreCompact" || event === "PostToolBatch") return true;
    if (event.startsWith("Subagent")) return readers.some((name) => matches(matcher, name));
    return READ_TOOLS.some((tool) => matches(matcher, tool));
  };
  const hook = [...policy.hooks, ...inAgents]
    .filter((hook): hook is UnsupportedHook => hook.type === "unsupported")
    .find((hook) => isEnabled(hook, policy) && couldRestrict(hook));
  if (hook) throw new BadInput(`${hook.origin}: this ${hook.event} hook has ${hook.feature}, which deputy cannot run`);
}
