import { type Fields, lookUp } from "../core/data.ts";
import { type Definition, placeOf } from "../core/definitions/definition.ts";
import type { ToolOutcome } from "../core/effects.ts";
import { toolSchema, wireSchema } from "../core/output.ts";
import { ruleText } from "../core/permissions/rule.ts";
import type { ServerRef } from "../core/settings/mcp.ts";
import { systemPrompt } from "../core/system_prompt.ts";
import { mcpName, namesTool } from "../core/tools/names.ts";
import { serverTool } from "../core/tools/registry.ts";
import { removes, sanitizeTools, type ToolLists, type ToolView } from "../core/tools/sanitize.ts";
import { searchTools } from "../core/tools/search.ts";
import { type ExternalTool, OUTPUT_TOOL, SERVER_TOOLS, type WireTool } from "../core/tools/specs.ts";
import { fill } from "../core/wording.ts";
import type { Agent } from "./agent.ts";
import type { Run } from "./run.ts";

const MOST_INLINE_TOOLS_LOADED = 30;

/** Starts MCP servers. One that fails costs a warning and its tools. */
export async function mount(run: Run, agent: Agent, servers: ServerRef[]): Promise<ExternalTool[]> {
  if (!servers.length) return [];
  const outcome = await run.ask(agent, "mount", { kind: "mount", servers }, agent.activation?.signal);
  if ("cancelled" in outcome) return [];
  const failed = "fault" in outcome ? servers.map(({ name }) => ({ name, cause: outcome.fault })) : outcome.failed;
  for (const failure of failed) run.report.warn(run.say("serverFailed", failure));
  return "tools" in outcome ? outcome.tools : [];
}

/** Gives a new agent its tools and its system prompt. `lists` stands in for those of its definition. */
export function equip(
  run: Run,
  agent: Agent,
  inline: ExternalTool[],
  definition?: Definition,
  lists?: ToolLists,
): void {
  const { config, registry, say } = run;
  const inlineNames = inline.map(({ name }) => name).filter((name) => !removes(config.policy.deny, name));
  const inlineDeferred = config.features.deferMcpTools ?? inlineNames.length > MOST_INLINE_TOOLS_LOADED
    ? inlineNames
    : [];
  agent.ownTools = [...inline, ...agent.parent?.ownTools ?? []];

  const parent: ToolView = agent.parent?.tools ?? { ...registry, only: [], denied: [] };
  const named = registry.names.filter((name) =>
    !parent.names.includes(name) && definition?.mcpServers.some((server) => namesTool(mcpName(server.name), name))
  );
  const inherited = {
    ...parent,
    names: [...parent.names, ...named, ...inlineNames],
    deferred: [...parent.deferred, ...named.filter((name) => registry.deferred.includes(name)), ...inlineDeferred],
  };
  const known = {
    names: [...new Set([...registry.names, ...agent.ownTools.map(({ name }) => name)])],
    deferred: [...registry.deferred, ...inherited.deferred],
  };
  const { view, dropped } = sanitizeTools(
    lists ?? definition ?? { tools: null, disallowedTools: [] },
    inherited,
    known,
  );
  const isDeepest = agent.depth >= config.limits.depth;
  agent.tools = { ...view, names: view.names.filter((name) => !(isDeepest && name === "Agent")) };

  if (definition && definition.source !== "bundled") {
    const { type } = agent.profile;
    for (const rule of dropped.filter(({ tool }) => tool !== OUTPUT_TOOL && !lists)) {
      run.report.warn(say("toolDropped", { origin: rule.origin, tool: ruleText(rule), type }));
    }
    if (definition.tools?.length && !view.names.length) {
      run.report.warn(say("noToolsLeft", { origin: placeOf(definition, "tools"), type }));
    }
    for (const name of definition.skills.filter((name) => !config.skills.some((skill) => skill.names.includes(name)))) {
      run.report.warn(say("skillMissing", { origin: placeOf(definition, "skills"), name, type }));
    }
    for (const { name } of definition.mcpServers.filter((s) => !s.inline && !config.mcpServers.includes(s.name))) {
      run.report.warn(
        say("serverFailed", {
          name,
          cause: `${placeOf(definition, "mcpServers")} names it, but nothing configures it`,
        }),
      );
    }
  }
  const setting = {
    isChild: !!agent.parent,
    workspace: run.workspaceOf(agent),
    branch: agent.isolatedAs?.worktree?.branch,
  };
  agent.system = systemPrompt(agent.profile, agent.tools, setting, config, say);
}

export function externalTool(run: Run, agent: Agent, name: string): ExternalTool | undefined {
  return agent.ownTools.find((tool) => tool.name === name) ?? run.external.find((tool) => tool.name === name);
}

/** The tools that an agent has now. One from an earlier run loses those that this run does not register. */
export function availableTools(run: Run, agent: Agent): string[] {
  const { deny } = run.config.policy;
  const names = agent.tools.names.filter((name) =>
    name !== "ToolSearch" &&
    (run.registry.names.includes(name) || (agent.ownTools.some((tool) => tool.name === name) && !removes(deny, name)))
  );
  // It stays once all are loaded, as the history has calls of it.
  const searches = names.some((name) => agent.tools.deferred.includes(name)) || agent.wireTools?.some(isSearch);
  return searches ? [...names, "ToolSearch"] : names;
}

function isSearch({ name }: WireTool): boolean {
  return name === "ToolSearch";
}

/** The `tools` of an agent's requests. */
export function wireToolsOf(run: Run, agent: Agent): WireTool[] {
  return agent.wireTools ??= listTools(run, agent);
}

function listTools(run: Run, agent: Agent): WireTool[] {
  const { config, say } = run;
  const { deferred, only, denied } = agent.tools;
  const tools = availableTools(run, agent).filter((name) => !deferred.includes(name)).flatMap((name): WireTool | [] => {
    if (Object.hasOwn(SERVER_TOOLS, name)) return serverTool(name, config, { allow: only, deny: denied }) ?? [];
    const external = externalTool(run, agent, name);
    if (external) {
      return { name, description: external.description, input_schema: toolSchema(external.inputSchema) };
    }
    const spec = lookUp(run.start.wording.tools, name)!;
    const description = name === "ToolSearch" && deferred.length
      ? say("deferredTools", { description: spec.description, tools: deferred.join(", ") })
      : fill(spec.description, { threshold: config.features.handoffThreshold });
    return { name, description, input_schema: spec.input_schema };
  });
  const { schema } = agent.profile;
  if (schema !== undefined) {
    tools.push({ name: OUTPUT_TOOL, description: say("outputTool"), input_schema: wireSchema(schema) });
  }
  return tools;
}

export function loadDeferred(run: Run, agent: Agent, input: Fields): ToolOutcome {
  const candidates = availableTools(run, agent).flatMap((name) => externalTool(run, agent, name) ?? []);
  const found = searchTools(candidates, String(input.query), Number(input.max_results) || 5).map(({ name }) => name);
  if (!found.length) return { text: run.say("noToolsFound") };
  agent.tools = { ...agent.tools, deferred: agent.tools.deferred.filter((name) => !found.includes(name)) };
  agent.wireTools = listTools(run, agent);
  return { text: run.say("toolsLoaded", { tools: found.join(", ") }) };
}

export function skillNamed(run: Run, name: unknown): Run["config"]["skills"][number] | undefined {
  return run.config.skills.find((skill) => skill.invocable && skill.names.includes(String(name).replace(/^\//, "")));
}

export function loadSkill(run: Run, input: Fields): ToolOutcome {
  const { say, config } = run;
  const skill = skillNamed(run, input.skill);
  if (!skill) {
    const skills = config.skills.filter(({ invocable }) => invocable).map(({ names }) => names[0]).join(", ");
    return { text: say("noSuchSkill", { name: String(input.skill), skills }), isError: true };
  }
  const args = String(input.args ?? "");
  const text = say("skill", {
    name: skill.names[0]!,
    dir: skill.dir,
    body: skill.body.replaceAll("$ARGUMENTS", () => args),
  });
  return { text: args && !skill.body.includes("$ARGUMENTS") ? say("skillArguments", { skill: text, args }) : text };
}
