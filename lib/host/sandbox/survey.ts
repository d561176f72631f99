import { basename, dirname, join } from "node:path";
import type { Env } from "../../core/data.ts";
import { isUnder } from "../../core/permissions/paths.ts";
import { accessIn, type Layout } from "../../core/sandbox/mounts.ts";
import type { SandboxPlan } from "../../core/sandbox/plan.ts";
import { entriesOrNone, remove, tryStat } from "../files.ts";
import { findHomeDir } from "../places.ts";
import type { GitPathFinder } from "./git_paths.ts";
import type { Guard } from "./guards.ts";
import { scan } from "./scan.ts";
import { type Trace, trace } from "./trace.ts";

/** How deep to look for links that lead out of a protected folder, as `.claude/agents/a.md` or a hook may. */
const LINK_DEPTHS: Record<string, number> = { ".claude": 2, hooks: 1 };

export interface Site {
  workspace: string;
  /** Where the command starts. */
  start: string;
  env: Env;
  git: GitPathFinder;
  /** deputy's own files for the sandbox, and within them the command's temporary folder. */
  scratch: string;
  tmp: string;
}

/** Resolves a plan's paths and patterns against the files that exist now. */
export async function survey(plan: SandboxPlan, site: Site): Promise<{ layout: Layout; guards: Guard[] }> {
  const workspace = trace(site.workspace).real;
  const granted = realPaths(plan.writable);
  const git = await site.git.find(workspace, granted);
  const mayCommit = isUnder(granted, workspace);
  const writable = [...new Set([...granted, ...mayCommit ? realPaths(git.stores) : []])];
  const { denyRead, denyWrite } = plan;
  const roots = [...new Set([workspace, ...granted, ...realPaths(plan.addedDirs ?? [])])];
  const matches = scan({ denyRead, denyWrite, writable, roots, home: findHomeDir(site.env) });

  const named = [...new Set([...plan.neverWritable, ...git.neverWritable])];
  const fixed = [...named, ...named.flatMap((path) => linksIn(path, LINK_DEPTHS[basename(path)] ?? 0))].map(trace);
  const readOnly = [...fixed, ...matches.denyWrite.map(trace)];
  // The sandbox has a /proc of its own, without these processes.
  const hidden = [site.scratch, ...plan.hidden, ...matches.denyRead].map(trace)
    .filter(({ real }) => !/^\/proc\/\d/.test(real) && real !== "/dev/null");
  const readable = realPaths(plan.allowRead);
  const needed = [...roots, site.start, site.tmp, ...writable, ...readable, ...realPaths(git.stores)];
  const layout: Layout = {
    workspace,
    writable: [...writable, site.tmp],
    readOnly: readOnly.filter(isThere).map(({ real }) => real),
    hidden: hidden.filter(isThere).map(({ real, kind }) => ({ path: real, isFolder: kind === "folder" })),
    readable,
    pinned: [],
    ...!writable.includes("/tmp") && !writable.includes("/") && workspace !== "/tmp" &&
      { tmp: { folder: site.tmp, shown: showInTmp([...needed, ...pathsIn(site.env)], site.tmp) } },
  };
  const findAccess = accessIn(layout);
  const guards = [
    ...fixed.flatMap(({ real, missingBelow }) => missingBelow ? [{ path: real, folder: missingBelow }] : []),
    ...[...readOnly, ...hidden].flatMap(({ links }) => links)
      .map(({ path, target }) => ({ path, folder: dirname(path), link: target })),
  ].filter(({ folder }) => findAccess(folder) === "write");
  return { layout: { ...layout, pinned: guards.map(({ folder }) => folder) }, guards };
}

function isThere({ kind }: Trace): boolean {
  return !!kind;
}

function realPaths(paths: string[]): string[] {
  return paths.filter(tryStat).map((path) => Deno.realPathSync(path));
}

function linksIn(folder: string, depth: number): string[] {
  return (depth ? entriesOrNone(folder) : []).flatMap(({ name, isSymlink, isDirectory }) =>
    isSymlink ? [join(folder, name)] : isDirectory ? linksIn(join(folder, name), depth - 1) : []
  );
}

/** What variables such as PATH and HOME name in /tmp, and the programs that a folder of PATH there links to. */
function pathsIn(env: Env): string[] {
  const inTmp = (value = ""): string[] => value.split(":").filter((path) => path.startsWith("/tmp/"));
  return [...Object.values(env).flatMap(inTmp), ...inTmp(env.PATH).flatMap((folder) => linksIn(folder, 1))];
}

/** The entries of /tmp that hold `paths`. Clears their places in the private folder, and copies links there. */
function showInTmp(paths: string[], folder: string): string[] {
  const shown = new Set<string>();
  for (const { real, links } of [...new Set(paths)].map(trace)) {
    for (const { path, target } of links.filter(({ path }) => dirname(path) === "/tmp")) {
      remove(join(folder, basename(path)));
      Deno.symlinkSync(target, join(folder, basename(path)));
    }
    for (const path of [real, ...links.map(({ path }) => dirname(path))]) {
      if (path.startsWith("/tmp/")) shown.add(path.split("/", 3).join("/"));
    }
  }
  const present = [...shown].filter(tryStat);
  for (const entry of present) {
    const place = join(folder, basename(entry));
    const { links, kind } = trace(place);
    if (links.length || (kind && kind !== trace(entry).kind)) remove(place);
  }
  return present;
}
