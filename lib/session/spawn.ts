import type { Fields } from "../core/data.ts";
import { chooseLane, type Dispatch, resolveDispatch } from "../core/dispatch.ts";
import type { ToolOutcome } from "../core/effects.ts";
import type { Message } from "../core/messages.ts";
import { childProfile } from "../core/profile.ts";
import { Agent } from "./agent.ts";
import { activate, type Order } from "./lifecycle.ts";
import type { Run } from "./run.ts";
import { failed, type Pending } from "./tool_call.ts";

/** The `Agent` tool. */
export async function spawn(run: Run, parent: Agent, { use, childId }: Pending, input: Fields): Promise<ToolOutcome> {
  const { say, config } = run;
  const dispatch = resolveDispatch(input.subagent_type as string | undefined, config.definitions);
  if (dispatch.kind === "unknown") return failed(unknownType(run, String(input.subagent_type), dispatch));
  const { type, definition } = dispatch;
  const message = String(input.prompt);
  if (!message.trim()) return failed(say("emptyPrompt"));

  const isolated = input.isolation === "worktree";
  const lane = chooseLane(
    definition,
    { background: input.run_in_background as boolean | undefined, isolated },
    config.features,
  );
  if ("refused" in lane) {
    return failed(say(lane.refused === "worktree" ? "ephemeralWorktree" : "ephemeralBackground", { type }));
  }
  if (run.spawns >= config.limits.spawns) return failed(say("tooManySpawns", { limit: config.limits.spawns }));
  if (isFull(run)) return failed(say("tooManyLive", { limit: config.limits.live }));
  run.spawns++;

  const id = childId ?? parent.nextChildId();
  const call = { id, model: input.model as string | undefined, isolated };
  const child = new Agent(id, parent, childProfile(dispatch, call, parent.profile, config, say));
  if (dispatch.kind === "fork") {
    child.history = completedTurns(parent.history);
    child.window = completedTurns(parent.window);
    const isAlike = child.profile.route.model === parent.profile.route.model &&
      parent.measure?.messages === child.window.length;
    if (isAlike) child.measure = parent.measure;
  }
  const description = input.description as string | undefined;
  const order = {
    message,
    waiter: parent,
    background: lane.lane === "background",
    callId: use.id,
    description,
    definition,
  };
  return await delegate(run, child, order, { tool_name: "Agent", tool_input: use.input });
}

export function isFull(run: Run): boolean {
  return [...run.active].filter((agent) => agent.parent).length >= run.config.limits.live;
}

/** Starts a child for a tool call, and gives that call's result. */
export async function delegate(
  run: Run,
  child: Agent,
  order: Order,
  call: { tool_name: string; tool_input: unknown },
): Promise<ToolOutcome> {
  const { waiter } = order;
  if (!order.background) {
    run.slots.release(waiter);
    waiter.waits++;
  }
  const settled = await activate(run, child, order);
  if (!order.background) waiter.waits--;
  if (!settled) return { text: run.say("launched", { id: child.id }) };
  const { status, failure } = settled.ending;
  if (failure?.terminalReason === "hook_refused" && order.callId) {
    run.recordDenial(
      waiter,
      { tool_name: call.tool_name, tool_use_id: order.callId, tool_input: call.tool_input },
      failure.message,
    );
  }
  return { text: settled.report, isError: status !== "completed" && status !== "partial" };
}

/** The conversation up to the response that is still being acted on. */
function completedTurns(messages: readonly Message[]): Message[] {
  return messages.slice(0, messages.findLastIndex((message) => message.role === "user") + 1);
}

function unknownType(
  run: Run,
  type: string,
  { available, wantsScope, scopedIds }: Dispatch & { kind: "unknown" },
): string {
  const hint = wantsScope ? run.say("scopeHint", { ids: scopedIds.join(", ") }) : "";
  return (run.say("unknownType", { type, types: available.join(", ") }) + hint).trim();
}
