import { basename, dirname, join, resolve } from "node:path";
import { type Env, getOrInsert } from "../../core/data.ts";
import { entriesOrNone, readLoosely, repositoryRoot, tryStat } from "../files.ts";
import { Git } from "../git/git.ts";
import { findHomeDir } from "../places.ts";

const PATH_KEYS = String.raw`^(core\.hookspath|include(if\..*)?\.path)$`;

/** A setting of git's that names a path, and the file that holds it. */
interface PathSetting {
  key: string;
  value: string;
  origin: string;
}

export interface GitPaths {
  /** What a commit in the workspace writes to. */
  stores: string[];
  /** What could make a git outside the sandbox run a program. They need not exist. */
  neverWritable: string[];
}

/** Finds git's own files for the checkouts that a command may write, with their submodules and worktrees. */
export class GitPathFinder {
  private readonly settings = new Map<string, Promise<PathSetting[]>>();

  constructor(private readonly env: Env) {}

  async find(workspace: string, writable: string[]): Promise<GitPaths> {
    const home = findHomeDir(this.env);
    const own = [join(home, ".gitconfig"), join(this.env.XDG_CONFIG_HOME || join(home, ".config"), "git/config")];
    const found = new Set([...own, ...this.env.GIT_CONFIG_GLOBAL ? [resolve(this.env.GIT_CONFIG_GLOBAL)] : []]);
    const folders = writable.filter((path) => tryStat(path)?.isDirectory);
    // The loop adds to this set as it finds submodules.
    const checkouts = new Set(folders.flatMap((folder) => [folder, repositoryRoot(folder) ?? folder]));
    const seen = new Set<string>();
    for (const checkout of checkouts) {
      if (tryStat(checkout)?.isDirectory) {
        const real = Deno.realPathSync(checkout);
        if (seen.has(real)) continue;
        seen.add(real);
      }
      const dotGit = join(checkout, ".git");
      if (tryStat(dotGit)?.isFile) found.add(dotGit);
      const gitDir = findGitDir(checkout);
      const commonDir = findCommonDir(gitDir);
      for (const path of storeFiles(commonDir)) found.add(path);
      if (!tryStat(join(gitDir, "HEAD"))) continue;
      for (const path of linkedCheckouts(commonDir)) found.add(join(path, ".git"));
      for (const path of listSubmodules(checkout)) checkouts.add(path);
      for (const { key, value, origin } of await this.loadSettingsCached(gitDir, commonDir)) {
        if (key === "core.hookspath") found.add(hooksFolder(resolve(checkout, value)));
        else found.add(resolve(dirname(origin), value));
      }
    }
    const gitDir = findGitDir(repositoryRoot(workspace) ?? workspace);
    const stores = [gitDir, findCommonDir(gitDir)].filter((dir) => tryStat(join(dir, "HEAD")));
    return { stores, neverWritable: [...found] };
  }

  /** git is asked again only when the repository's config has changed. */
  private loadSettingsCached(gitDir: string, commonDir: string): Promise<PathSetting[]> {
    const key = `${gitDir}\0${readRegularFile(join(commonDir, "config"))}\0${
      readRegularFile(join(gitDir, "config.worktree"))
    }`;
    return getOrInsert(this.settings, key, () => this.readSettings(gitDir));
  }

  private async readSettings(gitDir: string): Promise<PathSetting[]> {
    const args = ["config", "-z", "--show-origin", "--type=path", "--get-regexp", PATH_KEYS];
    // A machine without git has no hooks to run.
    const listed = await new Git("/", this.env, { GIT_DIR: gitDir }, []).attempt(args).catch(() => "");
    // Each setting is two fields: its origin, and its key and value on two lines.
    const fields = (listed ?? "").split("\0");
    return fields.flatMap((entry, i) => {
      const [key = "", ...lines] = entry.split("\n");
      const value = lines.join("\n");
      return i % 2 && value ? [{ origin: (fields[i - 1] ?? "").replace(/^file:/, ""), key, value }] : [];
    });
  }
}

/** Empty for anything but a regular file: reading a pipe would never end. */
function readRegularFile(path: string): string {
  try {
    return tryStat(path)?.isFile ? readLoosely(path).trimEnd() : "";
  } catch {
    return "";
  }
}

/** The values of `key` in a file of git's settings, in any section. */
function readValues(file: string, key: string): string[] {
  return readRegularFile(file).split("\n").flatMap((line) => {
    const [name = "", ...rest] = line.split("=");
    const value = rest.join("=").trim().replace(/^"|"$/g, "");
    return name.trim() === key && value ? [value] : [];
  });
}

function findGitDir(checkout: string): string {
  return resolve(checkout, /^gitdir: (.+)/.exec(readRegularFile(join(checkout, ".git")))?.[1] ?? ".git");
}

function findCommonDir(gitDir: string): string {
  return resolve(gitDir, readRegularFile(join(gitDir, "commondir")));
}

function foldersIn(folder: string): string[] {
  return entriesOrNone(folder).filter(({ isDirectory }) => isDirectory).map(({ name }) => join(folder, name));
}

/** The protected files of a repository's folder, and of the folders that it keeps for worktrees and submodules. */
function storeFiles(store: string): string[] {
  const perCheckout = (dir: string): string[] => [
    join(dir, "commondir"),
    join(dir, "config.worktree"),
    ...tryStat(join(dir, "modules")) ? moduleFiles(join(dir, "modules")) : [join(dir, "modules")],
  ];
  // One without `commondir` is still being made.
  const worktrees = foldersIn(join(store, "worktrees")).filter((dir) => tryStat(join(dir, "commondir")));
  return [join(store, "config"), join(store, "hooks"), ...[store, ...worktrees].flatMap(perCheckout)];
}

/** A submodule's name may hold slashes. */
function moduleFiles(folder: string): string[] {
  return foldersIn(folder).flatMap((dir) => {
    if (!tryStat(join(dir, "HEAD")) && !tryStat(join(dir, "config"))?.isFile) return moduleFiles(dir);
    // `.gitmodules` says the same, but a command can rewrite that.
    const [checkout] = readValues(join(dir, "config"), "worktree");
    return [...storeFiles(dir), ...checkout ? [resolve(dir, checkout, ".git")] : []];
  });
}

function linkedCheckouts(store: string): string[] {
  return foldersIn(join(store, "worktrees")).flatMap((dir) => {
    const dotGit = readRegularFile(join(dir, "gitdir"));
    return dotGit && tryStat(resolve(dir, dotGit))?.isFile ? [dirname(resolve(dir, dotGit))] : [];
  });
}

function listSubmodules(checkout: string): string[] {
  return readValues(join(checkout, ".gitmodules"), "path").map((path) => resolve(checkout, path)).filter((path) =>
    path.startsWith(`${checkout}/`)
  );
}

/** Husky points git at `.husky/_`, whose hooks run the scripts one folder up. */
function hooksFolder(path: string): string {
  return basename(path) === "_" && basename(dirname(path)) === ".husky" ? dirname(path) : path;
}
