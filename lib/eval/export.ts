import { join, resolve } from "node:path";
import type { Env } from "../core/data.ts";
import { within } from "../core/permissions/paths.ts";
import { entriesOrNone, exists, makeScratchDir, remove, writeOutput } from "../host/files.ts";
import { Git, SUBMODULE_MODE } from "../host/git/git.ts";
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

/** A temporary repository that has one change checked out at a time. Only the files that differ are written anew. */
export class Export {
  readonly dir = makeScratchDir();
  /** git's record of the files that it last wrote. It is kept here, since a hook may change the one on disk. */
  private index?: { bytes: Uint8Array; mtime: Date; format: string };

  constructor(private readonly suiteFile: string, private readonly env: Env) {}

  get hasFiles(): boolean {
    return !!this.index;
  }

  /**
   * Checks out `change`, and returns its base commit. The repository then holds the files of the two sides and the
   * commit messages, and no other object, remote or link to where they came from. The suite's file is left out.
   */
  async checkOut(change: CaseChange): Promise<string> {
    const { dir, suiteFile, env } = this;
    const own = new Git(dir, env).with(FIXED_ENV, [["pack.compression", "0"]]);
    const format = change.kind === "commits" && change.head.length === 64 ? "sha256" : "sha1";
    remove(join(dir, ".git"));
    if (exists(join(dir, ".git"))) throw new Error(`the last case's repository in ${dir} could not be removed`);
    await own.run(["init", "--quiet", "--template=", `--object-format=${format}`]);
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
    await this.writeFiles(own, format);
    return base;
  }

  /** Makes the folder hold the files of `HEAD` and nothing else, whatever was done to it since the last time. */
  private async writeFiles(git: Git, format: string): Promise<void> {
    const path = join(this.dir, ".git/index");
    remove(path);
    if (this.index?.format === format) {
      Deno.writeFileSync(path, this.index.bytes);
      // git trusts an entry only if it is older than the index.
      Deno.utimeSync(path, this.index.mtime, this.index.mtime);
    }
    this.index = undefined;
    await git.run(["read-tree", "--reset", "-u", "HEAD"]);
    await git.run(["clean", "--quiet", "-ffdx"]);
    // git leaves alone whatever lies in a submodule's folder.
    for (const entry of await git.listEntries()) {
      if (entry.mode !== SUBMODULE_MODE) continue;
      const folder = join(this.dir, entry.path);
      for (const { name } of entriesOrNone(folder)) remove(join(folder, name));
    }
    this.index = { bytes: Deno.readFileSync(path), mtime: Deno.statSync(path).mtime ?? new Date(0), format };
  }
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
    const file = within(repo, suiteFile);
    if (!file || await git.attempt(["rev-parse", "--verify", "--quiet", `${commit}:${file}`]) === undefined) {
      return `${commit}^{tree}`;
    }
    await git.run(["read-tree", commit]);
    return await treeWithout(git, file);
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
