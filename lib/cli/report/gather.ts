import type { AgentRow, Denial, Result } from "../../core/events.ts";
import type { Start } from "../../core/start.ts";
import { type AgentView, Inspection, type Journal } from "../../run/inspect.ts";

/** A stretch of logical time in which an agent lived, or waited for one effect. */
export interface Span {
  kind: "life" | "model" | "tool";
  from: number;
  to: number;
}

export interface RunFacts {
  start: Start;
  /** Absent for a run that is live or was killed. */
  result?: Result;
  durationMs: number;
  denials: Pick<Denial, "agent_id" | "tool_name" | "reason">[];
  agents: (AgentView & { spans: Span[]; row?: AgentRow })[];
}

/** Replays a journal, finished or not, for what a report shows. */
export async function gather(journal: Journal): Promise<RunFacts> {
  const spans = new Map<string, Span[]>();
  const add = (id: string, span: Span): Span => {
    spans.set(id, spans.get(id) ?? []).get(id)!.push(span);
    return span;
  };
  const denials: RunFacts["denials"] = [];
  const lives = new Map<string, Span>();
  let now = (): number => 0;
  const inspection = new Inspection(journal, {
    event(event) {
      if (event.type !== "system" || event.subtype !== "permission_denied") return;
      denials.push({
        agent_id: String(event.agent_id),
        tool_name: String(event.tool_name),
        reason: String(event.message),
      });
    },
    notice(notice) {
      if (notice.kind === "started") {
        lives.set(notice.agent.id, add(notice.agent.id, { kind: "life", from: now(), to: Infinity }));
      }
      if (notice.kind === "settled" && lives.has(notice.agent.id)) lives.get(notice.agent.id)!.to = now();
    },
  });
  now = () => inspection.gate.now();
  const { session, gate } = await inspection.toEnd();

  const open = new Map<string, Span>();
  let at = 0;
  for (const line of journal.lines) {
    if ("at" in line) at = line.at;
    if (line.type === "got" && open.has(line.key)) open.get(line.key)!.to = at;
    if (line.type !== "ask" || !["model", "tool", "hook"].includes(String(line.request.kind))) continue;
    open.set(
      line.key,
      add(line.key.split(":")[0]!, { kind: line.request.kind === "model" ? "model" : "tool", from: at, to: Infinity }),
    );
  }
  const rows = new Map(gate.result?.agents.map((row) => [row.agent_id, row]));
  const agents = session.agents().map((agent) => ({
    ...agent,
    spans: spans.get(agent.id) ?? [],
    row: rows.get(agent.id),
  }));
  return { start: journal.start, result: gate.result, durationMs: gate.now(), denials, agents };
}
