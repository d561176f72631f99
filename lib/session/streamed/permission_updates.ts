import type { PermissionUpdate } from "../../core/permissions/update.ts";
import { updated } from "../../core/runs/permission_updates.ts";
import type { Run } from "../run.ts";

/** Changes the permissions of every agent, from its next call on. Returns why not, if the settings forbid it. */
export function applyUpdate(
  { start, toolbox }: Pick<Run, "start" | "toolbox">,
  update: PermissionUpdate,
): string | undefined {
  const next = updated(start, update);
  if ("refusal" in next) return next.refusal;
  Object.assign(start, next);
  toolbox.followRules();
}
