/** Runs a project's `PreToolUse` command hooks on calls that are never made. */
import { dirname } from "node:path";
import { identifyHook } from "../core/hooks/select.ts";
import { buildHookInput } from "../core/agents/hook_input.ts";
import type { Call } from "../core/permissions/decide.ts";
import type { CommandHook } from "../core/hooks/config.ts";
import { joinVerdicts, readHook } from "../core/hooks/verdict.ts";
import { measureCoverage } from "../core/agents/decide_call.ts";
import { listGuards } from "./core/guards.ts";
import type { Decision } from "../core/permissions/scope.ts";
import type { Delegate, Delegation, ToolCall } from "./core/delegation.ts";
import { MAIN_ID } from "../core/runs/agent_state.ts";
import { transcriptPath } from "../core/runs/start.ts";
import { makePrivateDir, makeScratchDir, remove, writeOutput } from "../host/files.ts";
import type { Env } from "../core/data.ts";
import type { LoadedConfig } from "../host/config/load.ts";
import { Host } from "../host/host.ts";
import type { Decider } from "./decider.ts";
import type { Outcome } from "../core/runs/effects.ts";

/** Stands for a session's id, and for a call's. */
const PLACEHOLDER_ID = "00000000-0000-4000-8000-000000000000";

export class GuardRunner {
  /** The places of the hooks that crashed or timed out. As in a session, that denies the call. */
  readonly broken = new Set<string>();
  private readonly outcomes = new Map<string, Outcome<"hook">>();

  private constructor(private readonly decider: Decider, private readonly host: Host, readonly folder: string) {}

  /** Lends a runner to `work`, and then ends whatever its hooks left running. */
  static async use<Value>(
    decider: Decider,
    loaded: LoadedConfig,
    env: Env,
    work: (guards: GuardRunner) => Promise<Value>,
  ): Promise<Value> {
    const folder = makeScratchDir();
    const host = new Host({ loaded, env, cwd: decider.settings.cwd, folder });
    try {
      // A guard may read the transcript.
      const transcript = transcriptPath({ folder }, MAIN_ID);
      makePrivateDir(dirname(transcript));
      writeOutput(transcript, "");
      return await work(new GuardRunner(decider, host, folder));
    } finally {
      await host.close();
      remove(folder);
    }
  }

  /** As `Decider.decide`, but a call that no rule denies must also pass its guards, which may approve it. */
  async decide(delegation: Delegation, agent: Delegate, given: ToolCall): Promise<Decision> {
    const decision = await this.decider.decide(delegation, agent, given);
    const call = delegation.prepare(agent, given);
    if (decision.behavior === "deny" || "behavior" in call) return decision;

    const { config } = this.decider.settings;
    const hooks = listGuards(agent, call.tool, config).filter((hook) => hook.type === "command").filter((
      { background },
    ) => !background);
    const verdicts = await Promise.all(hooks.map(async (hook) => {
      const paths = hook.if && await this.decider.locateCall(call, agent);
      const isSkipped = hook.if && paths &&
        measureCoverage(hook.if, call, delegation.asCaller(agent), paths) === "none";
      return isSkipped ? [] : readHook(hook, await this.run(hook, agent, call), config.policy.hooksFailOpen);
    }));
    const { block, halt, permission, updatedInput } = joinVerdicts(verdicts.flat());
    const refusal = block ?? halt;
    if (refusal) return { behavior: "deny", reason: refusal };
    if (permission?.behavior === "ask") return permission;
    if (!updatedInput && (!permission || decision.behavior === "allow")) return decision;
    return await this.decider.decide(delegation, agent, { ...given, input: updatedInput ?? given.input }, permission);
  }

  private async run(hook: CommandHook, { id, chain, profile, scope }: Delegate, call: Call): Promise<Outcome<"hook">> {
    const caller = { id, profile, isChild: chain.length > 0, mode: scope.mode, cwd: scope.workspace };
    const fields = { tool_name: call.tool, tool_input: call.input, tool_use_id: PLACEHOLDER_ID };
    const input = {
      ...buildHookInput("PreToolUse", { sessionId: PLACEHOLDER_ID, folder: this.folder }, caller),
      ...fields,
    };
    const key = JSON.stringify([identifyHook(hook), input]);
    // An agent's worktree does not exist, so its hooks run in the project.
    const outcome = this.outcomes.get(key) ??
      await this.host.perform({ kind: "hook", hook, input, cwd: this.decider.settings.cwd }) as Outcome<"hook">;
    this.outcomes.set(key, outcome);
    if (!("code" in outcome) || ![0, 2].includes(outcome.code)) this.broken.add(hook.origin);
    return outcome;
  }
}
