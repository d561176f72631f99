import { basename, delimiter, dirname, join, resolve } from "node:path";
import type { Env } from "../../core/data.ts";
import type { Undiffed } from "../core/coverage.ts";
import { readBlobIds } from "../core/diff/content.ts";
import { type FileChange, parseDiff } from "../core/diff/diff.ts";
import { withVersion } from "../core/diff/versions.ts";
import { exists, makePrivateDir, makeScratchDir, remove, tryStat } from "../../host/files.ts";
import { readAttribute } from "./attributes.ts";
import { hiddenText } from "./content.ts";
import { Git } from "../../host/git/git.ts";
import { requireUtf8Name } from "../../host/undecoded_names.ts";

/** These override whatever a user's configuration would do to a diff, so that every shard sees the same one. */
export const PLAIN_DIFF = [
  "diff",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--no-relative",
  "--src-prefix=a/",
  "--dst-prefix=b/",
  "--find-renames",
  "--unified=3",
  "--inter-hunk-context=0",
  "--diff-algorithm=myers",
  "--indent-heuristic",
  "--submodule=short",
  "--ignore-submodules=dirty",
  "-O/dev/null",
];
const NAMES_ONLY = ["--name-only", "-z", "--no-renames", "--ignore-submodules=none"];
const UNTRACKED = ["ls-files", "--others", "--exclude-standard", "-z"];
/** Tracked files that have changed on disk, if only in size, or that git cannot find. */
const TOUCHED = ["ls-files", "--modified", "-z"];
const PLAIN_CONFIG = Object.entries({
  "core.abbrev": "7",
  "core.quotePath": "false",
  "diff.suppressBlankEmpty": "false",
});
const SCRATCH_CONFIG = Object.entries({
  "core.splitIndex": "false",
  "core.ignoreStat": "false",
  "core.sparseCheckout": "false",
  "diff.autoRefreshIndex": "true",
  "core.safecrlf": "false",
  "core.looseCompression": "0",
});
/** A ref under `refs/replace` would show other content than a push carries. */
const PLAIN_ENV = { GIT_LITERAL_PATHSPECS: "1", GIT_NO_REPLACE_OBJECTS: "1" };

const MAX_PATH_CHARS = 50_000;

export interface Change {
  /** The merge base. */
  base: string;
  head: string;
  files: FileChange[];
  undiffed: Undiffed[];
}

/**
 * All that differs between the merge base with `ref` and the work tree, less the untracked files whose absolute paths
 * `isLeftOut` accepts. The repository is left as it was.
 */
export async function changeSince(
  ref: string,
  root: string,
  env: Env,
  isLeftOut: (path: string) => boolean,
): Promise<Change> {
  const repository = new Git(root, env).with(PLAIN_ENV, PLAIN_CONFIG);
  const base = await repository.findMergeBase(ref, "--base");
  const head = (await repository.run(["rev-parse", "HEAD"])).trim();
  const scratch = makeScratchDir();
  try {
    const git = await writingTo(scratch, repository, env);
    // Read before the index takes in untracked files, which may replace what is staged.
    const [staged, listing] = await Promise.all([
      namesIn(git, ["--cached", head]).then((names) => readDiff(git, ["--cached", base], names)),
      git.runWithWarnings(UNTRACKED),
    ]);
    const untracked = listing.output.split("\0").filter((file) => file && !isLeftOut(join(root, file)));
    const unignored = await findIgnoredAt(base, git, untracked, join(scratch, "ignores"));
    const denied = new Set(untracked.filter((file) => isClosed(join(root, file))));
    const others = untracked.filter((file) => !denied.has(file) && !unignored.includes(file));
    for (const file of others) requireUtf8Name(join(root, file), file);
    const leftOut = (file: string): Undiffed | undefined => {
      if (file.endsWith("/")) return { file, reason: "a nested repository", kind: "no-text" };
      return isEmptyFile(join(root, file)) ? { file, reason: "empty and untracked", kind: "excluded" } : undefined;
    };
    await updateIndex(git, ["--add", "--replace"], others.filter((file) => !leftOut(file)));
    await distrustIndex(git);
    const touched = (await git.run(TOUCHED)).split("\0").filter(Boolean);
    const unreachable = touched.filter((file) => isClosed(join(root, file)));
    // git would take them for deleted.
    await updateIndex(git, ["--skip-worktree"], unreachable);

    // Each of these looks at every file of the work tree.
    const [onDisk, committed, named] = await Promise.all([
      readDiff(git, [base]),
      namesIn(git, [head]).then((names) => readDiff(git, [base, head], names)),
      namesIn(git, [base]),
    ]);
    const files = withVersion(withVersion(onDisk, committed, "committed"), staged, "staged");
    const undiffed: Undiffed[] = [
      ...others.flatMap((file) => leftOut(file) ?? []),
      ...furtherFiles(named, files).map((file) => ({
        file,
        reason: "a submodule with uncommitted changes",
        kind: "no-text" as const,
      })),
      ...unignored.map((file) => ({ file, reason: "untracked, and ignored by the base", kind: "excluded" as const })),
      ...listUnreadable(root, listing.warnings, [...denied, ...unreachable]),
      ...await filteredFiles(git, files, touched),
    ];
    return { base, head, files, undiffed };
  } finally {
    remove(scratch);
  }
}

/** Those of `files` that the `.gitignore` files of `base` cover. A change must not expose a job's `.env` by editing them. */
async function findIgnoredAt(base: string, git: Git, files: readonly string[], scratch: string): Promise<string[]> {
  const isIgnoreFile = (path: string): boolean => basename(path) === ".gitignore";
  if (!files.length || ![...await namesIn(git, [base]), ...files].some(isIgnoreFile)) return [];
  const gitDir = (await git.run(["rev-parse", "--absolute-git-dir"])).trimEnd();
  makePrivateDir(scratch);
  const variables = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: scratch,
    GIT_INDEX_FILE: `${scratch}.index`,
    GIT_LITERAL_PATHSPECS: "0",
  };
  const atBase = (await git.withoutFilters()).in(scratch).with(variables);
  await atBase.run(["read-tree", base]);
  const ignoreFiles = (await atBase.run(["ls-files", "-z"])).split("\0").filter(isIgnoreFile);
  await atBase.run(["checkout-index", "-z", "--stdin"], ignoreFiles.join("\0"));
  const input = files.map((file) => `./${file}`).join("\0");
  const ignored = await atBase.attempt(["check-ignore", "--no-index", "-z", "--stdin"], input) ?? "";
  return ignored.split("\0").filter(Boolean).map((file) => file.slice("./".length));
}

export async function updateIndex(git: Git, flags: string[], files: string[]): Promise<void> {
  if (files.length) await git.run(["update-index", ...flags, "-z", "--stdin"], files.join("\0"));
}

/** Makes git look at the files that it has been told to assume unchanged. A sparse checkout's absent ones stay so. */
async function distrustIndex(git: Git): Promise<void> {
  const entries = (await git.run(["ls-files", "-v", "-z"])).split("\0");
  const marked = (tag: RegExp): string[] => entries.filter((entry) => tag.test(entry)).map((entry) => entry.slice(2));
  await updateIndex(git, ["--no-assume-unchanged"], marked(/^[a-z]/));
  await updateIndex(git, ["--no-skip-worktree"], marked(/^s/i).filter((file) => exists(join(git.dir, file))));
}

/** The files in `named` that `known` does not have. */
function furtherFiles(named: ReadonlySet<string>, known: readonly FileChange[]): string[] {
  const seen = new Set(known.flatMap(({ path, oldPath }) => [path, oldPath]));
  return [...named].filter((file) => !seen.has(file));
}

async function namesIn(git: Git, range: string[]): Promise<Set<string>> {
  return new Set((await git.run([...PLAIN_DIFF, ...NAMES_ONLY, ...range, "--"])).split("\0").filter(Boolean));
}

/** Whether this user may not read the file, or its folder. */
function isClosed(path: string): boolean {
  try {
    if (Deno.lstatSync(path).isFile) Deno.openSync(path).close();
    return false;
  } catch (error) {
    return error instanceof Deno.errors.PermissionDenied;
  }
}

/** The folders that git cannot list, of which it only warns, and each of `unreachable` or the folder that hides it. */
function listUnreadable(root: string, stderr: string, unreachable: readonly string[]): Undiffed[] {
  const warnings = stderr.split(/^warning: could not open directory '/m).slice(1);
  const paths = new Set([
    ...warnings.map((warning) => warning.replace(/': [^'\n]*(?:\n[^]*)?$/, "")),
    ...unreachable.map((file) => tryStat(join(root, file)) ? file : `${dirname(file)}/`),
  ]);
  return [...paths].map((file) => ({
    file,
    reason: `a ${file.endsWith("/") ? "folder" : "file"} that cannot be read`,
    kind: "unreadable",
  }));
}

/**
 * A diff shows what a filter stores, which may be a pointer or a cipher. It is still sent, or an attribute could hide it.
 * A filter may also drop an edit, so that a `touched` file has no diff at all.
 */
async function filteredFiles(git: Git, files: readonly FileChange[], touched: readonly string[]): Promise<Undiffed[]> {
  const paths = new Set(files.map(({ path }) => path));
  const withoutDiff = touched.filter((path) => !paths.has(path)).map((path) => ({ path }));
  const filters = await readAttribute(git, "filter", [...files.filter(({ binary }) => !binary), ...withoutDiff]);
  return [...filters].map(([file, name]) => ({
    file,
    reason: `behind the filter ${name}: only its stored form is reviewed`,
    kind: "no-text",
  }));
}

/** It has nothing to review, and is often this very command's redirected output. A link is never empty. */
function isEmptyFile(path: string): boolean {
  return tryStat(path)?.size === 0 && !Deno.lstatSync(path).isSymlink;
}

/** The same repository with a copy of its index, and a store of its own for new objects. */
async function writingTo(scratch: string, git: Git, env: Env): Promise<Git> {
  const index = (await git.run(["rev-parse", "--git-path", "index"])).trimEnd();
  copyIndex(resolve(git.dir, index), join(scratch, "index"));
  const variables = { GIT_INDEX_FILE: join(scratch, "index"), ...await redirectObjects(scratch, git, env) };
  return git.with(variables, SCRATCH_CONFIG);
}

/** The variables under which git reads the repository's objects, and writes new ones to `scratch`. */
export async function redirectObjects(scratch: string, git: Git, env: Env): Promise<Env> {
  const objects = resolve(git.dir, (await git.run(["rev-parse", "--git-path", "objects"])).trimEnd());
  const stores = [JSON.stringify(objects), env.GIT_ALTERNATE_OBJECT_DIRECTORIES].filter(Boolean);
  return { GIT_OBJECT_DIRECTORY: scratch, GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.join(delimiter) };
}

/** git trusts an entry only if it is older than the index, so the copy keeps the original's time. */
function copyIndex(from: string, to: string): void {
  const mtime = tryStat(from)?.mtime;
  if (!mtime) return;
  Deno.copyFileSync(from, to);
  Deno.utimeSync(to, mtime, mtime);
}

/**
 * What `git diff` says of `range`, for all files or `only` some. A change could hide its source with `*.py -diff` in
 * `.gitattributes`, so only content makes a file binary.
 */
async function readDiff(git: Git, range: string[], only?: ReadonlySet<string>): Promise<FileChange[]> {
  if (only?.size === 0) return [];
  // The index has no one version of a file with a conflict.
  const command = [...PLAIN_DIFF, ...range.includes("--cached") ? ["--diff-filter=u"] : [], ...range];
  const files = parseDiff(await git.run([...command, "--"]), "git diff")
    .filter(({ path, oldPath }) => !only || only.has(path) || only.has(oldPath));
  for (const file of files) {
    if (file.binary && readBlobIds(file)[1]) requireUtf8Name(join(git.dir, file.path), file.path);
  }
  const texts = await diffAsText(git, command, await hiddenText(git, files, range.length === 1));
  // git compares bytes, so its diff of UTF-16 cannot be read, and no secret in it could be found.
  const withNul = [...texts].filter(([, { hunks }]) =>
    hunks.some(({ lines }) => lines.some(({ text }) => text.includes("\0")))
  )
    .map(([file]) => file);
  const decoded = withNul.length ? await (await import("./patch.ts")).revealText(withNul, "git diff", git) : [];
  for (const [file, text] of decoded) if (text.hunks.length) texts.set(file, text);
  return files.map((file) => texts.get(file) ?? file);
}

/** What `command` shows of each of `files` when git is told that they are text. */
async function diffAsText(
  git: Git,
  command: string[],
  files: readonly FileChange[],
): Promise<Map<FileChange, FileChange>> {
  const texts = new Map<FileChange, FileChange>();
  const read = async (batch: readonly FileChange[], flags: string[] = []): Promise<void> => {
    const paths = new Set(batch.flatMap(({ oldPath, path }) => [oldPath, path]));
    const patch = await git.run([...command, ...flags, "--text", "--", ...paths]);
    const byPath = Map.groupBy(parseDiff(patch, "git diff"), ({ path }) => path);
    for (const file of batch) {
      // The paths also match a folder or a link that has taken this file's place, and those are listed already.
      const same = byPath.get(file.path)?.find(({ header }) => file.header.every((line, i) => line === header[i]));
      if (same) texts.set(file, same);
    }
  };
  const renamed = files.filter(({ oldPath, path }) => oldPath !== path);
  for (const batch of cutIntoBatches(files.filter(({ oldPath, path }) => oldPath === path))) {
    await read(batch, ["--no-renames"]);
  }
  for (const batch of cutIntoBatches(renamed)) await read(batch);
  // Among fewer files, git may pair the old and new names differently.
  for (const file of renamed) if (!texts.has(file)) await read([file]);
  return texts;
}

/** Groups whose paths fit on one command line. */
function cutIntoBatches(files: readonly FileChange[]): FileChange[][] {
  let chars = 0;
  const batches = Map.groupBy(
    files,
    ({ oldPath, path }) => Math.floor((chars += oldPath.length + path.length) / MAX_PATH_CHARS),
  );
  return [...batches.values()];
}
