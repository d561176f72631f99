/** For `replay --current`: which parts of the configuration a run used, and what the user has changed in them. */
import type { Config } from "./config.ts";
import { type Fields, isFields, lookUp } from "../data.ts";
import { type Definition, FIELD_NAMES } from "../definitions/definition.ts";
import type { History } from "./history.ts";
import type { Hook } from "../hooks/config.ts";
import { isToolUse, type Message } from "../models/messages.ts";
import { type Rule, ruleText } from "../permissions/rule.ts";
import { canonicalName } from "../tools/names.ts";
import type { JobRules } from "./job.ts";

/** The names that a run used, or tried to use, in lower case. */
export interface Used {
  types: ReadonlySet<string>;
  skills: ReadonlySet<string>;
}

/** A call that names an agent type or a skill. */
interface NamingCall {
  tool: string;
  name: unknown;
}

const NAMING_PARAMETERS: Record<string, string> = { Agent: "subagent_type", Skill: "skill" };

/** All that `usedBy` needs of a message. */
export function listNamingCalls({ content }: Message): NamingCall[] {
  return content.filter(isToolUse).flatMap(({ name, input }) => {
    const tool = canonicalName(name);
    const parameter = lookUp(NAMING_PARAMETERS, tool);
    return parameter && isFields(input) ? [{ tool, name: input[parameter] }] : [];
  });
}

export function usedBy({ start: { options, job }, agents }: History<NamingCall[]>, kind: JobRules): Used {
  const calls = agents.flatMap(({ messages }) => messages.flat());
  const named = (by: string): unknown[] => calls.filter(({ tool }) => tool === by).map(({ name }) => name);
  const lowerCase = (names: unknown[]): Set<string> =>
    new Set(names.filter((name) => typeof name === "string").map((name) => name.trim().toLowerCase()));
  const types = lowerCase([
    ...agents.map(({ state }) => state.profile.type),
    ...named("Agent"),
    ...options.requireAgents,
    ...kind.listAgentTypes?.(job) ?? [],
  ]);
  return { types, skills: lowerCase([...named("Skill"), job.command?.name]) };
}

/**
 * The current configuration, without the differences that the user did not make: bundled agents, prices and default models are
 * deputy's own, a program's callbacks are not in any file, and an agent that the run never used makes no difference.
 */
export function configWithEdits(recorded: Config, today: Config, used: Used): Config {
  const isUsed = ({ name }: Definition): boolean => used.types.has(name.toLowerCase());
  const edited = today.definitions.filter((one) => isUsed(one) && one.source !== "bundled");
  const kept = recorded.definitions.filter((one) => !isUsed(one) || one.source === "bundled");
  const definitions = [
    ...recorded.definitions.flatMap((one) =>
      edited.find(({ name }) => name === one.name) ?? (kept.includes(one) ? one : [])
    ),
    ...edited.filter((one) => !recorded.definitions.some(({ name }) => name === one.name)),
  ];
  const callbacks = recorded.policy.hooks.filter(({ type }) => type === "callback");
  const defaults = Object.entries(today.models.defaults).map(([alias, model]) => {
    const before = lookUp(recorded.models.defaults, alias);
    return [alias, before?.origin === model.origin && !/^[A-Z_]+$/.test(model.origin) ? before : model];
  });
  return {
    ...today,
    policy: { ...today.policy, hooks: [...today.policy.hooks, ...callbacks] },
    definitions,
    models: {
      ...today.models,
      defaults: Object.fromEntries(defaults),
      preferences: recorded.models.preferences && today.models.preferences,
      prices: { ...today.models.prices, ...recorded.models.prices },
    },
    embedded: recorded.embedded,
  };
}

/**
 * What the user's files say in the parts of `config` that a run used. It has no places and no defaults of deputy's, so
 * that two engines give the same for the same files.
 */
export function userSettings(config: Config, used: Used): Fields {
  const { policy, models, features, limits } = config;
  const definitions = config.definitions.filter(({ name, source }) =>
    used.types.has(name.toLowerCase()) && source !== "bundled"
  );
  const skills = config.skills.filter(({ names }) =>
    names.some((name) => used.skills.has(name.toLowerCase()) || definitions.some(({ skills }) => skills.includes(name)))
  );
  const aliases = Object.entries({ ...models.defaults, ...models.aliases });
  return {
    agents: Object.fromEntries(definitions.map((one) => [one.name, agentSettings(one, config)])),
    permissions: {
      allow: ruleList(policy.allow),
      ask: ruleList(policy.ask),
      deny: ruleList(policy.deny),
      defaultMode: policy.defaultMode,
      additionalDirectories: policy.extraDirs,
      ...Object.fromEntries(Object.keys(policy.outsideBlocks ?? {}).map((setting) => [setting, true])),
    },
    ...policy.sandbox && { sandbox: { ...policy.sandbox, requiredBy: undefined } },
    hooks: hookList(policy.hooks),
    hooksFailOpen: policy.hooksFailOpen,
    onlyManagedHooks: policy.onlyManagedHooks,
    instructions: config.instructions,
    skills: Object.fromEntries(skills.map(({ names, body, digest }) => [names[0], body ?? digest])),
    ...config.namedJobs &&
      { namedJobs: Object.fromEntries(config.namedJobs.map(({ name, source }) => [name, source])) },
    model: config.mainModel,
    ...models.preferences,
    aliases: Object.fromEntries(aliases.map(([name, { origin: _, ...alias }]) => [name, alias])),
    mcpServers: config.mcpServers.join(", "),
    deputy: { ...limits, ...features },
  };
}

function agentSettings(definition: Definition, { memories }: Config): Fields {
  const { name, body, tools, disallowedTools, hooks } = definition;
  return {
    ...Object.fromEntries(FIELD_NAMES.map((field) => [field, definition[field]])),
    tools: tools && ruleList(tools),
    disallowedTools: ruleList(disallowedTools),
    hooks: hookList(hooks),
    body,
    "MEMORY.md": lookUp(memories, name)?.text,
  };
}

function ruleList(rules: readonly Rule[]): string {
  return rules.map(ruleText).join(", ");
}

/** All that the hooks do, without the places that they come from. */
export function hookList(hooks: readonly Hook[]): Fields[] {
  return hooks.map(({ origin: _, projectDir: __, pluginDir: ___, ...hook }) => ({
    ...hook,
    if: hook.if && ruleText(hook.if),
  }));
}
