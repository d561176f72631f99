/** What an agent's sandboxed commands may reach, from the settings, the rules that bind it, and where it works. */
import { dirname, join } from "node:path";
import { escapeGlob, expandBraces, isUnder, type PathPattern, within } from "../permissions/paths.ts";
import { forbiddenPatterns, type Scope } from "../permissions/scope.ts";
import { WRITE_TOOLS } from "../tools/table.ts";
import type { SandboxPlan } from "./plan.ts";
import type { ListedPath, SandboxPolicy } from "../permissions/sandbox_policy.ts";

/** The paths that a run itself depends on, or that hold its credentials. */
export interface OwnPaths {
  /** deputy's state and the journal: neither read nor written, whatever the settings say. */
  secret: string[];
  /** What an agent is pointed to within those, such as the output of a background command. */
  shared: string[];
  /** deputy's cache, and configuration outside the project: read but not written. */
  fixed: string[];
  /** The usual credential files. */
  credentials: string[];
}

/** They hold the rules, hooks and servers of a later run. */
const CONFIGURATION = [".claude", ".mcp.json"];

export function planFor(scope: Scope, policy: SandboxPolicy, own: OwnPaths): SandboxPlan {
  const allowRead = policy.allowRead.flatMap((path) => addWorktreeCopy(path, scope))
    .filter((path) => !isUnder(own.secret, path));
  const unreadable = policy.denyRead.flatMap((listed) => addListedWorktreeCopy(listed, scope));
  const unwritable = policy.denyWrite.flatMap((listed) => addListedWorktreeCopy(listed, scope));
  const hidden = [...policy.hidesCredentials ? own.credentials : [], ...plainPaths(unreadable)]
    .filter((path) => !allowRead.includes(path));
  return {
    ...planWrites(scope, policy, plainPaths(unwritable), own),
    denyWrite: [...forbiddenPatterns(WRITE_TOOLS, scope), ...wildPaths(unwritable, [])],
    hidden: unique([...own.secret, ...hidden]),
    denyRead: [...forbiddenPatterns(["Read"], scope), ...wildPaths(unreadable, allowRead)],
    allowRead: unique([...own.shared, ...allowRead]),
    ...policy.bwrapPath && { bwrapPath: policy.bwrapPath },
    ...policy.socatPath && { socatPath: policy.socatPath },
    ...policy.network && { network: policy.network },
    ...policy.hiddenVariables.length > 0 && { hiddenVariables: policy.hiddenVariables },
    ...scope.extraDirs.length > 0 && { addedDirs: [...scope.extraDirs] },
  };
}

function planWrites(
  scope: Scope,
  { allowWrite }: SandboxPolicy,
  denied: string[],
  own: OwnPaths,
): Pick<SandboxPlan, "writable" | "neverWritable"> {
  const { workspace, extraDirs, protectedTrees, mayNotEdit, root, session } = scope;
  const workspaces = [workspace, ...extraDirs];
  const closed = [...denied, ...mayNotEdit ? [...workspaces, root] : []];
  const guarded = [
    ...own.secret,
    // A plugin may be tried out from the workspace itself.
    ...own.fixed.filter((path) => path !== workspace),
    ...protectedTrees,
    ...[...workspaces, ...allowWrite.filter((path) => isUnder([path], root)), ...foldersUpTo(root, session)]
      .flatMap((folder) => CONFIGURATION.map((name) => join(folder, name))),
  ];
  // A worktree lies within guarded folders, and is the one place there that can be written.
  const added = [...extraDirs, ...allowWrite].filter((path) => !isUnder(guarded, path));
  const writable = unique([workspace, ...added]).filter((path) => !isUnder(closed, path));
  // The host opens git's folder for commits, also where that lies outside the workspace.
  const opened = writable.includes(workspace) ? [...writable, join(root, ".git")] : writable;
  return { writable, neverWritable: unique([...closed, ...guarded]).filter((path) => isUnder(opened, path)) };
}

/** `folder` and those above it, as far as `root`. */
function foldersUpTo(root: string, folder: string): string[] {
  return within(root, folder) ? [folder, ...foldersUpTo(root, dirname(folder))] : [folder];
}

/** A path in the checkout also stands for its copy in the agent's worktree. */
function addWorktreeCopy(path: string, { root, workspace, session }: Scope): string[] {
  const rest = workspace === session ? undefined : within(root, path);
  return rest === undefined ? [path] : [path, join(workspace, rest)];
}

function addListedWorktreeCopy(listed: ListedPath, scope: Scope): ListedPath[] {
  return addWorktreeCopy(listed.path, scope).map((path) => ({ ...listed, path }));
}

function plainPaths(listed: readonly ListedPath[]): string[] {
  return listed.filter(({ glob }) => !glob).map(({ path }) => path);
}

function wildPaths(listed: readonly ListedPath[], exceptions: readonly string[]): PathPattern[] {
  return listed.flatMap(({ path: base, glob }) => {
    const negations = exceptions.flatMap((path) => within(base, path) || [])
      .map((rest) => `!/${escapeGlob(rest)}`).flatMap((line) => [line, `${line}/**`]);
    return (glob ? expandBraces(glob) : []).map((one) => (
      { base, glob: `/${one}`, forbids: true, ...negations.length > 0 && { negations } }
    ));
  });
}

function unique(paths: readonly string[]): string[] {
  return [...new Set(paths)];
}
