/** The SDK passes some options as flags and the rest in `initialize`. Splitting them alike gives both one meaning. */
import { resolve } from "node:path";
import { type Env, type Fields, isFields } from "../../core/data.ts";
import { isInlineJson } from "../../host/files.ts";
import type { QueryOptions } from "../query_options.ts";
import { OWN_OPTIONS, type SdkOptions, SHARED_OPTIONS } from "./types.ts";

/** The options that would be flags, in the flat shape. */
export function flatOptionsOf(options: SdkOptions): Omit<QueryOptions, "prompt"> {
  const { allowedTools = [], cwd = ".", env, settings, skills = [], tools } = options;
  const skillRules = skills === "all" ? ["Skill"] : skills.map((name) => `Skill(${name})`);
  return {
    ...Object.fromEntries([...SHARED_OPTIONS, ...OWN_OPTIONS].map((name) => [name, options[name]])),
    allowedTools: [...allowedTools, ...skillRules],
    env: env && Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)) as Env,
    settings: typeof settings === "string" && !isInlineJson(settings) ? resolve(cwd, settings) : settings as Fields,
    signal: options.abortController?.signal,
    tools: isFields(tools) ? undefined : tools,
  };
}

/** The fields of `initialize`, apart from `hooks`. */
export function initializeOf(options: SdkOptions): Fields {
  const { additionalDirectories, mcpServers = {}, outputFormat, plugins, skills, title } = options;
  const fields = {
    additionalDirectories,
    plugins,
    title,
    ...systemPromptOf(options),
    jsonSchema: outputFormat?.schema,
    mcpServers: Object.fromEntries(Object.entries(mcpServers).map(([name, { instance: _, ...rest }]) => [name, rest])),
    skills: skills === "all" ? undefined : skills,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

function systemPromptOf({ systemPrompt: given = [] }: SdkOptions): Fields {
  if (typeof given === "string" || Array.isArray(given)) return { systemPrompt: [given].flat() };
  const own = given.type === "custom"
    ? { systemPrompt: [given.prompt].flat() }
    : { appendSystemPrompt: given.append, excludeDynamicSections: given.excludeDynamicSections };
  return { ...own, systemPromptSnapshot: given.snapshot };
}
