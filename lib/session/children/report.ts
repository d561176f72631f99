import { mapStrings } from "../../core/data.ts";
import { defuse } from "../../core/text/defuse.ts";
import type { Ending } from "../../core/runs/history.ts";
import { IDLE_MS } from "../../core/agents/profile.ts";
import { formatTimeSpan, say } from "../../core/text/wording.ts";
import type { Agent } from "../agent.ts";

export interface Report {
  /** All that the waiter reads. */
  text: string;
  /** The child's own words, defused. */
  summary: string;
  /** The kinds of imitated control text that were defused. */
  flags: string[];
}

/** How long a child that has ended stays before it is released. */
export function chooseIdleMs(child: Agent, wasInBackground: boolean): number {
  if (child.isEphemeral) return 0;
  return (child.profile.autoReleaseMs ?? IDLE_MS[wasInBackground ? "background" : "foreground"]) || Infinity;
}

/** What a waiter is told of a child's ending. `wasPinned` says that its definition has `background: true`. */
export function buildChildReport(child: Agent, ending: Ending, idleMs: number, wasPinned: boolean): Report {
  const flags = new Set<string>();
  const safe = (raw: string): string => {
    const defused = defuse(raw);
    for (const flag of defused.flags) flags.add(flag);
    return defused.text;
  };
  // Escaping inside the strings keeps an answer valid JSON.
  const summary = safe(ending.output ? JSON.stringify(mapStrings(ending.output.value, safe)) : ending.text);
  const status = ending.failure && say("reportStatus", { status: ending.status, reason: safe(ending.failure.message) });

  const { keptWorktree: kept, worktree } = child.state;
  const lines = [
    flags.size > 0 && say("reportDefused", { flags: [...flags].join(", ") }),
    summary && say("report", { text: summary }),
    status,
    kept && worktree && say("worktreeKept", { path: kept.path, branch: worktree.branch }),
    kept?.patch && say("patchSaved", { patch: kept.patch }),
    kept?.doubt && say("worktreeDoubt", { doubt: kept.doubt }),
    say("agentId", { id: child.id }),
    child.isEphemeral ? say("oneShot") : idleLine(idleMs),
    child.isEphemeral && wasPinned && say("pinIgnored"),
  ];
  return { text: lines.filter(Boolean).join("\n"), summary, flags: [...flags] };
}

function idleLine(idleMs: number): string {
  return idleMs === Infinity ? say("noIdleWindow") : say("idleWindow", { window: formatTimeSpan(idleMs) });
}
