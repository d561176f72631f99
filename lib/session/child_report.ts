import { mapStrings } from "../core/data.ts";
import { defuse } from "../core/defuse.ts";
import { spanOf } from "../core/wording.ts";
import type { Agent, Ending } from "./agent.ts";
import type { Run } from "./run.ts";

/** What a waiter reads of a child's ending, and the child's own defused text. `idleMs` is how long the child stays. */
export function reportOf(
  run: Run,
  child: Agent,
  ending: Ending,
  idleMs: number,
  wasPinned: boolean,
): { report: string; text: string } {
  const { say } = run;
  const flags = new Set<string>();
  const safe = (raw: string): string => {
    const defused = defuse(raw);
    for (const flag of defused.flags) flags.add(flag);
    return defused.text;
  };
  // Escaping inside the strings keeps an answer valid JSON.
  const text = safe(ending.output ? JSON.stringify(mapStrings(ending.output.value, safe)) : ending.text);
  const status = ending.failure && say("reportStatus", { status: ending.status, reason: safe(ending.failure.message) });
  child.row.flags = [...new Set([...child.row.flags, ...flags])];

  const { kept } = child.row;
  const lines = [
    flags.size > 0 && say("reportDefused", { flags: [...flags].join(", ") }),
    text && say("report", { text }),
    status,
    kept && say("worktreeKept", { path: kept.path, branch: child.worktree!.branch }),
    kept?.patch && say("patchSaved", { patch: kept.patch }),
    kept?.doubt && say("worktreeDoubt", { doubt: kept.doubt }),
    say("agentId", { id: child.id }),
    child.isEphemeral
      ? say("oneShot")
      : idleMs === Infinity
      ? say("noIdleWindow")
      : say("idleWindow", { window: spanOf(idleMs) }),
    child.isEphemeral && wasPinned && say("pinIgnored"),
  ];
  return { report: lines.filter(Boolean).join("\n"), text };
}
