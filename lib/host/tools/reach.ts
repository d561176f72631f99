/** Lists the files that a shell command could touch (its reach), and keeps those that affect its permission. */
import { isAbsolute, join, resolve } from "node:path";
import type { Env } from "../../core/data.ts";
import type { Probe, ProbeBelow } from "../../core/permissions/shell/decide.ts";
import { covers, within } from "../../core/permissions/paths.ts";
import { isMisreadable, passesTests, type Reach } from "../../core/permissions/reach.ts";
import { matchesWildcard } from "../../core/permissions/rule.ts";
import type { Located } from "../../core/permissions/scope.ts";
import { decodeVerbatim } from "../../core/text/decode.ts";
import { tryStat } from "../files.ts";
import { listByGit, refuseUnknownReach } from "./git_reach.ts";
import { locate, resolveLinks } from "./locate.ts";
import { isUndecoded, refuseUndecoded } from "../undecoded_names.ts";
import { createCommand } from "../programs.ts";

const MAX_FILES = 500_000;
const MAX_LINKS_OUT = 1000;

/** The environment that the command would have, and where deputy's ripgrep is. */
export interface Listers {
  env: Env;
  ripgrep(): Promise<string>;
  /** Whether a file below a folder counts. By default all do. */
  isListed?(file: Located): boolean;
}

/**
 * What `locate` finds and, for a probe with a reach, what lies below: the first file that each rule protects and, where
 * the names are passed on, the first that could be misread and the links that lead out of the folder.
 */
export async function locateWithReach(probe: Probe, listers: Listers): Promise<Located[]> {
  const { below } = probe;
  const located = locate(probe);
  if (!below) return located;
  const found: Located[] = [];
  for (const start of located) {
    found.push({ ...start, isSearched: true });
    if (below.reach.by === "unknown") refuseUnknownReach(start, below);
    else if (tryStat(start.real)?.isDirectory) {
      found.push(...keepRelevantFiles(await filesBelow(start, below, listers), start, below, listers));
    }
  }
  return found;
}

function keepRelevantFiles(
  files: Iterable<Located>,
  start: Located,
  { reach, protections }: ProbeBelow,
  { isListed }: Listers,
): Located[] {
  const kept: Located[] = [];
  let [unmet, count, hasMisreadable] = [protections, 0, false];
  for (const file of files) {
    if (++count > MAX_FILES || kept.length > MAX_LINKS_OUT) {
      throw new Error(`${start.path} holds too many files to check; name a smaller folder`);
    }
    if (isListed?.(file) === false) continue;
    if (protections.length && followsLinks(reach)) refuseUndecoded(file.path);
    const names = [...new Set([file.real, resolve(file.path)])];
    const left = unmet.filter((patterns) => !names.some((name) => covers(patterns, name)));
    const misleads: boolean = !!reach.isPassedOn && !hasMisreadable &&
      isMisreadable(file.path.slice(start.path.length));
    const leadsOut = reach.isPassedOn && within(start.real, file.real) === undefined;
    if (left.length < unmet.length || misleads || leadsOut) kept.push({ ...file, isFile: true });
    hasMisreadable ||= misleads;
    unmet = left;
  }
  return kept;
}

async function filesBelow(start: Located, below: ProbeBelow, listers: Listers): Promise<Iterable<Located>> {
  const { reach, from } = below;
  // Patterns are matched against paths as the command spells them.
  const spelled = from !== undefined && start.path.startsWith(`${from}/`)
    ? start.path.slice(from.length + 1)
    : start.path;
  if (reach.by === "walk") return listByWalking(start, spelled, reach, below);
  const files = reach.by === "rg"
    ? await listByRipgrep(start, spelled, reach.options, below.cwd, listers)
    : reach.by === "git" && await listByGit(start, reach, below, listers.env);
  const { isPassedOn } = reach;
  if (!files) return listByWalking(start, spelled, { by: "walk", isPassedOn }, below);
  return isPassedOn ? files.map(({ path }) => ({ path, real: resolveLinks(path) })) : files;
}

/** Undefined when ripgrep cannot tell. */
async function listByRipgrep(
  start: Located,
  spelled: string,
  options: string[],
  cwd: string,
  { env, ripgrep }: Listers,
): Promise<Located[] | undefined> {
  if (!tryStat(cwd)?.isDirectory) return undefined;
  const { code, stdout } = await createCommand(await ripgrep(), {
    args: ["--files", "--null", ...options, "--", spelled],
    cwd,
    env: env as Record<string, string>,
    stdin: "null",
  }).output();
  // Exit code 1 means that there are no files.
  if (code > 1) return undefined;
  return decodeVerbatim(stdout).split("\0").filter(Boolean).map((name) => ({
    path: isAbsolute(name) ? name : `${cwd}/${name}`,
    real: join(start.real, name.slice(spelled.length)),
  }));
}

function listByWalking(
  start: Located,
  spelled: string,
  reach: Reach & { by: "walk" },
  { protections }: ProbeBelow,
): Generator<Located> {
  return walk(start, spelled, reach, { seen: new Set(), isGuarded: protections.length > 0 });
}

function followsLinks(reach: Reach): boolean {
  return !!reach.isPassedOn || (reach.by === "walk" && !!reach.followsLinks);
}

/** `seen` gains each folder that is entered. `isGuarded` if some rule protects files. */
function* walk(
  folder: Located,
  spelled: string,
  reach: Reach & { by: "walk" },
  state: { seen: Set<string>; isGuarded: boolean },
): Generator<Located> {
  const { skipped = [], followsLinks, isPassedOn } = reach;
  // A folder whose name is passed on may be searched or removed whole.
  const tests = isPassedOn && passesTests(reach.tests ?? [], spelled, "d") ? [] : reach.tests ?? [];
  // A folder that links lead to is walked once with its tests, and once whole.
  const visit = `${tests.length} ${folder.real}`;
  if (state.seen.has(visit)) return;
  state.seen.add(visit);
  for (const { name, isDirectory, isSymlink } of listableEntries(folder.real)) {
    const [path, inner] = [`${folder.path}/${name}`, spelled.endsWith("/") ? spelled + name : `${spelled}/${name}`];
    // The command's filters see the real bytes of such a name, so they are not trusted to leave it out.
    if (state.isGuarded && isUndecoded(`${folder.real}/${name}`)) {
      const real = join(folder.real, name);
      if (isDirectory) refuseUndecoded(real);
      yield { path, real };
      continue;
    }
    const passes = passesTests(tests, inner, isSymlink && !followsLinks ? "l" : "f");
    if (isSymlink && !followsLinks && !(isPassedOn && passes)) continue;
    const real = isSymlink ? resolveLinks(join(folder.real, name)) : join(folder.real, name);
    if (!isDirectory && !(isSymlink && tryStat(real)?.isDirectory)) {
      if (passes) yield { path, real };
    } else if (!skipped.some((pattern) => matchesWildcard(pattern, name))) {
      yield* walk({ path, real }, inner, { ...reach, tests: isSymlink && !followsLinks ? [] : tests }, state);
    }
  }
}

/** Sorted, so that a run repeats. The command cannot list a folder that deputy may not. */
export function listableEntries(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1);
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied || error instanceof Deno.errors.NotFound) return [];
    throw error;
  }
}
