import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { Env } from "../../core/data.ts";
import { exists, makeScratchDir, namesIn, remove, tryStat } from "../../host/files.ts";
import { Git } from "../../host/git/git.ts";
import { cacheDir } from "../../host/places.ts";
import type { Io } from "../io.ts";
import type { GoldenCase, Plan } from "./cases.ts";

const USUAL_INCLUDES = [".claude", ".mcp.json", "CLAUDE.md", "AGENTS.md"];
/** Files that are specific to one machine, and are not copied. */
const NEVER_COPIED = /(^|\/)(\.git|\.claude\/(worktrees|settings\.local\.json|agent-memory-local))$/;
const IDENTITY = { NAME: "golden", EMAIL: "golden@example.invalid", DATE: "2000-01-01T00:00:00Z" };

/** A temporary workspace and home for one case. It gets no key. */
export class CaseWorkspace {
  private readonly root = makeScratchDir("deputy-case-");
  readonly work: string = join(this.root, "work");
  readonly home: string = join(this.root, "home");
  readonly env: Env;

  constructor(outer: Env, own: Env) {
    const identity = ["AUTHOR", "COMMITTER"].flatMap((role) =>
      Object.entries(IDENTITY).map(([key, value]) => [`GIT_${role}_${key}`, value])
    );
    this.env = {
      PATH: outer.PATH ?? "",
      XDG_CACHE_HOME: dirname(cacheDir(outer)),
      DEPUTY_RIPGREP: outer.DEPUTY_RIPGREP ?? "",
      ...Object.fromEntries(identity),
      HOME: this.home,
      TZ: "UTC",
      LC_ALL: "C",
      GIT_CONFIG_NOSYSTEM: "1",
      ...own,
    };
    for (const dir of [this.work, this.home]) Deno.mkdirSync(dir);
  }

  async fill({ dir, project }: GoldenCase, plan: Plan): Promise<void> {
    for (const path of plan.include ?? USUAL_INCLUDES) {
      if (plan.include && !exists(join(project, path))) throw new BadInput(`include: ${project} has no ${path}`);
      copyTree(join(project, path), join(this.work, path), true);
    }
    copyTree(join(dir, "workspace"), this.work, false);
    if (!plan.git && !exists(join(dir, "change"))) return;
    const git = new Git(this.work, this.env);
    await git.run(["init", "--quiet", "--initial-branch=main", "--template="]);
    await git.run(["add", "--all"]);
    await git.run(["commit", "--quiet", "--allow-empty", "--message=base"]);
    copyTree(join(dir, "change"), this.work, false);
  }

  /** A digest of each file in the workspace. */
  snapshot(dir = "", files = new Map<string, string>()): Map<string, string> {
    for (const path of namesIn(join(this.work, dir)).filter((name) => name !== ".git").map((name) => join(dir, name))) {
      const info = Deno.lstatSync(join(this.work, path));
      if (info.isDirectory) this.snapshot(path, files);
      else files.set(path, info.isFile ? hashFile(join(this.work, path)) : "");
    }
    return files;
  }

  /** Fresh input and output streams for one command. */
  io(): Io & { stdout: string; stderr: string } {
    const io = {
      env: this.env,
      cwd: this.work,
      stdout: "",
      stderr: "",
      isProcess: false,
      drained: () => Promise.resolve(),
      out: (text: string): void => void (io.stdout += text),
      err: (text: string): void => void (io.stderr += text),
      readStdin: (): Promise<Uint8Array> => Promise.resolve(new Uint8Array()),
    };
    return io;
  }

  dispose(): void {
    remove(this.root);
  }
}

function hashFile(path: string): string {
  return createHash("sha1").update(Deno.readFileSync(path)).digest("hex");
}

/** A project's links may lead to files that are not copied, so they are followed. A case's own links are kept. */
function copyTree(from: string, to: string, followsLinks: boolean, depth = 0): void {
  if (!exists(from) || NEVER_COPIED.test(from) || depth > 32) return;
  const info = followsLinks ? tryStat(from) : Deno.lstatSync(from);
  Deno.mkdirSync(dirname(to), { recursive: true });
  if (info?.isDirectory) {
    for (const name of namesIn(from)) copyTree(join(from, name), join(to, name), followsLinks, depth + 1);
    return;
  }
  remove(to);
  if (info?.isSymlink) Deno.symlinkSync(Deno.readLinkSync(from), to);
  else if (info?.isFile) Deno.copyFileSync(from, to);
}
