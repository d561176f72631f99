import { join, resolve } from "node:path";
import type { Env } from "../core/data.ts";
import { within } from "../core/permissions/paths.ts";
import { writeOutput } from "../host/files.ts";
import { Git } from "../host/git/git.ts";
import { messagesSince } from "../review/git/reviewed_text.ts";
import type { CaseChange } from "./changes.ts";

/** A change inside the export: its two trees, and its commit messages. */
interface Imported {
  before: string;
  after: string;
  messages: string[];
  /** A git that can read those trees. */
  git: Git;
}

/** Nothing of the user's git configuration applies, and one change always gives the same commits. */
const FIXED_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  // Before 2.32, git finds the user's configuration by these two alone.
  HOME: "/dev/null",
  XDG_CONFIG_HOME: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  ...Object.fromEntries(["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "deputy"],
    [`GIT_${role}_EMAIL`, "deputy@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ])),
};
/** Files are written byte for byte, and a case's `.gitattributes` starts no filter. */
const ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n";

/**
 * Makes the empty folder `dir` a repository that has `change` checked out, and returns its base commit. It holds the
 * files of the two sides and the commit messages, and no other object, remote or link to where they came from.
 * So submodules are empty, and files in Git LFS are pointers. `suiteFile` is left out, should the change have it.
 */
export async function exportChange(change: CaseChange, dir: string, suiteFile: string, env: Env): Promise<string> {
  const own = new Git(dir, env).with(FIXED_ENV);
  const isSha256 = change.kind === "commits" && change.head.length === 64;
  await own.run(["init", "--quiet", "--template=", ...isSha256 ? ["--object-format=sha256"] : []]);
  writeOutput(join(dir, ".git/info/attributes"), ATTRIBUTES);
  const { before, after, messages, git } = change.kind === "commits"
    ? await importCommits(change, own, suiteFile, env)
    : await importFolders(change, own, suiteFile);

  const base = (await git.run(["commit-tree", before], "")).trim();
  let head = base;
  for (const message of messages.length ? messages : [""]) {
    head = (await git.run(["commit-tree", "-p", head, after], message)).trim();
  }
  await git.run(["pack-objects", "--quiet", "--revs", "--window=0", ".git/objects/pack/pack"], `${head}\n`);
  await own.run(["update-ref", "HEAD", head]);
  await own.run(["read-tree", "--empty"]);
  await own.run(["reset", "--quiet", "--hard"]);
  return base;
}

async function importCommits(
  { repo, base, head }: Extract<CaseChange, { kind: "commits" }>,
  own: Git,
  suiteFile: string,
  env: Env,
): Promise<Imported> {
  const objects = (await new Git(repo, env).run(["rev-parse", "--git-path", "objects"])).trimEnd();
  const git = own.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(resolve(repo, objects)) });
  const importTree = async (commit: string): Promise<string> => {
    await git.run(["read-tree", commit]);
    return await treeWithout(git, within(repo, suiteFile));
  };
  return {
    before: await importTree(base),
    after: await importTree(head),
    messages: await messagesSince(base, repo, env, head),
    git,
  };
}

async function importFolders(
  { before, after, message }: Extract<CaseChange, { kind: "folders" }>,
  git: Git,
  suiteFile: string,
): Promise<Imported> {
  const importTree = async (folder: string): Promise<string> => {
    await git.run(["read-tree", "--empty"]);
    await git.in(folder).with({ GIT_DIR: join(git.dir, ".git"), GIT_WORK_TREE: folder }).run([
      "add",
      "--all",
      "--force",
    ]);
    return await treeWithout(git, within(folder, suiteFile));
  };
  return { before: await importTree(before), after: await importTree(after), messages: message ? [message] : [], git };
}

async function treeWithout(git: Git, file: string | undefined): Promise<string> {
  if (file) await git.run(["update-index", "--force-remove", "--", file]);
  return (await git.run(["write-tree"])).trim();
}
