/** A project's agents with no session around them. Each decision is made by the functions that a session calls. */
import { join } from "node:path";
import { type Caller, decideCall, prepareCall } from "../../core/agents/decide_call.ts";
import { MAIN_ID } from "../../core/runs/agent_state.ts";
import { FORK, isReachable } from "../../core/agents/dispatch.ts";
import { childProfile, mainProfile } from "../../core/agents/profile.ts";
import { planSpawn } from "../../core/agents/spawn_plan.ts";
import type { Command } from "../../core/commands/command.ts";
import { buildCommandGrant, findSkillApproval, withGrant } from "../../core/commands/grant.ts";
import type { Fields } from "../../core/data.ts";
import { type Definition, GENERAL } from "../../core/definitions/definition.ts";
import { buildScope, type Lineage, type ScopeSettings } from "../../core/agents/agent_scope.ts";
import type { Call } from "../../core/permissions/decide.ts";
import type { Rule } from "../../core/permissions/rule.ts";
import type { Decision, Scope } from "../../core/permissions/scope.ts";
import type { Shell } from "../../core/permissions/shell/shell.ts";
import { parseShell } from "../../core/permissions/shell/parse.ts";
import type { Worktree } from "../../core/runs/effects.ts";
import type { Profile } from "../../core/runs/profile.ts";
import { say } from "../../core/text/wording.ts";
import { agentTools, usableTools } from "../../core/agents/agent_tools.ts";
import { inputProblems } from "../../core/tools/input.ts";
import { canonicalName, mcpName, namesTool, type ServerRef } from "../../core/tools/names.ts";
import { registerTools } from "../../core/agents/tool_registry.ts";
import type { ToolRegistry } from "../../core/permissions/sanitize.ts";
import type { ExternalTool } from "../../core/tools/specs.ts";
import { builtInTool } from "../../core/tools/table.ts";

/** One delegation: an agent's type, optionally with the `Agent` parameters that affect its permissions. */
export type Step = string | { type: string; model?: string; isolation?: "worktree" };

/** A call as a model would make it, such as `{tool: "Bash", input: {command: "ls"}}`. */
export interface ToolCall {
  tool: string;
  input: Fields;
}

/** The last agent of a chain of delegation. */
export interface Delegate {
  id: string;
  /** The steps from the main agent to it. */
  chain: Step[];
  profile: Profile;
  state: Lineage[number] & { ownTools: ExternalTool[] };
  lineage: Lineage;
  scope: Scope;
  toolNames: string[];
}

export interface ProjectSettings extends ScopeSettings {
  /** The definition that runs as the main agent. */
  lead?: Definition;
  /** Without a repository there are no worktrees. */
  isRepository: boolean;
  mayStart(server: ServerRef): boolean;
  /** `name` is a listed skill's own. */
  readCommand(name: string): Command;
}

/** Stands for the worktree of any isolated agent, from the repository's root. */
export const PLANNED_WORKTREE = ".claude/worktrees/subagent-ID";

/** A placeholder for the tools of an MCP server that no rule names. */
const ANY_TOOL = "any_tool";

export class Delegation {
  readonly main: Delegate;
  /** Every type that an `Agent` call can name. */
  readonly types: string[];
  /** The project's rules and tool lists, and the patterns that it is asked about. */
  readonly rules: Rule[];
  /** The names of the project's MCP servers, with those that agents define themselves. */
  readonly servers: string[];
  /** The tools that the project's MCP servers are taken to have. No server is started. */
  readonly mcpTools: string[];
  private readonly registry: ToolRegistry;
  private readonly shells = new Map<string, Shell>();

  constructor(readonly settings: ProjectSettings, patterns: readonly Rule[] = []) {
    const { config, options, lead } = settings;
    const { definitions, policy } = config;
    this.types = [...definitions.filter(isReachable).map(({ name }) => name), GENERAL, FORK];
    const listed = definitions.flatMap(({ tools, disallowedTools }) => [...tools ?? [], ...disallowedTools]);
    this.rules = [...patterns, ...policy.allow, ...policy.ask, ...policy.deny, ...listed];
    const inline = definitions.flatMap(({ mcpServers }) => mcpServers.filter(({ inline }) => inline));
    this.servers = [...new Set([...config.mcpServers, ...inline.map(({ name }) => name)])];
    this.mcpTools = this.servers.flatMap((server) => this.listServerTools(server)).map(({ name }) => name);
    const external = config.mcpServers.flatMap((server) => this.listServerTools(server));
    this.registry = registerTools(config, options.tools, external, { withResources: this.mcpTools.length > 0 });
    this.main = this.equip(MAIN_ID, [], mainProfile(lead, options, config), lead);
  }

  /** The agent at the end of `chain`, or the decision that ends the chain sooner. */
  follow(chain: readonly Step[]): Delegate | Decision {
    return chain.reduce<Delegate | Decision>((at, step) => "behavior" in at ? at : this.spawn(at, step), this.main);
  }

  /** The child that `parent` gets for a step, or the decision that refuses it. */
  spawn(parent: Delegate, step: Step): Delegate | Decision {
    const { type, ...parameters } = typeof step === "string" ? { type: step } : step;
    const call = this.prepare(parent, { tool: "Agent", input: { prompt: "Go.", subagent_type: type, ...parameters } });
    if ("behavior" in call) return call;
    const decision = decideCall(call, this.asCaller(parent), { locate: () => [] });
    return decision.behavior === "allow" ? this.planChild(parent, call.input, step) : decision;
  }

  /** The call as the rules see it, or the decision if it never reaches them. Deferred tools count as loaded. */
  prepare(agent: Delegate, { tool: given, input }: ToolCall): Call | Decision {
    const tool = canonicalName(given);
    if (!agent.toolNames.includes(tool)) return refusal(`${agent.profile.type} does not have the tool ${tool}`);
    const builtIn = builtInTool(tool);
    const problems = builtIn ? inputProblems(builtIn, input) : [];
    if (problems.length) return refusal(say("badInput", { tool, problems: problems.join("; ") }));
    return prepareCall({ tool, input, readOnly: false }, agent.scope, this.settings.config, (command) => {
      const shell = this.shells.get(command) ?? parseShell(command);
      this.shells.set(command, shell);
      return shell;
    });
  }

  /** `agent` once it has loaded a skill, or been given it in a prompt. It is unchanged if that cannot be done. */
  loadSkill(agent: Delegate, name: string, isTyped = false): Delegate {
    const { config, cwd, readCommand } = this.settings;
    const skill = config.skills.find(({ names, invocable }) => (invocable || isTyped) && names[0] === name);
    if (!skill) return agent;
    const command = readCommand(name);
    const variables = { CLAUDE_SKILL_DIR: skill.dir, CLAUDE_PLUGIN_ROOT: command.pluginDir, CLAUDE_PROJECT_DIR: cwd };
    const grant = buildCommandGrant(command, isTyped || !!findSkillApproval(config.policy.allow, name), variables);
    const commands = withGrant(agent.lineage.at(-1)?.activation?.commands, grant, agent.profile.route, config.models);
    const lineage = [...agent.lineage.slice(0, -1), { ...agent.state, activation: { commands } }];
    return { ...agent, lineage, ...this.buildRights(agent.state, lineage) };
  }

  asCaller(agent: Delegate): Caller {
    return { agent, scope: agent.scope, config: this.settings.config };
  }

  /** What an `Agent` call that the rules allow would start. */
  planChild(parent: Delegate, input: Fields, step: Step): Delegate | Decision {
    const { config, isRepository, root } = this.settings;
    const plan = planSpawn(input, config);
    if ("text" in plan) return refusal(plan.text);
    if (!config.limits.spawns) return refusal(say("tooManySpawns", { limit: 0 }));
    if (!config.limits.live) return refusal(say("tooManyLive", { limit: 0 }));
    const id = `${parent.id}.1`;
    const model = input.model ? String(input.model) : undefined;
    const call = { id, model, isolated: plan.isolated, parentMode: parent.scope.mode };
    const profile = childProfile(plan.dispatch, call, parent.profile, config);
    if (profile.isolated && !isRepository) return refusal(`${profile.type} needs a git repository for its worktree`);
    const path = join(root, PLANNED_WORKTREE);
    const worktree = profile.isolated ? { path, branch: "", base: "", mainRoot: root } : undefined;
    return this.equip(id, [...parent.chain, step], profile, plan.dispatch.definition, parent, worktree);
  }

  private equip(
    id: string,
    chain: Step[],
    profile: Profile,
    definition?: Definition,
    parent?: Delegate,
    worktree?: Worktree,
  ): Delegate {
    const { config, mayStart } = this.settings;
    const inline = profile.servers.filter(mayStart).flatMap(({ name }) => this.listServerTools(name));
    const request = { definition, inline, parent: parent?.state, depth: chain.length };
    const { tools, ownTools } = agentTools(request, this.registry, config);
    const state = { profile, tools, ownTools, worktree, shellDir: null };
    const lineage = [...parent?.lineage ?? [], state];
    return { id, chain, profile, state, lineage, ...this.buildRights(state, lineage) };
  }

  private buildRights(state: Delegate["state"], lineage: Lineage): Pick<Delegate, "scope" | "toolNames"> {
    const { config } = this.settings;
    const scope = buildScope(lineage, this.settings);
    const hasResources = config.mcpServers.length + state.ownTools.length > 0;
    return { scope, toolNames: usableTools(state, this.registry, config, hasResources, scope) };
  }

  /** A server is taken to have each tool that a rule names, and one that none does. */
  private listServerTools(server: string): ExternalTool[] {
    const prefix = mcpName(server);
    const named = this.rules.filter(({ tool }) => namesTool(`${prefix}__*`, tool))
      .map(({ tool }) => tool.slice(`${prefix}__`.length).replace("*", ANY_TOOL));
    return [...new Set([...named, ANY_TOOL])]
      .map((tool) => ({ name: mcpName(server, tool), description: "", inputSchema: {}, readOnly: false }));
  }
}

function refusal(reason: string): Decision {
  return { behavior: "deny", reason };
}
