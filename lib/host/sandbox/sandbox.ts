// This folder runs a command in the OS sandbox that a `SandboxPlan` describes, with the system's bwrap.

import { dirname, join } from "node:path";
import { shellQuoted } from "../../core/commands/shell_quoting.ts";
import type { Env } from "../../core/data.ts";
import { isUnder, within } from "../../core/permissions/paths.ts";
import { bwrapArgs, MAX_MOUNTS, type Mount, planMounts } from "../../core/sandbox/mounts.ts";
import type { Move, SandboxPlan, SandboxRefusals } from "../../core/sandbox/plan.ts";
import { NO_FILTER, noProgram, NUL_IN_ENV, tooManyMounts } from "../../core/text/mount_wording.ts";
import { decode } from "../../core/text/decode.ts";
import { makePrivateDir, makeScratchDir, readLoosely, remove, tryStat, writeAtomically } from "../files.ts";
import { sleep } from "../timers.ts";
import { holdWatchdog, releaseWatchdog, runAfterKill } from "../watchdog.ts";
import { openBridge } from "./bridge.ts";
import { GitPathFinder } from "./git_paths.ts";
import { type Guard, isDisturbed, parseMoves, restoringScript } from "./guards.ts";
import { createCommand, findProgram } from "../programs.ts";
import { seccompFilter } from "./seccomp.ts";
import { survey } from "./survey.ts";
import { trace } from "./trace.ts";

/** `Deno.Command` passes on no further descriptor, so a shell opens bwrap's. `$0` is where this command's files start. */
const LAUNCH = 'exec "$@" 6>"$0.info" 7<"${0%/*}/filter" 8<"$0.args"';
const DESCRIPTORS = ["--info-fd", "6", "--seccomp", "7", "--args", "8"];
/** How long to wait, in steps of a millisecond, for the kernel to end a sandbox's last processes. */
const MAX_EXIT_POLLS = 2000;

/** The sandbox of one command. */
export interface Box {
  /** The arguments that run `argv` inside. */
  wrap(argv: string[]): string[];
  /** For the programs that start the sandbox. The command gets the rest of its environment inside. */
  launcherEnv: Env;
  /** The path by which deputy knows a folder that the command names. */
  outside(path: string): string;
  /** Call when the command has ended, or did not start. */
  finish(): Promise<void>;
  /** What to tell the model, after `finish`. It has the moves that no model has been told of, such as a server's. */
  takeRefusals(): SandboxRefusals | undefined;
}

/** Where the guards put what they move, and who is told of it. */
export interface Store {
  folder: string;
  onMove(move: Move): void;
}

/** A command that has not ended. */
interface Running {
  mounts: Mount[];
  guards: Guard[];
  /** What its guards have moved so far. */
  moved: Move[];
}

/** What the sandboxed commands of one run share. */
export class Sandbox {
  private readonly scratch = makeScratchDir();
  private readonly tmp = join(this.scratch, "tmp");
  private readonly git: GitPathFinder;
  private readonly running = new Set<Running>();
  private readonly spared = new Map<string, string | undefined>();
  private readonly programs = new Map<string, string>();
  /** The variables that no configured `env` changed. Only these may reach a program outside the sandbox. */
  private readonly inherited: Env;
  private readonly refused = new Set<string>();
  private readonly untold: Move[] = [];
  private count = 0;

  /** `env` is the commands'. bwrap and socat are found by `ownEnv`, deputy's own, which no project's settings change. */
  constructor(private readonly env: Env, private readonly ownEnv: Env, private readonly store: Store) {
    this.inherited = Object.fromEntries(Object.entries(env).filter(([name, value]) => ownEnv[name] === value));
    // These variables only locate git's settings, so they cannot make it run a program.
    const places = Object.entries(env).filter(([name]) => /^(HOME|XDG_CONFIG_HOME|GIT_CONFIG_\w+)$/.test(name));
    this.git = new GitPathFinder({ ...this.inherited, ...Object.fromEntries(places), PATH: ownEnv.PATH ?? "" });
    makePrivateDir(this.tmp);
    const scratch = shellQuoted(this.scratch);
    const ending =
      `/bin/sh ${scratch}/restore\nrm -rf ${scratch} || { chmod -R u+rwx ${scratch}; rm -rf ${scratch}; }\n`;
    Deno.writeTextFileSync(join(this.scratch, "end"), ending);
    holdWatchdog(this, ownEnv.PATH);
    runAfterKill(join(this.scratch, "end"));
  }

  /** Throws, with a cause for the model, if the plan cannot be carried out. */
  async open(plan: SandboxPlan, workspace: string, start: string, extraEnv: Env = {}): Promise<Box> {
    const bwrap = this.program(plan.bwrapPath ?? "bwrap");
    const socat = plan.network && this.program(plan.socatPath ?? "socat");
    const filter = seccompFilter();
    if (!filter) throw new Error(NO_FILTER);
    if (!tryStat(join(this.scratch, "filter"))) Deno.writeFileSync(join(this.scratch, "filter"), filter);

    this.restore();
    const earlier = this.guards();
    const { env, git, scratch, tmp } = this;
    const { layout, guards } = await survey(plan, { workspace, start, env, git, scratch, tmp });
    const mounts = planMounts(layout);
    if (mounts.length > MAX_MOUNTS) throw new Error(tooManyMounts(mounts.length, MAX_MOUNTS));
    // What another command has made just now will be moved, and its mount with it.
    const sharedGuards = earlier.filter(({ path }) => layout.readOnly.includes(path));
    const command: Running = { mounts, guards: [...guards, ...sharedGuards], moved: [] };
    const files = join(scratch, String(++this.count));
    if (Object.entries(env).join().includes("\0")) throw new Error(NUL_IN_ENV);
    const bridge = plan.network &&
      openBridge(plan.network, { bwrap, socat: socat! }, env, this.refused);
    const { launcherEnv, setenvArgs } = this.variablesFor(plan, { ...extraEnv, ...bridge?.env });
    const args = [...bwrapArgs(mounts, { bridged: !!socat }), ...setenvArgs, "--chdir", start];
    Deno.writeTextFileSync(`${files}.args`, [...args, ""].join("\0"), { mode: 0o600 });
    this.running.add(command);
    this.writeScript();
    let hosts: string[] = [];
    return {
      wrap: (argv) => [...bridge?.argv ?? [], "/bin/sh", "-c", LAUNCH, files, bwrap, ...DESCRIPTORS, "--", ...argv],
      launcherEnv,
      outside: (path) => {
        if (!layout.tmp || isUnder(layout.tmp.shown, path)) return path;
        const rest = within("/tmp", path);
        return rest === undefined ? path : join(tmp, rest);
      },
      finish: async () => {
        hosts = bridge?.close() ?? [];
        await untilEmpty(`${files}.info`);
        this.restore();
        if (this.running.delete(command)) this.writeScript();
        for (const ending of ["args", "info"]) remove(`${files}.${ending}`);
      },
      takeRefusals: () => {
        const moved = [...new Set([...command.moved, ...this.untold.splice(0)])];
        return moved.length ? { hosts, moved } : hosts.length ? { hosts } : undefined;
      },
    };
  }

  /** The hosts that any command has been refused so far, whether or not it has ended. */
  get refusedHosts(): string[] {
    return [...this.refused];
  }

  /** Undoes what running commands have done to guarded paths so far. */
  restore(): void {
    if (!this.guards().some(isDisturbed)) return;
    this.runScript("restore");
  }

  /** Keeps the guards from moving what deputy itself makes: a file as it is now, or a worktree with all in it. */
  spare(given: string, kind: "file" | "worktree"): void {
    const path = trace(given).real;
    // A file that is replaced from outside loses its mount, and needs a guard from then on.
    for (const { mounts, guards } of this.running) {
      if (mounts.some((mount) => mount.kind === "read" && mount.path === path)) {
        guards.push({ path, folder: dirname(path) });
      }
    }
    if (kind === "file" && !this.isGuarded(path)) return;
    const copy = kind === "file" ? join(this.scratch, `${++this.count}.copy`) : undefined;
    if (copy) Deno.copyFileSync(path, copy);
    this.spared.set(path, copy);
    this.writeScript();
  }

  /** Call when every command has been killed. */
  async close(): Promise<void> {
    for (let serial = 1; this.running.size && serial <= this.count; serial++) {
      await untilEmpty(join(this.scratch, `${serial}.info`));
    }
    this.running.clear();
    this.runScript("end");
    remove(this.scratch);
    releaseWatchdog(this);
  }

  /** The environment of the programs that start the sandbox, and bwrap's arguments that make the command's from it. */
  private variablesFor({ hiddenVariables }: SandboxPlan, extraEnv: Env): { launcherEnv: Env; setenvArgs: string[] } {
    const { env, tmp } = this;
    // Hidden variables are left out from the start: bwrap's `--unsetenv` would leave them in /proc/1/environ.
    const shown = (all: Env): [string, string][] =>
      Object.entries(all).flatMap(([name, value]) =>
        value === undefined || hiddenVariables?.includes(name) ? [] : [[name, value]]
      );
    const launcherEnv = Object.fromEntries(shown({ ...this.inherited, PATH: this.ownEnv.PATH ?? "" }));
    const temporary = { TMPDIR: tmp, ...env.TMP && { TMP: tmp }, ...env.TEMP && { TEMP: tmp } };
    const setenvArgs = shown({ ...env, ...extraEnv, ...temporary })
      .filter(([name, value]) => launcherEnv[name] !== value).flatMap((pair) => ["--setenv", ...pair]);
    return { launcherEnv, setenvArgs };
  }

  /** Each is found once, before any command could put another on the PATH. */
  private program(name: string): string {
    const path = this.programs.get(name) ?? findProgram(name, this.ownEnv);
    if (!path) throw new Error(noProgram(name));
    this.programs.set(name, path);
    return path;
  }

  private guards(): Guard[] {
    return [...this.running].flatMap(({ guards }) => guards);
  }

  private isGuarded(path: string): boolean {
    return isUnder(this.guards().map((guard) => guard.path), path);
  }

  private writeScript(): void {
    const guards = this.guards();
    // A file's copy is good only while a guard covers it. After that, others may change the file.
    for (const [path, copy] of this.spared) {
      if (copy && !this.isGuarded(path)) this.spared.delete(path);
    }
    const script = join(this.scratch, "restore");
    // Replacing a file makes ext4 write it out, which takes milliseconds.
    if (guards.length) writeAtomically(script, restoringScript(guards, this.spared, this.store.folder));
    else remove(script);
  }

  private runScript(name: string): void {
    const env = { PATH: `/usr/bin:/bin:${this.ownEnv.PATH ?? ""}` };
    const options = { args: [join(this.scratch, name)], cwd: "/", env };
    for (const move of parseMoves(decode(createCommand("/bin/sh", options).outputSync().stdout))) {
      this.store.onMove(move);
      this.untold.push(move);
      for (const { guards, moved } of this.running) {
        if (guards.some(({ path }) => (within(path, move.path) ?? within(move.path, path)) !== undefined)) {
          moved.push(move);
        }
      }
    }
  }
}

/** bwrap exits before the processes that its command left. They all descend from its first process inside. */
async function untilEmpty(infoFile: string): Promise<void> {
  try {
    const pid = /"child-pid": (\d+)/.exec(readLoosely(infoFile))?.[1];
    for (let polls = 0; pid && polls < MAX_EXIT_POLLS; polls++) {
      if (/\) [ZX] [^)]*$/.test(readLoosely(`/proc/${pid}/stat`))) return;
      // This check is faster, but not every kernel supports it.
      const children = `/proc/${pid}/task/${pid}/children`;
      if (tryStat(children) && !readLoosely(children)) return;
      await sleep(1);
    }
  } catch {
    // It is gone, or never started.
  }
}
