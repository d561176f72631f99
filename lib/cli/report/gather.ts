import type { Ticket } from "../../core/text/text_store.ts";
import { readAgentProgress } from "../../core/runs/agent_state.ts";
import type { Finding } from "../../review/core/findings/findings.ts";
import { relativeToRoot } from "../../review/core/findings/placing.ts";
import type { AgentProgress, AgentRow } from "../../core/runs/events.ts";
import type { AgentHistory, History, Span } from "../../core/runs/history.ts";
import { type AnyResult, isReviewJob } from "../../review/core/result.ts";
import { migrateSummary } from "../../review/core/results/stored.ts";
import type { Verdict } from "../../review/core/verdict.ts";
import { type Ruling, VERIFIER } from "../../review/core/briefs/verifier.ts";

export interface AgentView extends AgentProgress {
  /** Absent for an agent that has no model. */
  system?: string;
  tools: string[];
  /** Each stands for what `renderMessage` gave. */
  messages: readonly Ticket[];
  wentLive: AgentHistory["wentLive"];
  /** How many of its requests `--reuse` answered. */
  reused?: number;
  /** The spans in which the agent was active come first, since the others are drawn over them. */
  spans: Span[];
  /** The findings that this agent reported, if it is a reviewer. */
  findings: Finding[];
  /** A verifier's answer. */
  verification?: { outcome: "upheld" | "refuted" | "failed"; reason: string };
  row?: AgentRow;
}

export interface RunView extends Omit<History, "agents"> {
  result?: AnyResult;
  agents: AgentView[];
}

/** What a report shows of a run, finished or not. */
export function gather(history: History<Ticket>): RunView {
  const stored: AnyResult | undefined = history.result;
  const result = stored?.review ? { ...stored, review: migrateSummary(stored.review) } : stored;
  return { ...history, result, agents: history.agents.map((agent) => agentView(agent, history)) };
}

function agentView(agent: AgentHistory<Ticket>, { start, result }: History): AgentView {
  const { id, state, messages } = agent;
  const verdict = isReviewJob(start.job) && id !== "0" ? state.ending?.output?.value as Verdict : undefined;
  const progress = readAgentProgress(agent);
  return {
    ...progress,
    verification: isReviewJob(start.job) && result && progress.type === VERIFIER ? readVerification(agent) : undefined,
    system: state.system,
    tools: state.offered ?? state.tools.names,
    messages,
    wentLive: agent.wentLive,
    reused: state.reused?.requests,
    spans: agent.spans.toSorted((a, b) => Number(b.kind === "activation") - Number(a.kind === "activation")),
    findings: verdict?.findings?.map((finding) => ({ ...finding, file: relativeToRoot(finding.file, start.cwd) })) ??
      [],
    row: result?.agents.find((row) => row.agent_id === id),
  };
}

function readVerification({ state }: AgentHistory): AgentView["verification"] {
  const answer = state.ending?.output?.value as Ruling | undefined;
  if (!answer) return { outcome: "failed", reason: "It gave no answer, so the finding stands." };
  return { outcome: answer.upheld ? "upheld" : "refuted", reason: answer.reason };
}
