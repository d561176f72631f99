import type { AgentHistory, History } from "../../core/history.ts";
import { Inspection, readJournal } from "../../run/inspect.ts";

/** The history of a finished run, as far as a transcript needs it: it has no charges, spans or counters. */
export async function historyOf(path: string): Promise<History> {
  const { gate, session, journal: { start } } = await new Inspection(readJournal(path)).toEnd();
  const views = new Map(session.agents().map((view) => [view.id, view]));
  const agents = session.save().map(({ id, history: _, idleLeftMs: __, system, ...lasting }): AgentHistory => {
    const view = views.get(id)!;
    const state = {
      ...lasting,
      system: system || undefined,
      offered: view.tools,
      releaseAt: null,
      activation: null,
      ending: null,
      turns: 0,
      requests: 0,
      shellDir: null,
      backgroundCommands: [],
      flags: [],
      keptWorktree: null,
    };
    const messages = [...view.history];
    const inherited = start.earlier.find((agent) => agent.id === id)?.history.length ?? 0;
    return { id, state, messages, inherited, context: messages, stop: null, results: [], charges: [], spans: [] };
  });
  const result = gate.result!;
  return { start, agents, denials: result.permission_denials, elapsedMs: result.duration_ms, result };
}
