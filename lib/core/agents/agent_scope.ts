import type { Worktree } from "../runs/effects.ts";
import type { ActivationState, AgentState } from "../runs/history.ts";
import type { Start } from "../runs/start.ts";
import { removesTool } from "../permissions/sanitize.ts";
import { WRITE_TOOLS } from "../tools/table.ts";
import { childMode, type Mode } from "../permissions/mode.ts";
import type { Scope } from "../permissions/scope.ts";
import type { Rule } from "../permissions/rule.ts";

/** An agent and its ancestors, the main agent first. */
export type Lineage = readonly (
  & Pick<AgentState, "profile" | "tools" | "worktree" | "shellDir">
  & { activation?: Pick<ActivationState, "commands"> | null }
)[];

export type ScopeSettings = Pick<Start, "cwd" | "root" | "home" | "folder" | "config" | "options">;

/**
 * The permission mode. It is computed at each call, so this run's flags apply to an agent that an earlier run spawned.
 */
export function resolveAgentMode(lineage: Lineage, { options, config }: Pick<Start, "options" | "config">): Mode {
  const [main, ...children] = lineage;
  const mainMode = options.permissionMode ?? childMode(config.policy.defaultMode ?? "default", main!.profile.mode);
  return children.reduce((mode, { profile }) => childMode(mode, profile.mode), mainMode);
}

/** The worktree that an agent works in: its own, or that of its nearest ancestor with one. */
export function findAgentWorktree(lineage: Lineage): Worktree | undefined {
  return lineage.findLast(({ worktree }) => worktree)?.worktree;
}

/** A slash command's allowed tools apply only to its own agent. */
export function listAllowRules(lineage: Lineage, { policy }: Start["config"]): Rule[] {
  return [...policy.allow, ...lineage.at(-1)!.activation?.commands?.allow ?? []];
}

/** What the permission decisions of the last agent of `lineage` depend on. */
export function buildScope(lineage: Lineage, settings: ScopeSettings): Scope {
  const { cwd, root, home, folder, config } = settings;
  const { ask, deny, extraDirs, outsideBlocks, sandbox } = config.policy;
  const { tools: { only, denied, names }, profile: { memoryDir }, shellDir, activation } = lineage.at(-1)!;
  const worktree = findAgentWorktree(lineage);
  const workspace = worktree?.path ?? cwd;
  const canWrite = WRITE_TOOLS.some((tool) => names.includes(tool) && !removesTool(deny, tool));
  // A slash command's disallowed tools also apply to its agent's children.
  const deniedByCommands = lineage.flatMap(({ activation }) => activation?.commands?.deny ?? []);
  const mode = resolveAgentMode(lineage, settings);
  const isForbidden = (tool: string): boolean => removesTool([...deny, ...ask, ...deniedByCommands, ...denied], tool);
  return {
    workspace,
    session: cwd,
    root,
    home,
    mode,
    allow: listAllowRules(lineage, config),
    ask,
    deny: [...deny, ...deniedByCommands, ...denied.filter((rule) => rule.specifier !== undefined)],
    only,
    shellDir: shellDir ?? workspace,
    extraDirs,
    readable: [
      ...config.skills.filter(({ isCommand }) => !isCommand).map(({ dir }) => dir),
      ...activation?.commands?.readable ?? [],
      `${folder}/patches`,
      `${folder}/logs`,
      ...memoryDir ? [memoryDir] : [],
    ],
    memoryDir: canWrite ? memoryDir : undefined,
    protectedTrees: worktree ? [root, worktree.mainRoot] : [],
    outsideBlocks,
    ...sandbox &&
      { sandbox, mayNotEdit: mode === "plan" || ["Write", "Edit"].every(isForbidden), mayNotRead: isForbidden("Read") },
  };
}
