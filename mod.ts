/**
 * deputy as a library: the pure decisions that a session makes, and `query()` and `replay()` to run one.
 *
 * ```ts
 * import { decidePermission } from "./mod.ts";
 *
 * const call = { tool: "Bash", input: { command: "git status && git push" } };
 * console.log(decidePermission(call, { allow: ["Bash(git *)"], deny: ["Bash(git push *)"] }).reason);
 * ```
 *
 * @module
 */

export { BadInput } from "./lib/core/bad_input.ts";
export type { Definition } from "./lib/core/definitions/definition.ts";
export type { Origin, ParsedDefinition } from "./lib/core/definitions/parse.ts";
export { parseDefinition } from "./lib/core/definitions/parse_text.ts";
export type { Diagnostic } from "./lib/core/documents/diagnostic.ts";
export { chooseLane, type Dispatch, type Lane, resolveDispatch } from "./lib/core/agents/dispatch.ts";
export { type AgentRow, type Denial, EXIT, type StreamEvent } from "./lib/core/runs/events.ts";
export type { AnyResult as Result } from "./lib/review/core/result.ts";
export type { JsonSchema } from "./lib/core/schemas/output.ts";
export { childMode, type Mode } from "./lib/core/permissions/mode.ts";
export { parseRule, type Rule } from "./lib/core/permissions/rule.ts";
export type { Decision } from "./lib/core/permissions/scope.ts";
export type { PermissionContext } from "./lib/core/agents/standalone.ts";
export type { Step, ToolCall } from "./lib/rules/core/delegation.ts";
export type { Finding } from "./lib/review/core/findings/findings.ts";
export { mergeVerdicts, type Severity, type Verdict } from "./lib/review/core/verdict.ts";
export { validate, type Violation } from "./lib/core/schemas/schema.ts";
export { sanitizeTools, type ToolLists, type ToolRegistry, type ToolView } from "./lib/core/permissions/sanitize.ts";
export { VERSION } from "./lib/core/version.ts";
export { Divergence } from "./lib/journal/difference.ts";
export { decidePermission } from "./lib/library/decide_permission.ts";
export { loadProject, type Project, type ProjectOptions } from "./lib/library/project.ts";
export type { CustomTool } from "./lib/library/custom_tools.ts";
export { query } from "./lib/library/query.ts";
export { replay, type ReplayOptions } from "./lib/library/replay.ts";
export type { Query, SdkCanUseTool, SdkHookCallback, SdkOptions, SdkUserMessage } from "./lib/library/sdk/types.ts";
