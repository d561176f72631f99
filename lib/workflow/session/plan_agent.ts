/** Checks an `agent()` call, has the rules judge it as an `Agent` call, and works out the agent that it gets. */
import { tell } from "../core/wording.ts";
import type { Options } from "../../core/runs/options.ts";
import { applyMainFlags, childProfile } from "../../core/agents/profile.ts";
import { parseEffort } from "../../core/models/route.ts";
import { buildScope, resolveAgentMode } from "../../core/agents/agent_scope.ts";
import type { RunningAgent } from "../../session/agent.ts";
import { BadInput } from "../../core/bad_input.ts";
import { say } from "../../core/text/wording.ts";
import { chooseLane, type Resolved } from "../../core/agents/dispatch.ts";
import {
  chooseRuleSubject,
  chooseToolLists,
  findSchemaFault,
  type Refused,
  resolveAgentType,
  toAgentInput,
} from "../core/agent_call.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import type { NamedJobCall } from "../../session/job.ts";
import type { Run } from "../../session/run.ts";
import type { Profile } from "../../core/runs/profile.ts";
import { asString, type Fields, isFields, quote } from "../../core/data.ts";

interface AgentRequest {
  id: string;
  /** Counts the calls of its workflow. */
  number: number;
  prompt: string;
  options: Fields;
  about: Profile["step"];
}

/** No `PreToolUse` hook fires, since no model made a call. */
export async function planAgent(
  run: Run,
  call: NamedJobCall,
  request: AgentRequest,
): Promise<{ profile: Profile; definition?: Definition; prompt: string } | Refused> {
  const { start: { config }, effects } = run;
  const { schema } = request.options;
  if (schema != null) {
    const invalid = (await effects.validator()).schemaProblem(schema);
    const problem = invalid ? [...invalid.at, invalid.message].join(" ") : findSchemaFault(schema);
    if (problem) return { error: tell("badOption", { option: "schema", problem }) };
  }
  const approved = await approve(run, call.caller, request);
  if ("error" in approved) return approved;

  const { input } = approved;
  const dispatch = resolveAgentType(String(input.subagent_type), config.definitions);
  if ("error" in dispatch) return dispatch;
  const { definition, type } = dispatch;
  const lane = chooseLane(definition, { background: false, isolated: !!input.isolation }, config.features);
  if ("refused" in lane) return { error: say("ephemeralWorktree", { type }) };
  try {
    return { profile: buildProfile(run, call, request, dispatch, input), definition, prompt: String(input.prompt) };
  } catch (error) {
    if (error instanceof BadInput) return { error: error.message };
    throw error;
  }
}

/** Gives the input as an approver left it. */
async function approve(
  { start, pipeline }: Run,
  caller: RunningAgent,
  { id, number, prompt, options }: AgentRequest,
): Promise<{ input: Fields } | Refused> {
  const given = toAgentInput(prompt, options);
  const dispatch = resolveAgentType(String(given.subagent_type), start.config.definitions);
  if ("error" in dispatch) return dispatch;
  const subject = chooseRuleSubject(dispatch, buildScope(caller.lineage, start));
  const use = { type: "tool_use", id: `workflow-agent-${id}`, name: "Agent", input: given } as const;
  const pending = { use, tool: "Agent", step: `agent${number}` };
  const approved = await pipeline.approve(
    caller,
    pending,
    { tool: "Agent", input: given, subject },
    caller.activation.signal,
  );
  return "text" in approved ? { error: approved.text } : { input: approved.call.input };
}

function buildProfile(
  { start, reporter }: Run,
  { caller, callId, job: { path } }: NamedJobCall,
  { id, options, about }: AgentRequest,
  dispatch: Resolved,
  input: Fields,
): Profile {
  const { definition } = dispatch;
  const effort = options.effort == null ? undefined : parseEffort(String(options.effort));
  for (const [option, isKnown] of [["effort", effort], ["isolation", input.isolation]] as const) {
    if (options[option] && !isKnown) {
      reporter.warn(tell("ignoredOption", { path, option, value: quote(options[option]) }));
    }
  }
  const parentMode = resolveAgentMode(caller.lineage, start);
  const asked = { id, model: asString(input.model), effort, isolated: !!input.isolation, parentMode };
  const profile = childProfile(dispatch, asked, caller.profile, start.config);
  const flags: Partial<Options> = callId ? {} : start.options;
  const persona = definition ? profile.persona : flags.systemPrompt ?? tell("persona");
  return {
    ...applyMainFlags({ ...profile, persona }, flags),
    schema: isFields(options.schema) ? options.schema : profile.schema,
    lists: chooseToolLists(definition, options, caller.state.tools.names, path),
    step: about,
  };
}
