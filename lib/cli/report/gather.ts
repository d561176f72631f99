import type { AgentRow, Denial, Result } from "../../core/events.ts";
import { isToolResult, isToolUse } from "../../core/messages.ts";
import { type Finding, fromRoot, type Verdict } from "../../core/review/verdict.ts";
import type { Start } from "../../core/start.ts";
import { type AgentView, Inspection, type Journal } from "../../run/inspect.ts";

/** A stretch of logical time in which an agent lived, or waited for one effect. */
export interface Span {
  agent: string;
  kind: "life" | "model" | "tool";
  from: number;
  to: number;
}

export interface AgentFacts extends AgentView {
  /** Its lives come first, since the rest is drawn over them. */
  spans: Span[];
  /** A reviewer's own. */
  findings: Finding[];
  row?: AgentRow;
}

export interface RunFacts {
  start: Start;
  /** Absent for a run that is live or was killed. */
  result?: Result;
  durationMs: number;
  denials: Pick<Denial, "agent_id" | "tool_name" | "reason">[];
  agents: AgentFacts[];
}

/** Replays a journal, finished or not, for what a report shows. */
export async function gather(journal: Journal): Promise<RunFacts> {
  const { start } = journal;
  const denials: RunFacts["denials"] = [];
  const lives: Span[] = [];
  let now = (): number => 0;
  const inspection = new Inspection(journal, {
    event(event) {
      if (event.type !== "system" || event.subtype !== "permission_denied") return;
      const { agent_id, tool_name, message } = event;
      denials.push({ agent_id: String(agent_id), tool_name: String(tool_name), reason: String(message) });
    },
    notice(notice) {
      if (notice.kind === "started") lives.push({ agent: notice.agent.id, kind: "life", from: now(), to: Infinity });
      const ended = notice.kind === "settled" && lives.findLast(({ agent }) => agent === notice.agent.id);
      if (ended) ended.to = Math.min(ended.to, now());
    },
  });
  now = () => inspection.gate.now();
  const { session, gate: { result } } = await inspection.toEnd();

  const durationMs = now();
  const spans = [...lives, ...waitsIn(journal)].map((span) => ({ ...span, to: Math.min(span.to, durationMs) }));
  const agents = session.agents().map((agent) => ({
    ...agent,
    spans: spans.filter((span) => span.agent === agent.id),
    findings: start.job.kind === "review" ? findingsOf(agent, start.cwd) : [],
    row: result?.agents.find((row) => row.agent_id === agent.id),
  }));
  return { start, result, durationMs, denials, agents };
}

function waitsIn({ lines }: Journal): Span[] {
  const waits = new Map<string, Span>();
  let at = 0;
  for (const line of lines) {
    if ("at" in line) at = line.at;
    if (line.type === "got" && waits.has(line.key)) waits.get(line.key)!.to = at;
    if (line.type !== "ask" || !["model", "tool", "hook"].includes(String(line.request.kind))) continue;
    const kind = line.request.kind === "model" ? "model" : "tool";
    waits.set(line.key, { agent: line.key.split(":")[0]!, kind, from: at, to: Infinity });
  }
  return [...waits.values()];
}

/** Those of the last verdict that was accepted. */
function findingsOf({ history }: AgentView, root: string): Finding[] {
  const blocks = history.flatMap(({ content }) => content);
  const accepted = new Set(blocks.filter(isToolResult).filter((one) => !one.is_error).map((one) => one.tool_use_id));
  const call = blocks.filter(isToolUse).findLast(({ name, id }) => name === "StructuredOutput" && accepted.has(id));
  const findings = call ? (call.input as unknown as Verdict).findings : [];
  return findings.map((finding) => ({ ...finding, file: fromRoot(finding.file, root) }));
}
