import { basename } from "node:path";
import { asFields } from "../../core/data.ts";
import { type Block, isToolUse } from "../../core/models/messages.ts";
import { getParentId } from "../../core/runs/agent_state.ts";
import type { Worktree } from "../../core/runs/effects.ts";
import type { Line } from "../../core/runs/history.ts";
import type { Start } from "../../core/runs/start.ts";
import { makeMover } from "../../core/text/move_paths.ts";
import { builtInTool } from "../../core/tools/table.ts";

/** Paths by the placeholders that stand for them. */
export type Places = Map<string, string>;

/** A path with one of these means something else to a shell unless it is quoted. */
const SHELL_SYNTAX = /[\s'"`$\\;&|<>()*?[\]{}]/;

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

/**
 * Moves the paths in the path parameters and commands of a response's calls. Other blocks stay the same objects.
 * Undefined if a command would get a path that needs quoting.
 */
export function moveCalls(content: readonly Block[], then: Places, now: Places): Block[] | undefined {
  const pairs = [...then].map(([name, path]) => [path, now.get(name) ?? path] as const);
  const move = makeMover(pairs);
  const moveIfPlain = makeMover(pairs.map(([from, to]) => [from, SHELL_SYNTAX.test(to) ? from : to]));
  const moved: Block[] = [];
  for (const block of content) {
    const tool = isToolUse(block) ? builtInTool(block.name) : undefined;
    const input = isToolUse(block) ? asFields(block.input) : {};
    const key = tool?.access === "shell" ? "command" : tool?.pathParameter;
    const given = key && input[key];
    if (!key || typeof given !== "string" || move(given) === given) moved.push(block);
    else if (key === "command" && moveIfPlain(given) !== move(given)) return undefined;
    else moved.push({ ...block, input: { ...input, [key]: move(given) } });
  }
  return moved;
}
