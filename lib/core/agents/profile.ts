import type { Profile } from "../runs/profile.ts";
import type { Options } from "../runs/options.ts";
import type { Start } from "../runs/start.ts";
import { type Effort, resolveRoute, type Route } from "../models/route.ts";
import { fillVariables } from "../commands/template.ts";
import type { Config } from "../runs/config.ts";
import { lookUp } from "../data.ts";
import { applyActorContract } from "../definitions/actor_contract.ts";
import { type Definition, GENERAL } from "../definitions/definition.ts";
import { isEphemeral, type Resolved } from "./dispatch.ts";
import { childRoute, inherits } from "../models/route.ts";
import { childMode, type Mode } from "../permissions/mode.ts";
import { say } from "../text/wording.ts";

/** @limit Timers: An ephemeral child is stopped after {value} (`ephemeralTtlMs`). */
const DEFAULT_TTL_MS = 15 * 60_000;
export const IDLE_MS = {
  /** @limit Timers: A child that has reported is released after {value} idle (`autoReleaseMs`). */
  foreground: 30 * 60_000,
  /** @limit Timers: In the background, that is {value}. */
  background: 120 * 60_000,
};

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
    persona: [persona, config.outputStyle?.text, options.appendSystemPrompt].filter(Boolean).join("\n\n"),
    instructions: config.instructions,
    route,
    maxTurns: options.maxTurns ?? definition?.maxTurns,
    schema: options.schema ?? definition?.outputSchema,
    ttlMs: undefined,
    isolated: false,
  };
}

/** The profile of the child `id`. The call's `model` and `effort` beat the definition's. */
export function childProfile(
  { kind, type, definition }: Resolved,
  call: { id: string; model?: string; effort?: Effort; isolated?: boolean; parentMode?: Mode },
  parent: Profile,
  config: Config,
): Profile {
  const model = call.model || (kind === "fork" ? "inherit" : definition?.model);
  const mode = call.parentMode && childMode(call.parentMode, definition?.permissionMode);
  const route = childRoute(model, call.effort ?? definition?.effort, parent.route, config.models, mode);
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

/** In the order in which they are tried. The flag replaces the setting. */
export function fallbackRoutes({ options, config: { models } }: Pick<Start, "options" | "config">): Route[] {
  const names = options.fallbackModels ?? models.preferences?.fallbackModels ?? [];
  return names.map((name) => resolveRoute(name, undefined, models));
}

/** For a child with no model above it: the flags that shape the main agent can then only be meant for it. */
export function applyMainFlags(profile: Profile, flags: Pick<Options, "maxTurns" | "appendSystemPrompt">): Profile {
  const maxTurns = Math.min(profile.maxTurns ?? Infinity, flags.maxTurns ?? Infinity);
  return {
    ...profile,
    persona: [profile.persona, flags.appendSystemPrompt].filter(Boolean).join("\n\n"),
    maxTurns: maxTurns === Infinity ? undefined : maxTurns,
  };
}
