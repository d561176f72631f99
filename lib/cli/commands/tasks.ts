import { resolve } from "node:path";
import type { Message } from "../../core/models/messages.ts";
import { Shelf } from "../../host/state/shelf.ts";
import { isReleased, MAIN_ID, readAgentProgress } from "../../core/runs/agent_state.ts";
import { BadInput, getErrorMessage, MissingOperand } from "../../core/bad_input.ts";
import { type AgentProgress, EXIT } from "../../core/runs/events.ts";
import type { AgentHistory } from "../../core/runs/history.ts";
import type { Job } from "../../core/runs/job.ts";
import { StreamDecoder } from "../../core/text/decode.ts";
import { brief, dollars, loggable, oneLine, safeJson } from "../../core/text/plain.ts";
import { requireText } from "../../host/files.ts";
import { Channel, type OperatorOrder } from "../../host/state/channel.ts";
import { storedSessions } from "../../host/state/sessions.ts";
import { JOB_KINDS } from "../../job_kinds.ts";
import { loadJobKind } from "../../run/job_kind.ts";
import { startRun } from "../../run/start.ts";
import { keepNothing, readHistory } from "../../run/journals.ts";
import { agentIn, follow, readSession, type Watched, watchSession } from "../../run/watch.ts";
import type { ReleaseJob, SendJob } from "../../session/order_jobs.ts";
import { isPrompt } from "../../session/prompt_job.ts";
import type { SharedFlags } from "../flags.ts";
import type { Io } from "../io.ts";
import { defusedIn, present } from "../present.ts";
import { table, warn } from "../text.ts";
import { toTranscriptEntries, transcriptText } from "../transcript.ts";

type SendFlags = Pick<SharedFlags, "script" | "allowedTools" | "permissionMode">;

/** A session as `tasks --json` lists it. */
interface SessionRow {
  session_id: string;
  state: Watched["state"];
  started: string;
  cwd: string;
  task: string;
  name?: string;
}

const MAX_SESSIONS_LISTED = 20;
const MAX_TASK_CHARS = 50;

export async function list(io: Io, session: string | undefined, { json }: { json?: boolean }): Promise<number> {
  if (session === undefined) return listSessions(io, !!json);
  const watched = await readSession(session, io.cwd, io.env, keepNothing);
  const { history } = watched;
  const agents = history.agents.map((agent) => {
    const { id, type, model, status, turns, costUsd } = progressSeen(agent, watched);
    const released = isReleased(agent.state, history.elapsedMs);
    return { agent_id: id, agent_type: type, model, status, released, turns, cost_usd: costUsd };
  });
  const rows = agents.map((one) => {
    const status = one.released ? `${one.status}, released` : one.status;
    return [one.agent_id, oneLine(one.agent_type), status, String(one.turns), dollars(one.cost_usd)];
  });
  const { sessionId } = history.start;
  const text = table([["AGENT", "TYPE", "STATUS", "TURNS", "COST"], ...rows]);
  if (json) io.out(safeJson({ session_id: sessionId, state: watched.state, agents }, 2));
  else io.out(loggable(`Session ${oneLine(sessionId)}: ${watched.state}\n${text}`));
  return EXIT.success;
}

/** An agent of a killed session is not shown as running. */
function progressSeen(agent: AgentHistory, { state }: { state: string }): AgentProgress {
  const progress = readAgentProgress(agent);
  return progress.status === "running" && state === "killed" ? { ...progress, status: "stopped" } : progress;
}

function listSessions(io: Io, json: boolean): number {
  const sessions = storedSessions(io.env).slice(0, MAX_SESSIONS_LISTED).flatMap((id) => readSessionRow(id, io) ?? []);
  const rows = sessions.map((
    { session_id, state, started, cwd, task, name },
  ) => [session_id, state, started, cwd, name ? `${oneLine(name)}: ${task}` : task]);
  const text = rows.length ? table([["SESSION", "STATE", "STARTED", "DIRECTORY", "TASK"], ...rows]) : "No sessions.\n";
  io.out(json ? safeJson({ sessions }, 2) : loggable(text));
  return EXIT.success;
}

function readSessionRow(id: string, io: Io): SessionRow | undefined {
  try {
    const { state, journal } = watchSession(id, io.cwd, io.env);
    const { startedAt, cwd, job, options } = journal.start;
    const started = new Date(startedAt).toISOString().replace(/\.\d+/, "");
    return { session_id: id, state, started, cwd, task: summarizeTask(job), name: options.name };
  } catch (error) {
    // Its recording was written elsewhere, and has since been moved or replaced.
    if (error instanceof BadInput) return undefined;
    throw error;
  }
}

function summarizeTask(job: Job): string {
  if (!isPrompt(job)) return job.kind;
  // A prompt may be megabytes long, so only its start is tidied.
  return job.streamed ? "streamed prompts" : brief(job.prompt.slice(0, 10 * MAX_TASK_CHARS), MAX_TASK_CHARS);
}

export async function show(io: Io, session: string, id: string): Promise<number> {
  const shelf = new Shelf();
  try {
    const keep = (message: Message, agentId: string) => agentId === id ? shelf.put(renderMessage(message)) : undefined;
    const watched = await readSession(session, io.cwd, io.env, keep);
    const agent = agentIn(watched.history, id);
    const { type, status } = progressSeen(agent, watched);
    io.out(loggable(`${id} ${oneLine(type)}: ${status}\n`));
    for (const ticket of agent.messages) {
      if (ticket !== undefined) io.out(shelf.take(ticket));
      await io.drained();
    }
    return EXIT.success;
  } finally {
    shelf.close();
  }
}

function renderMessage(message: Message): string {
  return loggable(transcriptText(toTranscriptEntries([message])));
}

export async function attach(io: Io, session: string, id: string): Promise<number> {
  const watched = watchSession(session, io.cwd, io.env);
  const { status: before } = progressSeen(agentIn(await readHistory(watched.journal, keepNothing), id), watched);
  if (before !== "running") return await show(io, session, id);
  forwardLines(io, watched, id).catch((error) => warn(io, `stdin is no longer forwarded: ${getErrorMessage(error)}`));
  const status = await follow(watched, id, (message) => io.out(renderMessage(message)));
  io.out(`${id}: ${status}\n`);
  return EXIT.success;
}

async function forwardLines(io: Io, { folder }: Watched, agent: string): Promise<void> {
  const forward = async (message: string): Promise<void> => {
    const answer = message.trim() ? await new Channel(folder).send({ type: "send", agent, message }) : undefined;
    if (answer?.isError) io.err(`deputy: ${loggable(answer.text)}\n`);
  };
  let open = "";
  const decoder = new StreamDecoder({ fatal: true });
  for await (const chunk of io.streamStdin?.() ?? []) {
    const text = open + decoder.add(chunk);
    open = text.slice(text.lastIndexOf("\n") + 1);
    for (const line of text.split("\n").slice(0, -1)) await forward(line);
  }
  await forward(open + decoder.end());
}

export async function send(
  io: Io,
  session: string,
  agent: string,
  words: string[],
  flags: SendFlags,
): Promise<number> {
  const message = words.length ? words.join(" ") : requireText(await io.readStdin(), "stdin");
  if (!message.trim()) throw new MissingOperand("there is no message: give it after the agent, or on stdin");
  return await operate(io, session, { type: "send", agent, message }, { kind: "send", agent, message }, flags);
}

export function stop(io: Io, session: string, agent: string): Promise<number> {
  return operate(io, session, { type: "stop", agent });
}

export function release(io: Io, session: string, agent: string): Promise<number> {
  return operate(io, session, { type: "release", agent }, { kind: "release", agent });
}

/** Sends the request to a live run. If the session has finished, a new run does `job`, with the last run's flags but not its permissions. */
async function operate(
  io: Io,
  session: string,
  order: OperatorOrder,
  job?: SendJob | ReleaseJob,
  flags: SendFlags = {},
): Promise<number> {
  const watched = watchSession(session, io.cwd, io.env);
  const history = await readHistory(watched.journal, keepNothing);
  const agent = agentIn(history, order.agent);
  const { status } = progressSeen(agent, watched);
  const released = isReleased(agent.state, history.elapsedMs);
  if (watched.state === "live") {
    if (Object.keys(flags).length) throw new BadInput("these flags are for a finished session, and this one is live");
    const answer = await new Channel(watched.folder).send(order);
    if (!answer || answer.isError) throw new BadInput(answer?.text ?? "the run ended before it took the order");
    io.out(`${loggable(answer.text)}\n`);
    return EXIT.success;
  }
  if (!job) throw new BadInput(`agent ${order.agent} is not running; its status is ${status}`);
  if (watched.state === "killed") {
    throw new BadInput(`the session was killed; finish it first with deputy resume ${session}`);
  }
  if (order.agent === MAIN_ID) {
    throw new BadInput(`agent 0 is the main agent; go on with it through deputy -p PROMPT --resume ${session}`);
  }
  if (released && job.kind === "send") throw new BadInput(`agent ${order.agent} was released and takes no messages`);
  const { start } = watched.journal;
  const { script, allowedTools = [] } = flags;
  // Of the last run's modes only `plan` carries over, since it grants nothing.
  const permissionMode = flags.permissionMode ?? (start.options.permissionMode === "plan" ? "plan" : undefined);
  const options = { ...start.options, format: "text", requireAgents: [], permissionMode, defused: defusedIn(io.env) };
  const sources = {
    ...start.sources,
    reuse: undefined,
    cwd: start.cwd,
    allowedTools,
    script: script && resolve(io.cwd, script),
  };
  const request = { kind: await loadJobKind(job.kind, JOB_KINDS), job, options, sources, after: watched.journal };
  return (await present(io, options, job.kind === "send", (context) => startRun(request, context))).exit_code;
}
