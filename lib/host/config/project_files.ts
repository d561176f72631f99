import { join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { Env } from "../../core/data.ts";
import { within } from "../../core/permissions/paths.ts";
import type { ConfigSource } from "../../core/runs/config.ts";
import { makeScratchDir, remove } from "../files.ts";
import { Git, SUBMODULE_MODE, SYMLINK_MODE } from "../git/git.ts";

/** Where the project's configuration really lies: in the checkout, or in an export of a trusted ref. */
export interface ProjectFiles {
  /** Where to read the checkout's `path`. */
  onDisk(path: string): string;
  /** Makes every file of the ref present, not only its configuration. */
  complete(): Promise<void>;
  /** Makes the checkout's `path` present, if the ref has it. */
  provide(path: string): Promise<void>;
  dispose(): void;
}

/** Reads the files where they are. */
export const CHECKOUT: ProjectFiles = {
  onDisk: (path) => path,
  complete: () => Promise.resolve(),
  provide: () => Promise.resolve(),
  dispose() {},
};

/** The same place under `to` as `path` has under `from`. A path outside `from` stays as it is. */
function moveToRoot(path: string, from: string, to: string): string {
  const inside = within(from, path);
  return inside === undefined ? path : join(to, inside);
}

/** Serves paths under the workspace's `root` from `project`, whose own root is `projectRoot`. */
export function remapProjectFiles(project: ProjectFiles, projectRoot: string, root: string): ProjectFiles {
  const moved = (path: string): string => moveToRoot(path, root, projectRoot);
  return { ...project, onDisk: (path) => project.onDisk(moved(path)), provide: (path) => project.provide(moved(path)) };
}

const CONFIG_PATH = /(^|\/)(\.claude(\/.*)?|CLAUDE(\.local)?\.md|(AGENTS|REVIEW)\.md|\.mcp\.json)$/is;

/** Whether a path from the repository's root is one that configuration is read from. */
export function isConfigPath(path: string): boolean {
  return CONFIG_PATH.test(path);
}

/** The files of the project in `root`, as `source` has them. */
export async function openProjectFiles(source: ConfigSource, root: string, env: Env): Promise<ProjectFiles> {
  if (source.kind === "work-tree") return CHECKOUT;
  if (source.kind === "ref") return await exportRef(source, root, env);
  // Nothing can exist below /dev/null.
  return { ...CHECKOUT, onDisk: (path) => within(root, path) === undefined ? path : join("/dev/null", path) };
}

/** Exports the configuration of a commit to a temporary folder. The work tree and the index are not touched. */
async function exportRef(
  { ref, commit }: { ref: string; commit: string },
  root: string,
  env: Env,
): Promise<ProjectFiles> {
  const repository = await new Git(root, env).withoutFilters();
  const gitDir = (await repository.run(["rev-parse", "--absolute-git-dir"])).trimEnd();

  const scratch = makeScratchDir();
  const tree = join(scratch, "tree");
  Deno.mkdirSync(tree);
  // With the export as the work tree, the change's own .gitattributes cannot alter what is written.
  const git = repository.in(tree).with(
    { GIT_DIR: gitDir, GIT_WORK_TREE: tree, GIT_INDEX_FILE: join(scratch, "index") },
    [["core.sparseCheckout", "false"], ["core.splitIndex", "false"], ["core.autocrlf", "false"]],
  );
  let fullExport: Promise<unknown> | undefined;
  /** The mode of each file of the ref that is not configuration. */
  const otherModes = new Map<string, string>();
  let lastExport: Promise<unknown> = Promise.resolve();
  const files: ProjectFiles = {
    onDisk: (path) => moveToRoot(path, root, tree),
    complete: async () =>
      void await (fullExport ??= lastExport.then(() => git.run(["checkout-index", "--all", "--force"]))),
    async provide(path): Promise<void> {
      const name = within(root, path) ?? "";
      const steps = name.split("/").map((_, i, all) => all.slice(0, i + 1).join("/"));
      if (fullExport || steps.some((step) => otherModes.get(step) === SYMLINK_MODE)) return await files.complete();
      if (otherModes.delete(name)) lastExport = lastExport.then(() => git.run(["checkout-index", "--", name]));
      await lastExport;
    },
    dispose: () => remove(scratch),
  };
  try {
    await git.run(["read-tree", commit]);
    const all = await git.listEntries();
    const entries = all.filter(({ path }) => isConfigPath(path));
    for (const { mode, path } of all) if (!isConfigPath(path)) otherModes.set(path, mode);
    // Its settings would be missing from the export, and their rules and hooks with them.
    if (entries.some(({ mode, path }) => mode === SUBMODULE_MODE && path === ".claude")) {
      throw new BadInput(`--config-ref: .claude is a submodule in ${ref}, so its files cannot be read from there`);
    }
    if (entries.some(({ mode }) => mode === SYMLINK_MODE)) await files.complete();
    else if (entries.length) {
      await git.run(
        ["checkout-index", "-z", "--stdin"],
        entries.map(({ path }) => path).join("\0"),
      );
    }
    return files;
  } catch (error) {
    files.dispose();
    throw error;
  }
}

/** The folder in which a project's hooks and MCP servers run. */
export async function runnableDir(project: ProjectFiles, projectDir: string): Promise<string> {
  await project.complete();
  return project.onDisk(projectDir);
}
