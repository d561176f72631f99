// This folder runs git: for worktrees, trusted refs and the base of a CI job. This file starts and stops the processes.

import { Buffer } from "node:buffer";
import { BadInput } from "../../core/bad_input.ts";
import type { Env } from "../../core/data.ts";
import { decode, decodeVerbatim } from "../../core/text/decode.ts";
import { describeSystemError } from "../files.ts";
import { sleep } from "../timers.ts";
import { killFamily } from "../process_table.ts";
import { holdWatchdog, releaseWatchdog, watch } from "../watchdog.ts";
import { parseBatch } from "./blobs.ts";
import { describeOldGit, OLDEST_GIT_FOR_ANY_KEY } from "./version.ts";
import { createCommand } from "../programs.ts";

/** Set when deputy runs from a git hook; they would point every command at that hook's repository. */
const LOCATION_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|EXTERNAL_DIFF|DIFF_OPTS)$/;

/** How long git gets to remove its lock files after SIGTERM. */
const TERM_GRACE_MS = 100;
/** Ctrl+C reaches git and deputy together. This lets deputy see the signal before it sees git fail. */
const SIGNAL_LAG_MS = 100;

/** Near the longest string that the runtime can hold. */
const MAX_BLOB_BYTES = 256 * 2 ** 20;

/** How a git ended, and what a reader made of its output. */
type Output<Stdout> = Deno.CommandStatus & { stdout: Stdout; stderr: Uint8Array };
type Reader<Stdout> = (stdout: ReadableStream<Uint8Array>) => Promise<Stdout>;

const running = new Set<Deno.ChildProcess>();
/** In the environment of every git of this process, and so of whatever git starts. */
const MARK = `DEPUTY_GIT_${Deno.pid}_${Date.now()}`;
let isStopped = false;

/** Ends every git of this process and all that they started, and refuses new ones. For a process about to exit. */
export async function stopGit(): Promise<void> {
  isStopped = true;
  if (!running.size) return;
  for (const child of running) {
    try {
      child.kill("SIGTERM");
    } catch {
      // It has exited, and something that it started holds its output open.
    }
  }
  await sleep(TERM_GRACE_MS);
  killFamily([], `${MARK}=`);
}

/** A file, a link or a submodule, as the index or a commit has it. */
export interface GitEntry {
  mode: string;
  /** The id of its content, which for a submodule is a commit. */
  id: string;
  path: string;
}

export const SYMLINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

/** Runs git in one folder, with none of the repository's hooks or monitors. */
export class Git {
  constructor(
    readonly dir: string,
    private readonly env: Env,
    private readonly extraEnv: Env = {},
    private readonly config: [string, string][] = [["core.hooksPath", "/dev/null"], ["core.fsmonitor", "false"]],
  ) {}

  with(extraEnv: Env, config: [string, string][] = []): Git {
    return new Git(this.dir, this.env, { ...this.extraEnv, ...extraEnv }, [...this.config, ...config]);
  }

  in(dir: string): Git {
    return new Git(dir, this.env, this.extraEnv, this.config);
  }

  /** The same, with every configured filter driver switched off. */
  async withoutFilters(): Promise<Git> {
    const keys = (await this.attempt(["config", "-z", "--name-only", "--get-regexp", "^filter\\."]) ?? "").split("\0");
    const drivers = new Set(keys.filter(Boolean).map((key) => key.slice(0, key.lastIndexOf("."))));
    const off = { clean: "", smudge: "", process: "", required: "false" };
    return this.with(
      {},
      [...drivers].flatMap((driver) =>
        Object.entries(off).map(([key, value]): [string, string] => [`${driver}.${key}`, value])
      ),
    );
  }

  /** Its output. Throws `BadInput` with what git said if it fails. */
  async run(args: string[], input?: string): Promise<string> {
    return (await this.runWithWarnings(args, input)).output;
  }

  /** The same, with its stderr, which tells of files that it skipped. */
  async runWithWarnings(args: string[], input?: string): Promise<{ output: string; warnings: string }> {
    const { success, stdout, stderr } = await this.spawn(args, readAllBytes, input);
    if (success) return { output: decodeVerbatim(stdout), warnings: decode(stderr) };
    const command = args.find((arg) => !arg.startsWith("-"));
    const complaint = decode(stderr).trim().split("\n").slice(0, 4).join(" ");
    throw new BadInput(`git ${command} failed: ${complaint.replace(/^(fatal|error): /gm, "")}`);
  }

  /** Its output without the last line break, or undefined if git exits with an error. */
  async attempt(args: string[], input?: string): Promise<string | undefined> {
    const { success, stdout } = await this.spawn(args, readAllBytes, input);
    return success ? decodeVerbatim(stdout).replace(/\n$/, "") : undefined;
  }

  /** The entries below this folder: those of `commit`, or else of the index. */
  async listEntries(commit?: string): Promise<GitEntry[]> {
    const listing = await this.run(commit ? ["ls-tree", "-r", "-z", commit] : ["ls-files", "--stage", "-z"]);
    return listing.split("\0").filter(Boolean).map((entry) => {
      const tab = entry.indexOf("\t");
      // A commit's entries are "MODE TYPE ID", and the index's "MODE ID STAGE".
      const [mode = "", second = "", third = ""] = entry.slice(0, tab).split(" ");
      return { mode, id: commit ? third : second, path: entry.slice(tab + 1) };
    });
  }

  /** The commit that `ref` names, if any. */
  resolveCommit(ref: string): Promise<string | undefined> {
    return this.attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  }

  /** The content of those of `names` that are blobs in the repository, each cut at `maxBytes`. One git reads them all. */
  async readBlobs(names: readonly string[], maxBytes = Infinity): Promise<Map<string, Uint8Array>> {
    const blobs = new Map<string, Uint8Array>();
    let asked: [name: string, line: string][] = [];
    for (const name of new Set(names.filter((name) => !name.includes("\0")))) {
      // A batch takes one name a line.
      const line = /[\r\n]/.test(name)
        ? await this.attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", name])
        : name;
      if (line) asked.push([name, line]);
    }
    while (asked.length) {
      const input = asked.map(([, line]) => `${line}\n`).join("");
      const { stdout: answers, stderr } = await this.spawn(
        ["cat-file", "--batch"],
        (out) => parseBatch(out, maxBytes),
        input,
      );
      for (const [i, [name]] of asked.entries()) if (answers[i]) blobs.set(name, answers[i]);
      // git gives up at some names, such as a path that leaves the repository. The ones after it are asked again.
      asked = decode(stderr).includes("fatal: not a git repository") ? [] : asked.slice(answers.length + 1);
    }
    return blobs;
  }

  /** The same, as text. */
  async readTexts(names: readonly string[], maxBytes = MAX_BLOB_BYTES): Promise<Map<string, string>> {
    return new Map([...await this.readBlobs(names, maxBytes)].map(([name, bytes]) => [name, decode(bytes)]));
  }

  /** The commit that a user's flag names. Throws `BadInput` if there is none, or more than one. */
  async trustedCommit(ref: string, flag: string): Promise<string> {
    const commit = await this.findTrustedCommit(ref, flag);
    if (commit) return commit;
    // If the repository is broken, git says how.
    await this.run(["rev-parse", "--git-dir"]);
    throw new BadInput(`${flag}: this checkout has no ${ref}; ${fetchAdvice(ref)}`);
  }

  /** Where `HEAD` left `ref`. Throws `BadInput`, naming `flag`, if there is no such commit. */
  async findMergeBase(ref: string, flag: string): Promise<string> {
    const commit = await this.trustedCommit(ref, flag);
    const base = await this.attempt(["merge-base", commit, "HEAD"]);
    if (base) return base;
    const isShallow = await this.attempt(["rev-parse", "--is-shallow-repository"]) === "true";
    const advice = isShallow
      ? 'the clone is shallow; fetch the rest with "git fetch --unshallow", or use fetch-depth: 0'
      : "their histories are unrelated";
    throw new BadInput(`${flag}: ${ref} and HEAD have no merge base: ${advice}`);
  }

  /** Throws `BadInput` if `ref` could mean two things: git picks one, and anyone who can push could have named it. */
  async findTrustedCommit(ref: string, flag: string): Promise<string | undefined> {
    const [name = ref] = ref.split(/[~^]|@\{/, 1);
    const places = ["refs/", "refs/tags/", "refs/heads/", "refs/remotes/"].map((prefix) => prefix + name);
    places.push(`refs/remotes/${name}/HEAD`);
    const [commit, listed = ""] = await Promise.all([
      this.resolveCommit(ref),
      this.attempt(["for-each-ref", "--format=%(refname)", ...places]),
    ]);
    const refs = listed.split("\n").filter((found) => places.includes(found));
    if (!commit || !refs.length) return commit;

    const objects = /^[0-9a-f]{4,}$/i.test(name) ? await this.attempt(["rev-parse", `--disambiguate=${name}`]) : "";
    const meanings = [...refs, ...objects ? objects.split("\n") : [], ...name.endsWith("HEAD") ? [name] : []];
    const commits = meanings.length > 1 ? await Promise.all(meanings.map((one) => this.resolveCommit(one))) : [];
    // The name of a remote's branch keeps that meaning in a clone that has not fetched it.
    const isUnfetched = name.includes("/") && !refs.includes(`refs/remotes/${name}`) &&
      ["refs", ...(await this.run(["remote"])).split("\n")].some((remote) => name.startsWith(`${remote}/`));
    if (isUnfetched) meanings.push(name.startsWith("refs/") ? name : `refs/remotes/${name}`);
    if (!isUnfetched && new Set(commits.filter(Boolean)).size < 2) return commit;
    throw new BadInput(`${flag}: ${name} is ambiguous: it could mean ${meanings.join(" or ")}; write one of those`);
  }

  private async spawn<Stdout>(args: string[], read: Reader<Stdout>, input?: string): Promise<Output<Stdout>> {
    if (isStopped) throw new Error("git was not started, since the run is stopping");
    const inherited = Object.entries(this.env).filter(([name]) => !LOCATION_VARIABLES.test(name));
    // Numbered after the settings that the environment already has, such as a CI runner's safe.directory.
    const first = Number(this.env.GIT_CONFIG_COUNT) || 0;
    const settings = this.config.flatMap((
      [key, value],
      i,
    ) => [[`GIT_CONFIG_KEY_${first + i}`, key], [`GIT_CONFIG_VALUE_${first + i}`, value]]);
    const fixed = {
      GIT_CONFIG_COUNT: String(first + this.config.length),
      GIT_TERMINAL_PROMPT: "0",
      GIT_OPTIONAL_LOCKS: "0",
      LC_ALL: "C",
      [MARK]: "1",
    };
    const env = { ...Object.fromEntries([...inherited, ...settings]), ...fixed, ...this.extraEnv };
    // The settings are also passed as flags, since git before 2.31 ignores those variables.
    // A flag cannot carry a key that holds "=".
    const flags = this.config.flatMap(([key, value]) => key.includes("=") ? [] : ["-c", `${key}=${value}`]);
    if (this.config.some(([key]) => key.includes("="))) await this.refuseOldGit(env, OLDEST_GIT_FOR_ANY_KEY);
    const output = await this.captureOutput([...flags, ...args], env, read, input);
    if (output.signal) {
      // A killed git must not be mistaken for one that exited with an error.
      await sleep(SIGNAL_LAG_MS);
      throw new BadInput(`git ${args[0]} was ended by ${output.signal}`);
    }
    // The version is read only now, so that a git which works costs no extra process.
    // `rev-parse --quiet` fails in silence.
    if (!output.success && (output.stderr.length || args.includes("--end-of-options"))) await this.refuseOldGit(env);
    return output;
  }

  private async refuseOldGit(env: Env, oldest?: string): Promise<void> {
    const problem = describeOldGit(decode((await this.captureOutput(["--version"], env, readAllBytes)).stdout), oldest);
    if (problem) throw new BadInput(problem);
  }

  private async captureOutput<Stdout>(
    args: string[],
    env: Env,
    read: Reader<Stdout>,
    input?: string,
  ): Promise<Output<Stdout>> {
    let child: Deno.ChildProcess | undefined;
    try {
      child = createCommand("git", {
        args,
        cwd: this.dir,
        env: { ...env, ...holdWatchdog(args, env.PATH) },
        stdin: input === undefined ? "null" : "piped",
        stdout: "piped",
        stderr: "piped",
      }).spawn();
      running.add(child);
      watch(child.pid, "git");
      if (input !== undefined) new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
      // Not `child.output()`: Deno 1.41 is slow to free its buffers, and a larger process is slower to start the next git.
      const [status, stdout, stderr] = await Promise.all([
        child.status,
        read(child.stdout),
        readAllBytes(child.stderr),
      ]);
      return { ...status, stdout, stderr };
    } catch (error) {
      throw new BadInput(`git could not be started in ${this.dir}: ${describeSystemError(error)}`);
    } finally {
      if (child && running.delete(child)) watch(child.pid);
      releaseWatchdog(args);
    }
  }
}

async function readAllBytes(stream: ReadableStream<Uint8Array>): Promise<Uint8Array<ArrayBuffer>> {
  return Buffer.concat(await Array.fromAsync(stream));
}

/** Says how to get a ref that a checkout lacks. */
function fetchAdvice(ref: string): string {
  const [, remote = "origin", branch = ref] = /^(origin|upstream)\/(.+)$/.exec(ref) ?? [];
  const target = ref.startsWith(`${remote}/`) ? `${branch}:refs/remotes/${remote}/${branch}` : ref;
  return `check the name, fetch it with "git fetch ${remote} ${target}", or check out the whole history (fetch-depth: 0 on GitHub, GIT_DEPTH: 0 on GitLab)`;
}
