import type { AgentProgress } from "../core/runs/events.ts";
import { brief, dollars, plural, printable } from "../core/text/plain.ts";
import { nameAgent } from "./text.ts";

export interface Viewport {
  columns: number;
  rows: number;
  frame: number;
  hasColour: boolean;
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
/** ANSI colour codes. */
const [RED, GREEN, YELLOW, CYAN] = [31, 32, 33, 36];
const MARKS = {
  completed: ["✓", GREEN],
  partial: ["◐", YELLOW],
  stopped: ["■", YELLOW],
  expired: ["■", YELLOW],
  failed: ["✗", RED],
} as const;
const MAX_TYPE_CHARS = 32;
/** Rows kept free for the totals line and the cursor, with one to spare. */
const RESERVED_ROWS = 3;

/** One frame of the live agent tree. It fits the terminal, since a line that wraps or scrolls off cannot be erased. */
export function treeLines(agents: readonly AgentProgress[], { columns, rows, frame, hasColour }: Viewport): string[] {
  const sortKey = (id: string): string => id.replace(/\d+/g, (step) => step.padStart(6, "0"));
  const all = agents.toSorted((a, b) => sortKey(a.id) < sortKey(b.id) ? -1 : 1);
  // When they do not all fit, those still running come first.
  const byUrgency = all.toSorted((a, b) => Number(b.status === "running") - Number(a.status === "running"));
  const kept = new Set(byUrgency.slice(0, Math.max(1, rows - RESERVED_ROWS)));
  const label = (agent: AgentProgress): string =>
    `${"  ".repeat(agent.id.split(".").length - 1)}${agent.id} ${brief(printable(nameAgent(agent)), MAX_TYPE_CHARS)}`;
  const width = Math.max(...[...kept].map((agent) => label(agent).length));
  const lines = all.filter((agent) => kept.has(agent)).map((agent) => {
    const { status, turns, costUsd } = agent;
    const [mark, colour] = status === "running" ? [SPINNER[frame % SPINNER.length], CYAN] : MARKS[status];
    const cells = [label(agent).padEnd(width), status.padEnd(9), plural(turns, "turn").padStart(9), dollars(costUsd)];
    return `${hasColour ? `\x1b[${colour}m${mark}\x1b[0m` : mark} ${cells.join("  ").slice(0, columns - 3)}`;
  });
  const hidden = all.length > kept.size ? `, ${all.length - kept.size} not shown` : "";
  const total = dollars(all.reduce((sum, { costUsd }) => sum + costUsd, 0));
  return [...lines, `  ${plural(all.length, "agent")}${hidden}, ${total}`.slice(0, columns - 1)];
}
