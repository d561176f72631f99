import type { Definition } from "../core/definitions/definition.ts";
import { text } from "../core/messages.ts";
import { IDLE_MS } from "../core/profile.ts";
import type { ToolLists } from "../core/tools/sanitize.ts";
import { Activation, type Agent, type Ending } from "./agent.ts";
import { reportOf } from "./child_report.ts";
import { feedbackOf, fireHooks, fireStop } from "./hooks.ts";
import { work } from "./loop.ts";
import { type Run, untrusted } from "./run.ts";
import { equip, mount } from "./toolbox.ts";

/** What starts a child working, the first time or again. */
export interface Order {
  message: string;
  /** Who gets the report. */
  waiter: Agent;
  background: boolean;
  callId?: string;
  description?: string;
  /** For a spawn: its definition, and tool lists that replace the definition's. */
  definition?: Definition;
  lists?: ToolLists;
}

/** A child's outcome with the text that its waiter reads. */
export interface Settled {
  ending: Ending;
  report: string;
}

/** Starts one stretch of a child's work. Resolves when it has settled, or to undefined once it is in the background. */
export function activate(run: Run, child: Agent, order: Order): Promise<Settled | undefined> {
  const activation = child.activation = new Activation(order.waiter, order.callId);
  run.agents.set(child.id, child);
  run.active.add(child);
  run.expected.delete(child.id);
  if (run.halted) activation.interrupt("stopped", run.halted);
  const settled = live(run, child, activation, order)
    .catch((error: unknown): Ending => {
      // A bug must not leave a parent waiting for ever.
      const failure = untrusted("fault", run.say("internalError", { message: String(error) }));
      run.halt(failure);
      return { status: "failed", text: "", failure };
    })
    .then((ending) => settle(run, child, activation, order, ending));
  return Promise.race([settled, activation.detached]);
}

async function live(run: Run, child: Agent, activation: Activation, order: Order): Promise<Ending> {
  const { signal } = activation;
  const started = await fireHooks(run, child, "SubagentStart", { subject: child.profile.type, signal });
  const refusal = started.block ?? started.halt;
  if (refusal) return { status: "failed", text: "", failure: untrusted("hook_refused", refusal), refused: true };

  const cause = signal.aborted ? undefined : await openWorktree(run, child);
  if (cause !== undefined) {
    await fireStop(run, child, "", false);
    return {
      status: "failed",
      text: "",
      failure: untrusted("worktree", run.say("worktreeFailed", { cause })),
      refused: true,
    };
  }
  activation.admitted = true;
  announce(run, child, order);
  if (order.background) activation.detach();
  const where = child.worktree ? `${run.say("worktreeLine", { workspace: child.worktree.path })}\n` : "";
  child.inbox.push(text(where + order.message), ...feedbackOf(run, started.context).map(text));

  await run.slots.acquire(child, signal);
  const lifetime = new AbortController();
  if (child.isEphemeral) reapAtTtl(run, child, lifetime.signal);
  const servers = child.profile.servers.map((server) => ({ ...server, worktree: child.isolatedAs?.worktree?.path }));
  const inline = await mount(run, child, servers);
  if (!child.system) await prepare(run, child, inline, order);

  const ending = await work(run, child);
  lifetime.abort();
  if (servers.length) await run.ask(child, "unmount", { kind: "unmount", servers });
  if (!activation.announcedStop) await fireStop(run, child, ending.text, false);
  await closeWorktree(run, child);
  return ending;
}

async function prepare(run: Run, child: Agent, inline: Agent["ownTools"], { definition, lists }: Order): Promise<void> {
  if (definition?.source === "bundled" && definition.name === "deputy-guide") {
    const manual = await run.ask(child, "manual", { kind: "manual" });
    if ("text" in manual) child.profile = { ...child.profile, persona: `${child.profile.persona}\n\n${manual.text}` };
  }
  equip(run, child, inline, definition, lists);
}

function announce(run: Run, child: Agent, { callId, description, background, message }: Order): void {
  run.report.progress("started", child);
  run.report.system("task_started", {
    task_id: child.id,
    tool_use_id: callId ?? null,
    description: description ?? "",
    subagent_type: child.profile.type,
    is_backgrounded: background,
    spawn_depth: child.depth,
    task_type: "local_agent",
    prompt: message,
    ...child.depth > 1 && { parent_task_id: child.parent!.id },
  });
}

async function reapAtTtl(run: Run, child: Agent, signal: AbortSignal): Promise<void> {
  const isDue = await run.sleep(child, "ttl", child.profile.ttlMs!, signal);
  if (isDue && !child.activation?.closing) run.stop(child, "expired", untrusted("expired", run.say("expired")));
}

/** Returns why the worktree could not be made, if it could not. */
async function openWorktree(run: Run, child: Agent): Promise<string | undefined> {
  if (!child.profile.isolated) return undefined;
  const name = `subagent-${run.start.sessionId}-${child.id}`;
  const from = child.worktree?.mainRoot ?? run.workspaceOf(child.parent!);
  const outcome = await run.ask(child, "openWorktree", {
    kind: "openWorktree",
    name,
    from,
    base: child.worktree?.base,
  });
  if (!("path" in outcome)) return "fault" in outcome ? outcome.fault : "";
  child.worktree = outcome;
  child.shellDir = undefined;
  return undefined;
}

async function closeWorktree(run: Run, child: Agent): Promise<void> {
  const { worktree } = child;
  if (!worktree) return;
  const outcome = await run.ask(child, "closeWorktree", { kind: "closeWorktree", worktree });
  const { kept, patch, doubt } = "kept" in outcome
    ? outcome
    : { kept: true, patch: undefined, doubt: "fault" in outcome ? outcome.fault : "" };
  child.row.kept = kept ? { path: worktree.path, ...patch && { patch }, ...doubt && { doubt } } : undefined;
}

function settle(run: Run, child: Agent, activation: Activation, order: Order, ending: Ending): Settled {
  const { waiter } = order;
  run.slots.release(child);
  run.active.delete(child);
  child.activation = undefined;
  let report = ending.failure?.message ?? "";
  if (ending.refused) {
    if (!child.system) run.agents.delete(child.id);
  } else {
    const idleMs = child.isEphemeral
      ? 0
      : (child.profile.autoReleaseMs ?? IDLE_MS[activation.background ? "background" : "foreground"]) || Infinity;
    child.status = ending.status;
    child.row.error = ending.failure?.message;
    child.releaseAt = run.gate.now() + idleMs;
    const told = reportOf(run, child, ending, idleMs, !!order.definition?.background);
    report = told.report;
    const task = { task_id: child.id, tool_use_id: activation.callId };
    run.report.system("task_updated", {
      ...task,
      patch: { status: ending.status, end_time: run.start.startedAt + run.gate.now() },
    });
    const usage = { total_tokens: child.measure?.tokens ?? 0 };
    run.report.system("task_notification", { ...task, status: ending.status, summary: told.text, usage });
    run.report.progress("settled", child);
    if (activation.background) waiter.post(text(run.say("wake", { type: child.profile.type, report })));
  }
  activation.finish(ending);
  waiter.wake?.();
  child.parent?.wake?.();
  return { ending, report };
}
