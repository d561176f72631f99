/**
 * The facts that a golden case pins. They are what the user controls, and never deputy's own prose, so an upgrade
 * breaks no case. `render.ts` writes them as a transcript, and `format1.ts` reads them from one of the first format.
 */
import type { Message } from "../../core/models/messages.ts";
import { isFields } from "../../core/data.ts";
import type { AgentHistory, History } from "../../core/runs/history.ts";
import { toTranscriptEntries } from "../transcript.ts";
import { type PinnedStep, pinSteps } from "./steps.ts";
import { isPinnedUnder, laterToolsListed, pinnedTools } from "./tools.ts";

export interface CaseFacts {
  commands: CommandFacts[];
  /** Such as `added notes.txt`. */
  fileChanges: string[];
}

export interface CommandFacts {
  /** The arguments as a person would type them. A recording has none. */
  line?: string;
  exitCode: number;
  /** Absent if the command made no journal. */
  run?: RunFacts;
  /** The stderr of a command that made no journal. It explains a failure, and is never pinned. */
  complaint?: string;
}

export interface RunFacts {
  subtype: string;
  answer?: string;
  agents: AgentFacts[];
}

export interface AgentFacts {
  id: string;
  type: string;
  status: string;
  /** Absent for an agent that has no model, such as the root of a review. */
  setup?: { model: string; tools: string[]; listed: string[] };
  denials: { tool: string; rule?: string }[];
  steps: PinnedStep[];
}

/** The facts of a finished run. */
export function collectRunFacts(history: History<Message>): RunFacts {
  const { result, start, agents } = history;
  if (!result) throw new Error("the run did not finish");
  return {
    subtype: result.subtype,
    answer: pinnedAnswer(start.job.kind, result.result),
    agents: agents.filter(({ id }) => result.agents.some((row) => row.agent_id === id))
      .map((agent) => collectAgentFacts(agent, history)),
  };
}

function collectAgentFacts(
  { id, state, messages, inherited }: AgentHistory<Message>,
  { start, denials }: History,
): AgentFacts {
  const { type, route } = state.profile;
  const tools = pinnedTools(state.offered ?? state.tools.names).filter((name) =>
    isPinnedUnder(start.config.policy, name)
  );
  return {
    id,
    type,
    status: state.status,
    setup: state.system ? { model: route.model, tools, listed: laterToolsListed(id, type, start) } : undefined,
    denials: denials.filter(({ agent_id }) => agent_id === id).map(({ tool_name, rule }) => ({
      tool: tool_name,
      rule,
    })),
    steps: pinSteps(toTranscriptEntries(messages.slice(inherited))),
  };
}

/** deputy writes the answer of a release, and builds that of a review, where a later version may add fields. */
export function pinnedAnswer(jobKind: string, answer: string | undefined): string | undefined {
  if (answer === undefined || jobKind === "release") return undefined;
  const verdict = jobKind === "review" ? tryParseJson(answer) : undefined;
  if (!isFields(verdict)) return answer;
  return JSON.stringify(verdict, ["approve", "findings", "file", "line", "severity", "note"]);
}

function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
