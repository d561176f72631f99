import { basename } from "node:path";
import { isFields } from "../../core/data.ts";
import { type Block, isToolUse } from "../../core/models/messages.ts";
import { getParentId } from "../../core/runs/agent_state.ts";
import type { Worktree } from "../../core/runs/effects.ts";
import type { Line } from "../../core/runs/history.ts";
import type { Start } from "../../core/runs/start.ts";
import { makeMover } from "../../core/text/move_paths.ts";
import { builtInTool } from "../../core/tools/table.ts";
import { isThinking } from "../../core/models/thinking.ts";
import { OUTPUT_TOOL } from "../../core/tools/specs.ts";

/** Paths by the placeholders that stand for them. */
export type Places = Map<string, string>;

/** A path with one of these means something else to a shell unless it is quoted. */
const SHELL_SYNTAX = /[\s'"`$\\;&|<>()*?[\]{}]/;

/** The other places have a run's own id in their names. */
const WORKSPACE_NAMES = ["‹repository›", "‹workspace›"];

/** The paths of one run that are different in another: its workspace, worktrees and session folder. */
export class RunPlaces {
  private readonly worktrees = new Map<string, Worktree>();

  constructor(private readonly start: Start) {
    for (const { id, worktree } of start.earlier) if (worktree) this.worktrees.set(id, worktree);
  }

  add(line: Line): void {
    if (line.type === "agent" && line.state.worktree) this.worktrees.set(line.agent, line.state.worktree);
  }

  /** The worktree that `agent` works in has no id in its placeholder, since the agent may have another in another run. */
  list(agent: string): Places {
    const { folder, root, cwd } = this.start;
    let owner = agent;
    while (owner && !this.worktrees.has(owner)) owner = getParentId(owner);
    const ofWorktrees = [...this.worktrees].flatMap(([id, { path, branch }]): [string, string][] => {
      const suffix = id === owner ? "" : ` of ${id}`;
      const patch = `${folder}/patches/${basename(path)}.patch`;
      return [[`‹worktree${suffix}›`, path], [`‹branch${suffix}›`, branch], [`‹patch${suffix}›`, patch]];
    });
    return new Map([["‹session folder›", folder], ["‹repository›", root], ["‹workspace›", cwd], ...ofWorktrees]);
  }
}

/** Whether an agent works in the same folder in both runs. */
export function isSameWorkspace(then: Places, now: Places): boolean {
  return ["‹workspace›", "‹worktree›"].every((name) => then.get(name) === now.get(name));
}

/** A recorded response as it is given in this run, or why it cannot be. */
type Moved = { content: Block[] } | { obstacle: string };

/** Where a response stands in its recording. */
interface Position {
  isMain: boolean;
  /** A command follows it. */
  mayBeRun: boolean;
}

/** `moveIfPlain` leaves a path whose new place needs quoting, and `moveUnique` leaves the workspace. */
type Movers = Record<"move" | "moveIfPlain" | "moveUnique", ReturnType<typeof makeMover>>;

/**
 * Moves the paths in all that a tool or another agent will read. A workspace such as `/app` may also be ordinary text,
 * so it stays in what goes into a file, and in what the main agent answers. Blocks with nothing to move stay the
 * same objects.
 */
export function moveResponse(content: readonly Block[], then: Places, now: Places, position: Position): Moved {
  const movers = makeMovers(then, now);
  const moved: Block[] = [];
  for (const block of content) {
    const copy = moveBlock(block, movers, position);
    if (typeof copy === "string") return { obstacle: copy };
    moved.push(isSame(copy, block) ? block : copy);
  }
  return { content: moved };
}

function makeMovers(then: Places, now: Places): Movers {
  const moves = [...then].map(([name, from]) => ({ name, pair: [from, now.get(name) ?? from] as const }));
  const pairs = moves.map(({ pair }) => pair);
  return {
    move: makeMover(pairs),
    moveIfPlain: makeMover(pairs.map(([from, to]) => [from, SHELL_SYNTAX.test(to) ? from : to])),
    moveUnique: makeMover(moves.filter(({ name }) => !WORKSPACE_NAMES.includes(name)).map(({ pair }) => pair)),
  };
}

/** A string says why the block cannot be moved. */
function moveBlock(
  block: Block,
  { move, moveIfPlain, moveUnique }: Movers,
  { isMain, mayBeRun }: Position,
): Block | string {
  if (isThinking(block)) return block;
  if (!isToolUse(block) || block.name === OUTPUT_TOOL) return isMain ? moveUnique(block) : move(block);
  const { access, pathParameter } = builtInTool(block.name) ?? {};
  if (access === "shell") {
    const moved = move(block);
    return isSame(moved, moveIfPlain(block)) ? moved : "a recorded command names a path that would need quoting here";
  }
  if (access !== "write" || !pathParameter || !isFields(block.input)) return move(block);
  const input = { ...moveUnique(block.input), [pathParameter]: move(block.input[pathParameter]) };
  if (mayBeRun && !isSame(input, move(block.input))) {
    return "a recorded edit names the other checkout, where a later command could follow it";
  }
  return { ...block, input };
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
