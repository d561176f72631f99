/** What the Agent SDK's `initialize` request adds to the flags. */
import * as v from "npm:valibot@1.6.0";
import { resolve } from "node:path";
import { MAIN_ID } from "../../core/runs/agent_state.ts";
import { BadInput } from "../../core/bad_input.ts";
import { type Fields, lookUp } from "../../core/data.ts";
import { fields, problemInArgument } from "../../core/documents/shape.ts";
import { type CommandHook, type Hook, parseHooks } from "../../core/hooks/config.ts";
import type { Config, Sources } from "../../core/runs/config.ts";
import type { Options } from "../../core/runs/options.ts";
import type { ExternalTool } from "../../core/tools/specs.ts";
import { IN_PROGRAM } from "../../core/definitions/mcp_servers.ts";
import { HOOK_EVENT_ROWS } from "../../core/support/hooks.ts";
import { INITIALIZE_ROWS } from "../../core/support/initialize.ts";
import type { Callbacks } from "../../host/host.ts";
import { parseApproval, read } from "./messages.ts";
import type { Answerer } from "./program.ts";
import type { StreamedRequest } from "./streamed_run.ts";

/** The SDK's mark between the parts of a system prompt that are cached apart. */
const PROMPT_BOUNDARY = "__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__";

const OBJECT = fields(v.looseObject({}));
const STRINGS = v.array(v.string());
const MATCHER = fields(v.looseObject({ hookCallbackIds: STRINGS }));
const INITIALIZE = v.object({
  agents: v.optional(OBJECT),
  systemPrompt: v.optional(STRINGS, []),
  appendSystemPrompt: v.optional(v.string()),
  hooks: v.optional(fields(v.record(v.string(), v.array(MATCHER))), {}),
  jsonSchema: v.optional(OBJECT),
  mcpServers: v.optional(OBJECT, {}),
  sdkMcpServers: v.optional(STRINGS, []),
  sdkMcpServerConfigs: v.optional(fields(v.record(v.string(), OBJECT)), {}),
  settings: v.optional(OBJECT),
  plugins: v.optional(
    v.array(v.object({
      type: v.literal("local"),
      path: v.string(),
      skipMcpDiscovery: v.optional(v.literal(false, "is not supported: use strictMcpConfig")),
    })),
    [],
  ),
  skills: v.optional(STRINGS),
  title: v.optional(v.string()),
  forwardSubagentText: v.optional(v.boolean()),
  disallowedTools: v.optional(STRINGS, []),
  additionalDirectories: v.optional(STRINGS, []),
});
type Initialize = v.InferOutput<typeof INITIALIZE>;
type Warn = (text: string) => void;

/** What deputy confirms in its answer. The SDK ends a session in which a restriction is not confirmed. */
export const APPLIED = {
  hooks_applied: true,
  hook_on_failure_supported: true,
  plugins_applied: true,
  settings_applied: true,
  mcp_servers_applied: true,
  disallowed_tools_applied: true,
  additional_directories_applied: true,
};

/**
 * Throws `BadInput` at a field that is malformed or refused. `canAsk` is `--permission-prompt-tool=stdio`, and `tools`
 * are those that run in the program.
 */
export async function applyInitialize(
  flagged: StreamedRequest,
  given: Fields,
  { program, canAsk, warn, tools = [] }: { program: Answerer; canAsk: boolean; warn: Warn; tools?: ExternalTool[] },
): Promise<{ request: StreamedRequest; callbacks: Callbacks }> {
  const initialize = read(INITIALIZE, supportedFields(given, warn), "initialize");
  const { hooks, ids } = readCallbackHooks(initialize, tools, warn);
  const callbacks: Callbacks = {
    tools: {},
    hooks: ids.map((callback_id) => (input, { signal }) => {
      const tool_use_id = typeof input.tool_use_id === "string" ? input.tool_use_id : undefined;
      const request = { subtype: "hook_callback", callback_id, input, tool_use_id } as const;
      // The SDK closes stdin to end the session, so this event always comes too late for an answer.
      return input.hook_event_name === "SessionEnd" ? program.notify(request, signal) : program.ask(request, signal);
    }),
    async approve({ tool, input, agentId, reason, toolUseId }, signal) {
      const call = { tool_name: tool, input, tool_use_id: toolUseId, ...agentId !== MAIN_ID && { agent_id: agentId } };
      return parseApproval(
        await program.ask({ subtype: "can_use_tool", ...call, decision_reason: reason }, signal),
        warn,
      );
    },
    connectServer: (name) => program.connect(name),
  };
  const extend = (config: Config): Config => ({
    ...config,
    policy: { ...config.policy, hooks: [...config.policy.hooks, ...hooks] },
    embedded: { tools, canAsk },
  });
  const options = await optionsWith(flagged.options, initialize);
  return { request: { ...flagged, options, sources: sourcesWith(flagged.sources, initialize), extend }, callbacks };
}

/** The Python SDK writes null for what is not set. */
function supportedFields(given: Fields, warn: Warn): Fields {
  const set = Object.entries(given).filter(([, value]) => value !== null);
  for (const [name] of set.filter(([, value]) => value !== false && JSON.stringify(value) !== "{}")) {
    const { status = "warned", reason = "this release does not know it" } = lookUp(INITIALIZE_ROWS, name) ?? {};
    const message = `the option ${name} is not supported: ${reason}`;
    if (status === "refused") throw new BadInput(message);
    if (status === "warned") warn(message);
  }
  return Object.fromEntries(set);
}

/** Read as a settings file's hooks are, with each callback's id in the place of a command. */
function readCallbackHooks(
  { hooks: given }: Initialize,
  tools: ExternalTool[],
  warn: Warn,
): { hooks: Hook[]; ids: string[] } {
  const table = Object.entries(given).map(([event, matchers]) => {
    if (matchers.length && lookUp(HOOK_EVENT_ROWS, event)?.status === "refused") {
      throw new BadInput(`hooks.${event} is not an event that deputy fires, so it would guard nothing`);
    }
    const groups = matchers.map(({ matcher, hookCallbackIds, ...rest }) => (
      { matcher, hooks: hookCallbackIds.map((command) => ({ ...rest, type: "command", command })) }
    ));
    return [event, groups];
  });
  const formatPlace = (at: readonly unknown[]): string => ["hooks", ...at].join(".");
  const { hooks, errors: [error], warnings } = parseHooks(
    Object.fromEntries(table),
    (at) => formatPlace(at.slice(0, 2)),
    {},
    tools.map(({ name }) => name),
  );
  if (error) throw new BadInput(`${formatPlace(error.at)} ${error.message}`);
  for (const { at, message } of warnings) warn(`${formatPlace(at)} ${message}`);
  const ids: string[] = [];
  const toCallback = ({ command, args: _, background: __, ...hook }: CommandHook): Hook => (
    { ...hook, type: "callback", index: ids.push(command) - 1 }
  );
  return { hooks: hooks.map((hook) => hook.type === "command" ? toCallback(hook) : hook), ids };
}

async function optionsWith(options: Options, initialize: Initialize): Promise<Options> {
  const { systemPrompt, appendSystemPrompt, jsonSchema, title } = initialize;
  const problem = jsonSchema && (await import("../../core/schemas/schema.ts")).schemaProblem(jsonSchema);
  if (problem) throw problemInArgument("jsonSchema", problem);
  // Both SDKs send an empty system prompt when the program names none.
  const joined = (parts: (string | undefined)[]): string | undefined =>
    parts.filter((part) => part && part !== PROMPT_BOUNDARY).join("\n\n") || undefined;
  return {
    ...options,
    systemPrompt: joined(systemPrompt) ?? joined([options.systemPrompt]),
    appendSystemPrompt: joined([options.appendSystemPrompt, appendSystemPrompt]),
    schema: jsonSchema ?? options.schema,
    name: options.name ?? title,
    forwardSubagentText: options.forwardSubagentText || initialize.forwardSubagentText,
  };
}

function sourcesWith(sources: Sources, initialize: Initialize): Sources {
  const { agents, settings, sdkMcpServers, sdkMcpServerConfigs, plugins } = initialize;
  const hasAny = (table: Fields = {}): boolean => Object.keys(table).length > 0;
  if (hasAny(agents) && sources.agents) throw new BadInput("the option agents and --agents exclude each other");
  const inProgram = sdkMcpServers.map((name) => [name, { ...lookUp(sdkMcpServerConfigs, name), type: IN_PROGRAM }]);
  const mcpServers = { ...initialize.mcpServers, ...Object.fromEntries(inProgram) };
  return {
    ...sources,
    agents: hasAny(agents) ? JSON.stringify(agents) : sources.agents,
    settings: [...sources.settings, ...settings ? [JSON.stringify(settings)] : []],
    mcpConfigs: [...sources.mcpConfigs, ...hasAny(mcpServers) ? [JSON.stringify({ mcpServers })] : []],
    skills: initialize.skills,
    pluginDirs: [...sources.pluginDirs, ...plugins.map(({ path }) => resolve(sources.cwd, path))],
    disallowedTools: [...sources.disallowedTools, ...initialize.disallowedTools],
    addDirs: [...sources.addDirs, ...initialize.additionalDirectories.map((dir) => resolve(sources.cwd, dir))],
  };
}
