import { toolError } from "../../core/agents/call.ts";
import { findNamedJob, listNamedJobs } from "../../core/agents/named_jobs.ts";
import { type Fields, lookUp, mapStrings } from "../../core/data.ts";
import type { CallOutcome } from "../../core/runs/effects.ts";
import { defuse } from "../../core/text/defuse.ts";
import { say } from "../../core/text/wording.ts";
import { builtInTool, type ToolsIn } from "../../core/tools/table.ts";
import type { RunningAgent } from "../agent.ts";
import { type CommandParts, runSkill } from "../commands.ts";
import type { Run } from "../run.ts";
import type { PendingCall } from "./pipeline.ts";
import { searchWeb } from "./web_search.ts";

const USUAL_SEARCH_RESULTS = 5;

export type HandlerParts =
  & CommandParts
  & Pick<Run, "start" | "model" | "toolbox" | "spawner" | "control" | "performNamedJob">;

/** `input` has been checked against the tool's schema, and the call has been allowed. */
type Handler = (
  run: HandlerParts,
  agent: RunningAgent,
  input: Fields,
  call: PendingCall,
) => CallOutcome | Promise<CallOutcome>;

/** The built-in tools that act on the session itself. */
const HANDLERS: Record<ToolsIn<"session">, Handler> = {
  Agent: ({ spawner }, agent, input, { use, childId, grant }) => spawner.spawn(agent, input, use, childId, grant),
  SendMessage: ({ control }, agent, { to, message }, { use }) =>
    control.send(agent, String(to), String(message), use.id),
  TaskStop: ({ control }, agent, { task_id }) => control.stop(agent, String(task_id)),
  ReleaseAgent: ({ control }, agent, { agent_id }) => control.release(agent, String(agent_id)),
  ListAgents: ({ control }, agent) => control.list(agent),
  ToolSearch: ({ toolbox }, agent, { query, max_results }) =>
    toolbox.loadDeferred(agent, String(query), Number(max_results) || USUAL_SEARCH_RESULTS),
  Skill: runSkill,
  WebSearch: searchWeb,
  Workflow: runNamedJob,
};

/** Undefined for a tool that runs on the host. */
export function sessionHandler(tool: string): Handler | undefined {
  return lookUp<Handler>(HANDLERS, tool);
}

async function runNamedJob(
  run: HandlerParts,
  agent: RunningAgent,
  input: Fields,
  call: PendingCall,
): Promise<CallOutcome> {
  const { config, cwd } = run.start;
  const job = findNamedJob(config, input, cwd);
  if (!job) return toolError(say("noSuchJob", { jobs: listNamedJobs(config, builtInTool(call.tool)?.jobKind) }));
  const { ending: { failure, output } } = await run.performNamedJob({
    job,
    args: input.args,
    caller: agent,
    callId: call.use.id,
  });
  // The value holds what the job's agents said.
  if (failure) return toolError(defuse(failure.message).text);
  return { text: JSON.stringify(mapStrings(output?.value ?? null, (text) => defuse(text).text)) };
}
