/**
 * Rules: checks properties of a project's permission rules, such as "no agent can read .env", without running a model.
 * This file loads the project and decides calls against its files.
 */
import { join, resolve } from "node:path";
import { decideCall, type Paths } from "../core/agents/decide_call.ts";
import { getErrorMessage } from "../core/bad_input.ts";
import { type Env, getOrInsert } from "../core/data.ts";
import { throwErrors } from "../core/documents/diagnostic.ts";
import type { Call } from "../core/permissions/decide.ts";
import type { Probe } from "../core/permissions/shell/decide.ts";
import type { Decision, Located, Scope } from "../core/permissions/scope.ts";
import type { Options } from "../core/runs/options.ts";
import { PROMPT_JOB } from "../session/prompt_job.ts";
import { inspectConfig } from "../run/with_config.ts";
import type { JobKinds } from "../run/job_kind.ts";
import { locatePaths } from "../session/tools/locate_paths.ts";
import {
  type Delegate,
  type Delegation,
  PLANNED_WORKTREE,
  type ProjectSettings,
  type ToolCall,
} from "./core/delegation.ts";
import type { Sources } from "../core/runs/config.ts";
import { preflight } from "../core/agents/preflight.ts";
import { mainDefinition } from "../core/agents/named.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { repositoryRoot } from "../host/files.ts";
import { getSessionFolder } from "../host/state/sessions.ts";
import { listableEntries, type Listers, locateWithReach } from "../host/tools/reach.ts";
import { Ripgrep } from "../host/tools/ripgrep.ts";
import { isUnder } from "../core/permissions/paths.ts";
import { isAddress } from "../core/permissions/hosts.ts";
import { refusalOfAddress } from "../core/sandbox/domains.ts";
import { makeMover } from "../core/text/move_paths.ts";
import { Git } from "../host/git/git.ts";
import { FETCH_REFUSALS } from "../host/tools/web_fetch.ts";
import { listAddressRules } from "../core/permissions/web.ts";

/** Enough for each rule to meet a real file in most projects, and few enough to list at once. */
const MAX_FILES_LISTED = 2000;
const UNLISTED = [".git", "node_modules", "worktrees"];

/** A loaded project. It looks at each path once, so it does not see later changes to the disk. */
export class Decider {
  private readonly located = new Map<string, Promise<Located[]>>();
  private listed?: Set<string>;
  private tracked?: Promise<Set<string>>;

  private constructor(readonly settings: ProjectSettings, private readonly toolEnv: Env) {}

  /** Throws `BadInput` where a run with these flags would refuse to start. */
  static async load(sources: Sources, given: Options, env: Env, jobKinds: JobKinds): Promise<Decider> {
    const loaded = await inspectConfig(sources, env, jobKinds, (loaded) => loaded);
    throwErrors(loaded.diagnostics);
    const decider = Decider.fromConfig({ ...loaded, sources }, given, env);
    const { options, config } = decider.settings;
    preflight({ job: { kind: "prompt", prompt: "Go." }, options, config, earlier: [], sources }, PROMPT_JOB);
    return decider;
  }

  /** Does not ask whether a run could start. */
  static fromConfig(loaded: LoadedConfig, given: Options, env: Env): Decider {
    const { config, sources, root, home, serverConfig, toolEnv } = loaded;
    const options = { ...given, agent: given.agent ?? config.mainAgent };
    return new Decider({
      ...{ config, options, root, home, cwd: sources.cwd, folder: getSessionFolder(crypto.randomUUID(), env) },
      lead: mainDefinition({ options, config, sources }),
      isRepository: !!repositoryRoot(sources.cwd),
      mayStart: (server) => !!serverConfig(server),
      readCommand: (name) => loaded.commands.parse(name).command,
    }, toolEnv);
  }

  /** What a session would decide if `agent` made the call. `hook` is what `PreToolUse` hooks answer, if they do. */
  async decide(delegation: Delegation, agent: Delegate, given: ToolCall, hook?: Decision): Promise<Decision> {
    const call = delegation.prepare(agent, given);
    if ("behavior" in call) return call;
    const decision = decideCall(call, delegation.asCaller(agent), await this.locateCall(call, agent), hook);
    if (call.subject === undefined || decision.behavior !== "allow") return decision;
    if (call.tool === "WebFetch") return refuseAddress(call.subject, agent.scope) ?? decision;
    if (call.tool !== "Agent") return decision;
    const child = delegation.planChild(agent, call.input, call.subject);
    return "behavior" in child ? child : decision;
  }

  locateCall(call: Call, { scope }: Delegate): Promise<Paths> {
    return locatePaths(call, scope, (probes) =>
      Promise.all(probes.map((probe) => this.locate(probe)))
        .then((files) => ({ files }), (error) => ({ fault: getErrorMessage(error) })));
  }

  /** Frees what it has learnt of the disk, for a caller that decides any number of calls. */
  forgetPaths(): void {
    this.located.clear();
  }

  /** Files of the project, those nearest its top first. */
  files(): ReadonlySet<string> {
    if (this.listed) return this.listed;
    const files = new Set<string>();
    const folders = [this.settings.cwd];
    for (const folder of folders) {
      for (const { name, isFile, isDirectory } of listableEntries(folder)) {
        if (isFile && files.size < MAX_FILES_LISTED) files.add(join(folder, name));
        if (isDirectory && folders.length < MAX_FILES_LISTED && !UNLISTED.includes(name)) {
          folders.push(join(folder, name));
        }
      }
    }
    return this.listed = files;
  }

  private locate(probe: Probe): Promise<Located[]> {
    const worktree = join(this.settings.root, PLANNED_WORKTREE);
    return getOrInsert(
      this.located,
      JSON.stringify(probe),
      () => isUnder([worktree], probe.path) ? this.locateInWorktree(probe, worktree) : this.locateOnDisk(probe),
    );
  }

  /** The worktree is not made. It would hold the files that git tracks, so the checkout's stand in for them. */
  private async locateInWorktree(probe: Probe, worktree: string): Promise<Located[]> {
    const { root } = this.settings;
    const tracked = await (this.tracked ??= listTracked(root, this.toolEnv));
    const isTracked = ({ path, real }: Located): boolean => tracked.has(resolve(path)) || tracked.has(real);
    const inCheckout = makeMover([[worktree, root]])(probe);
    const found = await this.locateOnDisk(inCheckout, isTracked);
    const present = found.filter((file) => !file.isFile || file.path === inCheckout.path || isTracked(file));
    return makeMover([[root, worktree]])(present);
  }

  private locateOnDisk(probe: Probe, isListed?: Listers["isListed"]): Promise<Located[]> {
    const ripgrep = new Ripgrep(this.toolEnv);
    return locateWithReach(probe, { env: this.toolEnv, ripgrep: () => ripgrep.path(), isListed })
      .finally(() => ripgrep.close());
  }
}

async function listTracked(root: string, env: Env): Promise<Set<string>> {
  const names = await new Git(root, env).run(["ls-files", "-z"]);
  return new Set(names.split("\0").map((name) => join(root, name)));
}

/** A session checks each address as it connects. No name is looked up here, so only a URL's own address is checked. */
function refuseAddress(host: string, scope: Scope): Decision | undefined {
  const refusal = isAddress(host) && refusalOfAddress(listAddressRules(scope), { host, port: 0 });
  return refusal ? { behavior: "deny", reason: FETCH_REFUSALS[refusal] } : undefined;
}
