import { basename } from "node:path";
import { isFields } from "../../core/data.ts";
import { type Block, isToolUse } from "../../core/models/messages.ts";
import { getParentId } from "../../core/runs/agent_state.ts";
import type { Worktree } from "../../core/runs/effects.ts";
import type { Line } from "../../core/runs/history.ts";
import type { Start } from "../../core/runs/start.ts";
import { makeMover } from "../../core/text/move_paths.ts";
import { builtInTool, WRITE_TOOLS } from "../../core/tools/table.ts";
import { isThinking } from "../../core/models/thinking.ts";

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

/**
 * Moves a response's paths. A workspace such as `/app` may also be ordinary text, so it moves only where a call takes a
 * path. Blocks with nothing to move stay the same objects. `mayBeRun` says that a command follows in the recording.
 */
export function moveResponse(content: readonly Block[], then: Places, now: Places, mayBeRun: boolean): Moved {
  const moves = [...then].map(([name, from]) => ({ name, pair: [from, now.get(name) ?? from] as const }));
  const pairs = moves.map(({ pair }) => pair);
  const move = makeMover(pairs);
  const moveIfPlain = makeMover(pairs.map(([from, to]) => [from, SHELL_SYNTAX.test(to) ? from : to]));
  const moveUnique = makeMover(moves.filter(({ name }) => !WORKSPACE_NAMES.includes(name)).map(({ pair }) => pair));
  const moved: Block[] = [];
  for (const block of content) {
    let copy = isThinking(block) ? block : moveUnique(block);
    if (isToolUse(block) && isFields(block.input)) {
      const { input } = block;
      const keys = listPathParameters(block.name).filter((key) => typeof input[key] === "string");
      if (keys.includes("command") && moveIfPlain(input.command) !== move(input.command)) {
        return { obstacle: "a recorded command names a path that would need quoting here" };
      }
      const others = Object.fromEntries(Object.entries(input).filter(([key]) => !keys.includes(key)));
      if (mayBeRun && WRITE_TOOLS.includes(block.name) && !isSame(moveUnique(others), move(others))) {
        return { obstacle: "a recorded edit names the other checkout, where a later command could follow it" };
      }
      const paths = Object.fromEntries(keys.map((key) => [key, move(input[key])]));
      copy = { ...block, input: { ...moveUnique(input), ...paths } };
    }
    moved.push(isSame(copy, block) ? block : copy);
  }
  return { content: moved };
}

function listPathParameters(name: string): string[] {
  const { access, pathParameter } = builtInTool(name) ?? {};
  if (access === "shell") return ["command"];
  return [pathParameter ?? [], name === "Glob" ? "pattern" : [], name === "Grep" ? "glob" : []].flat();
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
