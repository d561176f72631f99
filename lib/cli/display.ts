import type { AgentProgress } from "../core/runs/events.ts";
import { dollars, loggable, oneLine, plural } from "../core/text/plain.ts";
import type { Io } from "./io.ts";
import { nameAgent } from "./text.ts";
import { treeLines } from "./tree.ts";

/** Progress and warnings, on stderr. */
export interface Display {
  update(kind: "started" | "turn" | "settled", agent: AgentProgress): void;
  log(text: string): void;
  /** As `log`, for a line that is only progress. */
  note(text: string): void;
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
    note: (text) => showsProgress ? log(oneLine(text)) : undefined,
    update(kind, agent) {
      const { id, model, status, turns, costUsd } = agent;
      if (!showsProgress || kind === "turn" || (id === "0" && kind === "settled" && !turns)) return;
      const news = kind === "started"
        ? `started${id === "0" ? "" : ` on ${model}`}`
        : `${status}, ${plural(turns, "turn")}, ${dollars(costUsd)}`;
      log(`${id} ${oneLine(nameAgent(agent))} ${news}`);
    },
    around: (write) => write(),
    close() {},
  };
}

const REDRAW_MS = 100;

/** The agent tree, redrawn in place below everything else. */
class Tree implements Display {
  private readonly agents = new Map<string, AgentProgress>();
  private readonly timer = setInterval(() => this.draw(), REDRAW_MS);
  private height = 0;
  private frame = 0;
  private isClosed = false;

  constructor(private readonly io: Io) {}

  update(_kind: string, agent: AgentProgress): void {
    this.agents.set(agent.id, agent);
  }

  log(text: string): void {
    this.around(() => this.io.err(`deputy: ${loggable(text)}\n`));
  }

  note(text: string): void {
    this.log(oneLine(text));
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
    const view = { ...terminalSize(), frame: ++this.frame, hasColour: !this.io.env.NO_COLOR };
    const lines = treeLines([...this.agents.values()], view);
    this.io.err(`${this.eraser()}${lines.join("\n")}\n`);
    this.height = lines.length;
  }
}

export function terminalSize(): { columns: number; rows: number } {
  try {
    const { columns, rows } = Deno.consoleSize();
    return { columns: columns || 80, rows: rows || 24 };
  } catch {
    // The terminal has hung up.
    return { columns: 80, rows: 24 };
  }
}
