import { listNamedJobs } from "../../core/agents/named_jobs.ts";
import type { Fields } from "../../core/data.ts";
import { type Definition, locateField } from "../../core/definitions/definition.ts";
import type { ToolOutcome } from "../../core/runs/effects.ts";
import { toolSchema, wireSchema } from "../../core/schemas/output.ts";
import { buildScope, findAgentWorktree, listAllowRules, resolveAgentMode } from "../../core/agents/agent_scope.ts";
import { type Rule, ruleText } from "../../core/permissions/rule.ts";
import { systemPrompt } from "../../core/agents/system_prompt.ts";
import { serverKey, type ServerRef } from "../../core/tools/names.ts";
import { agentTools, type NewAgent, TOOL_SEARCH, usableTools } from "../../core/agents/agent_tools.ts";
import { offerableTools } from "../../core/tools/offerable.ts";
import { registerTools } from "../../core/agents/tool_registry.ts";
import type { ToolRegistry } from "../../core/permissions/sanitize.ts";
import { searchTools } from "../../core/tools/search.ts";
import { type ExternalTool, OUTPUT_TOOL, type WireTool } from "../../core/tools/specs.ts";
import { builtInTool } from "../../core/tools/table.ts";
import { sandboxedBash } from "../../core/sandbox/wording.ts";
import { fill } from "../../core/text/phrases.ts";
import { say } from "../../core/text/wording.ts";
import type { Agent } from "../agent.ts";
import type { Run } from "../run.ts";
import { ServerOffers } from "./server_offers.ts";

/** Which tools the session has, and which of them each agent has. */
export class Toolbox {
  /** The session's MCP and in-process tools. */
  private external: ExternalTool[] = [];
  private registry: ToolRegistry = { names: [], deferred: [] };
  readonly offers: ServerOffers = new ServerOffers();
  /** What each agent's tools were chosen from, parents first, so that a server's new tools can be handed out. */
  private readonly choices = new Map<Agent, Omit<NewAgent, "parent">>();
  /** Why each of the session's servers that did not start failed. */
  private readonly failures = new Map<string, string>();
  private wireTools = new WeakMap<Agent, WireTool[]>();
  /** How many `WebSearch` calls the run has made. */
  searchCount = 0;

  constructor(private readonly run: Pick<Run, "start" | "tree" | "effects" | "reporter">) {}

  /** Starts the session's MCP servers, and fixes which tools it has. */
  async open(serverNames: readonly string[]): Promise<void> {
    const { start: { config }, tree } = this.run;
    const mounted = await this.mount(tree.main, serverNames.map((name) => ({ name })));
    this.external = [...config.embedded.tools, ...mounted];
    this.register();
  }

  isConnected(serverName: string): boolean {
    return this.offers.hasSessionServer(serverName) ||
      this.external.some((tool) => tool.mcp?.server.name === serverName);
  }

  /** How one of the session's servers started, and the tools that it has now. */
  describeServer(name: string): Fields {
    if (!this.isConnected(name)) return { name, status: "failed", error: this.failures.get(name) };
    const tools = this.external.flatMap(({ mcp, description, readOnly }) =>
      mcp?.server.name === name ? { name: mcp.tool, description, annotations: { readOnly } } : []
    );
    return { name, status: "connected", tools };
  }

  /** Applies a change of the permission rules, which may remove a tool or bring in a web tool. */
  followRules(): void {
    this.register();
    this.wireTools = new WeakMap();
  }

  /** Starts MCP servers. If one fails, there is a warning and its tools are missing. */
  async mount(agent: Agent, servers: ServerRef[]): Promise<ExternalTool[]> {
    const { effects, reporter } = this.run;
    if (!servers.length) return [];
    const outcome = await effects.perform(agent, "mount", { kind: "mount", servers }, agent.activation?.signal);
    if ("cancelled" in outcome) return [];
    const failed = "fault" in outcome ? servers.map(({ name }) => ({ name, cause: outcome.fault })) : outcome.failed;
    for (const failure of failed) reporter.warn(say("serverFailed", failure));
    for (const { name, cause } of agent.parent ? [] : failed) this.failures.set(name, cause);
    if ("fault" in outcome) return [];
    this.offers.add(outcome.offers ?? []);
    return this.offerable(outcome.tools);
  }

  /** Before an agent's turn: reloads the tool list of each of its servers that announced a change. */
  async followChanges(agent: Agent): Promise<void> {
    const { effects, reporter } = this.run;
    const servers = this.offers.serversWith(agent, "toolsMayChange");
    if (!servers.length) return;
    const outcome = await effects.perform(agent, "relist", { kind: "relist", servers }, agent.activation?.signal);
    for (const { server, tools, cause = "" } of "changes" in outcome ? outcome.changes : []) {
      if (tools) this.replaceTools(server, tools);
      else reporter.warn(say("relistFailed", { name: server.name, cause }));
    }
  }

  /** Gives a new agent its tools and its system prompt. `lists` replaces its definition's tool lists. */
  equip(agent: Agent, inline: ExternalTool[], definition?: Definition, lists = agent.profile.lists): void {
    const { start: { config, cwd, root, home }, tree } = this.run;
    const request = { definition, lists, inline, parent: agent.parent?.state, depth: agent.depth };
    if (this.offers.serversWith(agent, "toolsMayChange").length) this.choices.set(agent, request);
    const { tools, ownTools, dropped } = agentTools(request, this.registry, config);
    const placement = {
      isChild: !!agent.parent,
      workspace: tree.getWorkspace(agent),
      places: { workspace: cwd, session: cwd, root, home },
      branch: findAgentWorktree(agent.lineage)?.branch,
    };
    agent.update({ tools, ownTools });
    const instructions = this.offers.renderInstructions(agent, this.serversUsed(agent, tools.names, ownTools));
    const system = [systemPrompt(agent.profile, tools, placement, config), ...instructions].join("\n\n");
    agent.update({ system });
    if (definition && definition.source !== "bundled") {
      this.warnOfMissing(agent, definition, lists && !agent.profile.lists ? [] : dropped);
    }
  }

  externalTool(agent: Agent, name: string): ExternalTool | undefined {
    const isNamed = (tool: ExternalTool): boolean => tool.name === name;
    return agent.state.ownTools.find(isNamed) ?? this.external.find(isNamed);
  }

  /** The tools that an agent has now. One from an earlier run loses those that this run does not register. */
  namesFor(agent: Agent): string[] {
    const hasResources = this.offers.serversWith(agent, "hasResources").length > 0;
    const { start } = this.run;
    const { lineage } = agent;
    const granted = { allow: listAllowRules(lineage, start.config), mode: resolveAgentMode(lineage, start) };
    return usableTools(agent.state, this.registry, start.config, hasResources, granted);
  }

  /** The `tools` of an agent's requests. It is the same array until they change. */
  getWireTools(agent: Agent): readonly WireTool[] {
    const known = this.wireTools.get(agent);
    if (known) return known;
    const tools = this.listTools(agent);
    this.wireTools.set(agent, tools);
    agent.update({ offered: tools.map(({ name }) => name) });
    return tools;
  }

  /** The handler of `ToolSearch`. */
  loadDeferred(agent: Agent, query: string, maxResults: number): ToolOutcome {
    const candidates = this.namesFor(agent).flatMap((name) => this.externalTool(agent, name) ?? []);
    const found = searchTools(candidates, query, maxResults).map(({ name }) => name);
    if (!found.length) return { text: say("noToolsFound") };
    const { tools } = agent.state;
    agent.update({ tools: { ...tools, deferred: tools.deferred.filter((name) => !found.includes(name)) } });
    this.wireTools.delete(agent);
    return { text: say("toolsLoaded", { tools: found.join(", ") }) };
  }

  private register(): void {
    const { start: { config, options }, tree } = this.run;
    // What an inline server has is known only once its agent starts.
    const withResources = this.offers.serversWith(tree.main, "hasResources").length > 0 ||
      config.definitions.some(({ mcpServers }) => mcpServers.some(({ inline }) => inline));
    this.registry = registerTools(config, options.tools, this.external, { withResources });
  }

  private offerable(listed: readonly ExternalTool[]): ExternalTool[] {
    const { tools, warnings } = offerableTools(listed);
    for (const warning of warnings) this.run.reporter.warn(warning);
    return tools;
  }

  /** Gives each agent the server's new tools that its tool lists allow. */
  private replaceTools(server: ServerRef, listed: ExternalTool[]): void {
    const isOthers = ({ mcp }: ExternalTool): boolean => !mcp || serverKey(mcp.server) !== serverKey(server);
    const replaced = (tools: ExternalTool[]): ExternalTool[] => {
      const at = Math.max(0, tools.findIndex((tool) => !isOthers(tool)));
      // The order stays, so a list that has not really changed keeps the prompt cached.
      const fresh = this.offerable([...tools.filter(isOthers), ...listed]).filter((tool) => !isOthers(tool));
      return tools.filter(isOthers).toSpliced(at, 0, ...fresh);
    };
    if (!server.inline) this.external = replaced(this.external);
    this.register();
    for (const [agent, choice] of this.choices) {
      if (agent.id === server.inline?.owner) choice.inline = replaced(choice.inline);
      const now = agentTools({ ...choice, parent: agent.parent?.state }, this.registry, this.run.start.config);
      const { tools } = agent.state;
      const added = listed.map(({ name }) => name)
        .filter((name, i, all) =>
          all.indexOf(name) === i && now.tools.names.includes(name) && !tools.names.includes(name)
        );
      const deferred = [...tools.deferred, ...added.filter((name) => now.tools.deferred.includes(name))];
      agent.update({ tools: { ...tools, names: [...tools.names, ...added], deferred }, ownTools: now.ownTools });
    }
    this.wireTools = new WeakMap();
  }

  /** The servers that provide a tool in `names`, or whose resources one of those tools can read. */
  private serversUsed(agent: Agent, names: readonly string[], ownTools: readonly ExternalTool[]): ServerRef[] {
    const ofTools = [...ownTools, ...this.external].flatMap(({ name, mcp }) =>
      mcp && names.includes(name) ? mcp.server : []
    );
    if (!names.includes("ReadMcpResourceTool")) return ofTools;
    const scope = buildScope(agent.lineage, this.run.start);
    return [...ofTools, ...this.offers.resourceServers(agent, "ListMcpResourcesTool", "", scope)];
  }

  private listTools(agent: Agent): WireTool[] {
    const { tools: { deferred }, profile: { schema, listedOnly } } = agent.state;
    const own = this.namesFor(agent);
    const names = listedOnly ? this.registry.names.filter((name) => [...own, ...listedOnly].includes(name)) : own;
    const tools = names.filter((name) => !deferred.includes(name)).map((name) => this.buildWireTool(agent, name));
    if (schema === undefined) return tools;
    return [...tools, { name: OUTPUT_TOOL, description: say("outputTool"), input_schema: wireSchema(schema) }];
  }

  private buildWireTool(agent: Agent, name: string): WireTool {
    const { config } = this.run.start;
    const { deferred } = agent.state.tools;
    const external = this.externalTool(agent, name);
    if (external) return { name, description: external.description, input_schema: toolSchema(external.inputSchema) };
    const tool = builtInTool(name)!;
    if (tool.access === "shell" && config.policy.sandbox) {
      const { mayNotEdit = false } = buildScope(agent.lineage, this.run.start);
      return { name, ...sandboxedBash(tool, config.policy.sandbox, mayNotEdit) };
    }
    const description = name === TOOL_SEARCH && deferred.length
      ? say("deferredTools", { description: tool.description, tools: deferred.join(", ") })
      : fill(tool.description, {
        threshold: config.features.handoffThreshold,
        jobs: listNamedJobs(config, tool.jobKind),
      });
    return { name, description, input_schema: tool.input_schema };
  }

  /** Names each tool, skill and server that a definition asks for and the session lacks. */
  private warnOfMissing(agent: Agent, definition: Definition, dropped: readonly Rule[]): void {
    const { start: { config }, reporter } = this.run;
    const { type } = agent.profile;
    for (const rule of dropped.filter(({ tool }) => tool !== OUTPUT_TOOL)) {
      reporter.warn(say("toolDropped", { origin: rule.origin, tool: ruleText(rule), type }));
    }
    if (definition.tools?.length && !agent.state.tools.names.length) {
      reporter.warn(say("noToolsLeft", { origin: locateField(definition, "tools"), type }));
    }
    for (const name of definition.skills.filter((name) => !config.skills.some((skill) => skill.names.includes(name)))) {
      reporter.warn(say("skillMissing", { origin: locateField(definition, "skills"), name, type }));
    }
    for (const { name, inline } of definition.mcpServers) {
      if (inline || config.mcpServers.includes(name)) continue;
      const cause = `${locateField(definition, "mcpServers")} names it, but nothing configures it`;
      reporter.warn(say("serverFailed", { name, cause }));
    }
  }
}
