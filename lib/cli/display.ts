import type { Progress } from "../core/events.ts";
import type { Io } from "./io.ts";
import { dollars, loggable, oneLine, plural } from "./text.ts";

/** Progress and warnings, on stderr. */
export interface Display {
  update(kind: "started" | "turn" | "settled", agent: Progress): void;
  log(text: string): void;
  /** Runs `write` with the live tree out of its way. */
  around(write: () => void): void;
  close(): void;
}

export function displayFor(io: Io, isLive: boolean): Display {
  return isLive && io.isProcess && Deno.stderr.isTerminal() && io.env.TERM !== "dumb"
    ? new Tree(io)
    : lines(io, isLive);
}

function lines(io: Io, showsProgress: boolean): Display {
  const log = (text: string): void => io.err(`deputy: ${loggable(text)}\n`);
  return {
    log,
    update(kind, { id, type, model, status, turns, costUsd }) {
      if (!showsProgress || kind === "turn" || (id === "0" && kind === "settled" && !turns)) return;
      const news = kind === "started"
        ? `started${id === "0" ? "" : ` on ${model}`}`
        : `${status}, ${plural(turns, "turn")}, ${dollars(costUsd)}`;
      log(`${id} ${oneLine(type)} ${news}`);
    },
    around: (write) => write(),
    close() {},
  };
}

const REDRAW_MS = 100;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MARKS = {
  completed: ["✓", 32],
  partial: ["◐", 33],
  stopped: ["■", 33],
  expired: ["■", 33],
  failed: ["✗", 31],
} as const;

/** The agent tree, redrawn in place below everything else. */
class Tree implements Display {
  private readonly agents = new Map<string, Progress>();
  private readonly timer = setInterval(() => this.draw(), REDRAW_MS);
  private height = 0;
  private frame = 0;
  private isClosed = false;

  constructor(private readonly io: Io) {}

  update(_kind: string, agent: Progress): void {
    this.agents.set(agent.id, agent);
  }

  log(text: string): void {
    this.around(() => this.io.err(`deputy: ${loggable(text)}\n`));
  }

  around(write: () => void): void {
    this.io.err(this.eraser());
    write();
  }

  close(): void {
    clearInterval(this.timer);
    this.draw();
    this.isClosed = true;
    this.height = 0;
  }

  private eraser(): string {
    const text = this.height ? `\r\x1b[${this.height}A\x1b[J` : "";
    this.height = 0;
    return text;
  }

  private draw(): void {
    if (this.isClosed || !this.agents.size) return;
    const { columns, rows } = terminalSize();
    const order = (id: string): string => id.replace(/\d+/g, (step) => step.padStart(6, "0"));
    const all = [...this.agents.values()].sort((a, b) => order(a.id) < order(b.id) ? -1 : 1);
    // When they do not all fit, those still running come first.
    const kept = new Set(
      all.toSorted((a, b) => Number(b.status === "running") - Number(a.status === "running")).slice(
        0,
        Math.max(1, rows - 3),
      ),
    );
    const label = ({ id, type }: Progress): string =>
      `${"  ".repeat(id.split(".").length - 1)}${id} ${loggable(oneLine(type))}`;
    const width = Math.max(...[...kept].map((agent) => label(agent).length));
    this.frame++;
    const lines = all.filter((agent) => kept.has(agent)).map((agent) => {
      const [mark, colour] = agent.status === "running"
        ? [SPINNER[this.frame % SPINNER.length], 36]
        : MARKS[agent.status];
      const text = `${label(agent).padEnd(width)}  ${agent.status.padEnd(9)}  ${
        plural(agent.turns, "turn").padStart(9)
      }  ${dollars(agent.costUsd)}`;
      return `${this.io.env.NO_COLOR ? mark : `\x1b[${colour}m${mark}\x1b[0m`} ${text.slice(0, columns - 3)}`;
    });
    const hidden = all.length > kept.size ? `, ${all.length - kept.size} not shown` : "";
    lines.push(
      `  ${plural(all.length, "agent")}${hidden}, ${dollars(all.reduce((sum, { costUsd }) => sum + costUsd, 0))}`.slice(
        0,
        columns - 1,
      ),
    );
    this.io.err(`${this.eraser()}${lines.join("\n")}\n`);
    this.height = lines.length;
  }
}

function terminalSize(): { columns: number; rows: number } {
  const { columns, rows } = Deno.consoleSize();
  return { columns: columns || 80, rows: rows || 24 };
}
