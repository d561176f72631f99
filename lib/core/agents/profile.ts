import { fillVariables } from "../commands/template.ts";
import type { Config } from "../runs/config.ts";
import { lookUp } from "../data.ts";
import { applyActorContract } from "../definitions/actor_contract.ts";
import type { Definition } from "../definitions/definition.ts";
import { GENERAL, isEphemeral, type Resolved } from "./dispatch.ts";
import type { LastingState, RunState } from "../runs/history.ts";
import type { Hook } from "../hooks/config.ts";
import type { Message, ToolResult } from "../models/messages.ts";
import { childRoute, inherits, resolveRoute, type Route } from "../models/route.ts";
import type { JsonSchema } from "../schemas/output.ts";
import { childMode, type Mode } from "../permissions/mode.ts";
import type { ServerRef } from "../settings/mcp.ts";
import type { Options } from "../runs/start.ts";
import { say } from "../text/wording.ts";

/** What an agent is. It is fixed at the spawn, and a later process that continues the agent keeps it. */
export interface Profile {
  type: string;
  /** The body, then its skills and memory. */
  persona: string;
  instructions: string;
  route: Route;
  maxTurns?: number;
  schema?: JsonSchema;
  /** Tools that its requests list although it may not call them, so that it shares a cache entry with others. */
  listedOnly?: string[];
  /** The mode that its definition asks for. The one that it gets also depends on its parent's. */
  mode?: Mode;
  /** From its own frontmatter and its ancestors'. */
  hooks: Hook[];
  /** Set for an ephemeral. */
  ttlMs?: number;
  autoReleaseMs?: number;
  isolated: boolean;
  memoryDir?: string;
  /** The servers that live as long as it runs. */
  servers: ServerRef[];
}

/** An agent as one run leaves it to the next. */
export interface SavedAgent extends LastingState {
  id: string;
  /** The messages that its model sees. */
  history: Message[];
  /** How much longer it may stay idle; absent for no limit. At 0 it is released. */
  idleLeftMs?: number;
  /** Present when the next run finishes this one, and the agent took part in it. */
  unfinished?: UnfinishedAgent;
}

/** How far an agent had come in a run that did not end. */
export interface UnfinishedAgent {
  state: RunState;
  /** The `Agent` call that spawned it in that run. */
  spawnCallId?: string;
  /** The stop reason of its last response, and the results of those of its calls that had ended. */
  stop: string | null;
  results: ToolResult[];
}

const DEFAULT_TTL_MS = 15 * 60_000;
export const IDLE_MS = { foreground: 30 * 60_000, background: 120 * 60_000 };

export function mainProfile(definition: Definition | undefined, options: Options, config: Config): Profile {
  const named = definition && !inherits(definition.model) ? definition.model : undefined;
  const model = inherits(options.model) ? named ?? config.mainModel ?? "sonnet" : options.model;
  const mode = options.permissionMode ?? childMode(config.policy.defaultMode ?? "default", definition?.permissionMode);
  const resolved = resolveRoute(model, options.effort ?? definition?.effort, config.models, mode);
  const route = { ...resolved, effort: resolved.effort ?? config.models.preferences?.mainEffort };
  const own = definition ? fromDefinition(definition, route, "0", config) : { hooks: [], servers: [] };
  const persona = options.systemPrompt ?? ("persona" in own ? own.persona : say("mainPersona"));
  return {
    ...own,
    type: definition?.name ?? "main",
    persona: [persona, options.appendSystemPrompt].filter(Boolean).join("\n\n"),
    instructions: config.instructions,
    route,
    maxTurns: options.maxTurns ?? definition?.maxTurns,
    schema: options.schema ?? definition?.outputSchema,
    ttlMs: undefined,
    isolated: false,
  };
}

/** The profile of the child `id`. The call's `model` beats the definition's. */
export function childProfile(
  { kind, type, definition }: Resolved,
  call: { id: string; model?: string; isolated?: boolean; parentMode?: Mode },
  parent: Profile,
  config: Config,
): Profile {
  const model = call.model || (kind === "fork" ? "inherit" : definition?.model);
  const mode = call.parentMode && childMode(call.parentMode, definition?.permissionMode);
  const route = childRoute(model, definition?.effort, parent.route, config.models, mode);
  const getsInstructions = config.features.childInstructions && !definition?.omitClaudeMd;
  const common = {
    type,
    route,
    instructions: getsInstructions ? config.instructions : "",
    isolated: !!(call.isolated || definition?.isolation),
  };
  // An agent's `Stop` hooks are about its own ending.
  const inherited = parent.hooks.filter((hook) => hook.event !== "Stop");
  if (definition) {
    const own = fromDefinition(definition, route, call.id, config);
    return { ...own, ...common, hooks: [...inherited, ...own.hooks] };
  }
  const plain = { ...common, hooks: inherited, servers: [] };
  if (kind === GENERAL) return { ...plain, persona: say("generalPersona") };
  return { ...plain, persona: parent.persona, instructions: parent.instructions, memoryDir: parent.memoryDir };
}

function fromDefinition(
  definition: Definition,
  route: Route,
  owner: string,
  config: Config,
): Omit<Profile, "type" | "route" | "instructions" | "isolated"> {
  const namedModel = inherits(definition.model) ? undefined : route.model;
  const skills = definition.skills.flatMap((name) => config.skills.find((skill) => skill.names.includes(name)) ?? []);
  const memory = lookUp(config.memories, definition.name);
  return {
    persona: [
      applyActorContract(definition.body, namedModel, config.features.actorContractModels),
      ...skills.map(({ names, dir, body = "" }) =>
        say("skill", { name: names[0]!, dir, body: fillVariables(body, { CLAUDE_SKILL_DIR: dir }) })
      ),
      memory && say("memory", memory).trim(),
    ].filter(Boolean).join("\n\n"),
    maxTurns: definition.maxTurns,
    schema: definition.outputSchema,
    mode: definition.permissionMode,
    hooks: [...definition.hooks, ...skills.flatMap(({ hooks }) => hooks ?? [])],
    ttlMs: isEphemeral(definition) ? definition.ephemeralTtlMs ?? DEFAULT_TTL_MS : undefined,
    autoReleaseMs: definition.autoReleaseMs,
    memoryDir: memory?.dir,
    servers: definition.mcpServers.filter(({ inline }) => inline)
      .map(({ name }) => ({ name, inline: { definition: definition.name, owner } })),
  };
}
