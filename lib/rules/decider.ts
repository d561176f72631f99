/**
 * Rules: checks properties of a project's permission rules, such as "no agent can read .env", without running a model.
 * This file loads the project and decides calls against its files.
 */
import { join } from "node:path";
import { decideCall, type Paths } from "../core/agents/decide_call.ts";
import { getErrorMessage } from "../core/bad_input.ts";
import type { Env } from "../core/data.ts";
import { throwErrors } from "../core/documents/diagnostic.ts";
import type { Call } from "../core/permissions/decide.ts";
import type { Probe } from "../core/permissions/shell/decide.ts";
import type { Decision, Located } from "../core/permissions/scope.ts";
import type { Options } from "../core/runs/options.ts";
import { PROMPT_JOB } from "../session/prompt_job.ts";
import { inspectConfig } from "../run/with_config.ts";
import type { JobKinds } from "../run/job_kind.ts";
import { locatePaths } from "../session/tools/locate_paths.ts";
import type { Delegate, Delegation, ProjectSettings, ToolCall } from "./core/delegation.ts";
import type { Sources } from "../core/runs/config.ts";
import { preflight } from "../core/agents/preflight.ts";
import { mainDefinition } from "../core/agents/named.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { repositoryRoot } from "../host/files.ts";
import { getSessionFolder } from "../host/state/sessions.ts";
import { listableEntries, locateWithReach } from "../host/tools/reach.ts";
import { Ripgrep } from "../host/tools/ripgrep.ts";

/** Enough for each rule to meet a real file in most projects, and few enough to list at once. */
const MAX_FILES_LISTED = 2000;
const UNLISTED = [".git", "node_modules", "worktrees"];

/** A loaded project. It looks at each path once, so it does not see later changes to the disk. */
export class Decider {
  private readonly located = new Map<string, Promise<Located[]>>();
  private listed?: Set<string>;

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

  /** What a session would decide if `agent` made the call and no hook answered. */
  async decide(delegation: Delegation, agent: Delegate, given: ToolCall): Promise<Decision> {
    const call = delegation.prepare(agent, given);
    if ("behavior" in call) return call;
    const decision = decideCall(call, delegation.asCaller(agent), await this.locateCall(call, agent));
    if (call.tool !== "Agent" || call.subject === undefined || decision.behavior !== "allow") return decision;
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
    const key = JSON.stringify(probe);
    const known = this.located.get(key);
    if (known) return known;
    const ripgrep = new Ripgrep(this.toolEnv);
    const found = locateWithReach(probe, { env: this.toolEnv, ripgrep: () => ripgrep.path() })
      .finally(() => ripgrep.close());
    this.located.set(key, found);
    return found;
  }
}
