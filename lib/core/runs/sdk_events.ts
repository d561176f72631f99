/** How events differ for a program on the Agent SDK. A journal stores them as they were, and shows them through this. */
import { isFields, lookUp } from "../data.ts";
import { isToolResult, isToolUse } from "../models/messages.ts";
import { MAIN_ID } from "./agent_state.ts";
import type { AgentStatus, Result, StreamEvent, SystemEvent } from "./events.ts";
import type { Options } from "./options.ts";

/** The SDK's words for how a task ended. A child that ran out of turns has not done its work. */
const TASK_STATUSES: Record<AgentStatus, { notified: string; patched: string }> = {
  completed: { notified: "completed", patched: "completed" },
  partial: { notified: "failed", patched: "failed" },
  failed: { notified: "failed", patched: "failed" },
  stopped: { notified: "stopped", patched: "killed" },
  expired: { notified: "stopped", patched: "killed" },
};

/** Undefined for an event that the program has not asked for. */
export function shapeForSdk(
  event: StreamEvent,
  { forwardSubagentText }: Pick<Options, "forwardSubagentText">,
): StreamEvent | undefined {
  if (event.type === "result") return shapeResult(event);
  if (event.type === "system") return shapeTaskStatus(event);
  if (event.type === "conversation_reset" || event.agent_id === MAIN_ID || forwardSubagentText) return event;
  if (event.type === "stream_event") return undefined;
  const content = event.message.content.filter((block) => isToolUse(block) || isToolResult(block));
  return content.length ? { ...event, message: { ...event.message, content } } : undefined;
}

/** The SDK knows an API error by the subtype `success` together with `is_error`, and reads its cause from `result`. */
function shapeResult(result: Result): Result {
  if (result.terminal_reason !== "api_error") return result;
  const { errors = [], ...rest } = result;
  return { ...rest, subtype: "success", result: `API Error: ${errors.join("\n")}` };
}

function shapeTaskStatus(event: SystemEvent): SystemEvent {
  const { subtype, status, patch } = event;
  if (subtype === "task_notification") return { ...event, status: lookUp(TASK_STATUSES, String(status))?.notified };
  if (subtype !== "task_updated" || !isFields(patch)) return event;
  return { ...event, patch: { ...patch, status: lookUp(TASK_STATUSES, String(patch.status))?.patched } };
}
