import type { Fields } from "../core/data.ts";
import type { Decision } from "../core/permissions/scope.ts";
import { decidePermission as decide, type PermissionContext } from "../core/agents/standalone.ts";
import { warnOfUnknown } from "./unknown_options.ts";

/** Decides a tool call as a session would, without touching a disk. Throws `BadInput` at a malformed rule. */
export function decidePermission(call: { tool: string; input: Fields }, context: PermissionContext = {}): Decision {
  warnOfUnknown("decidePermission", context, ["allow", "ask", "deny", "mode", "workspace", "home", "realPath"]);
  return decide(call, context);
}
