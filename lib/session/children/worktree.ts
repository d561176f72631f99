import { describeFault } from "../../core/runs/failure.ts";
import type { Agent } from "../agent.ts";
import type { Run } from "../run.ts";

/** Gives an isolated child its worktree, new or as it had it. Returns why that could not be done, if it could not. */
export async function openWorktree(
  { start, tree, effects }: Pick<Run, "start" | "tree" | "effects">,
  child: Agent,
): Promise<string | undefined> {
  if (!child.profile.isolated) return undefined;
  const { worktree } = child.state;
  const outcome = await effects.perform(child, "openWorktree", {
    kind: "openWorktree",
    name: `subagent-${start.sessionId}-${child.id}`,
    from: worktree?.mainRoot ?? tree.getWorkspace(child.parent!),
    base: worktree?.base,
  });
  if (!("path" in outcome)) return describeFault(outcome);
  child.update({ worktree: outcome, shellDir: null });
  return undefined;
}

/** Removes a child's worktree if it is proven clean. In any doubt it is kept. */
export async function closeWorktree({ effects }: Pick<Run, "effects">, child: Agent): Promise<void> {
  const { worktree } = child.state;
  if (!worktree) return;
  const outcome = await effects.perform(child, "closeWorktree", { kind: "closeWorktree", worktree });
  const { kept, patch, doubt } = "kept" in outcome
    ? outcome
    : { kept: true, patch: undefined, doubt: describeFault(outcome) };
  child.update({ keptWorktree: kept ? { path: worktree.path, ...patch && { patch }, ...doubt && { doubt } } : null });
}
