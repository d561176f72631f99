/** Turns a program's options, once checked, into what a run takes. */
import { resolve } from "node:path";
import process from "node:process";
import { type Env, type Fields, isFields } from "../../core/data.ts";
import { modelNames } from "../../core/models/fallback.ts";
import { parseEffort } from "../../core/models/route.ts";
import { parseMode } from "../../core/permissions/mode.ts";
import {
  collectOptions,
  type OptionRow,
  type Options,
  type OptionValues,
  type Sources,
} from "../../core/runs/options.ts";
import { chosenTools } from "../../core/tools/names.ts";
import { isInlineJson, realDir } from "../../host/files.ts";
import { findProgramName } from "./check_options.ts";
import type { ProgramValues, SdkOptions } from "./types.ts";

type Conversions = {
  [K in keyof OptionValues]?: (given: ProgramValues[K], cwd: string) => OptionValues[K] | undefined;
};

/** For the kinds whose value in a run is not the one that a program gives. As in the SDK, paths are from `cwd`. */
const CONVERSIONS: Partial<Record<OptionRow["kind"], (given: never, cwd: string) => unknown>> = {
  mark: (isOn) => isOn || undefined,
  sandbox: (given) => given === true || undefined,
  // A journal is found as `record` places it, since the two may name one file.
  path: (path) => resolve(path),
  directories: (paths, cwd) => paths.map((path) => resolve(cwd, path)),
  plugins: (plugins, cwd) => plugins.map(({ path }) => resolve(cwd, path)),
  agents: (agents) => agents && JSON.stringify(agents),
  settings(given, cwd) {
    if (!given) return [];
    return [typeof given !== "string" ? JSON.stringify(given) : isInlineJson(given) ? given : resolve(cwd, given)];
  },
  servers(given) {
    const entries = Object.entries(given).map(([name, { instance: _, ...entry }]) => [name, entry]);
    return entries.length ? [JSON.stringify({ mcpServers: Object.fromEntries(entries) })] : [];
  },
  names: (lists) => lists.flatMap((list) => list.split(",")).map((name) => name.trim()),
  effort: parseEffort,
  mode: parseMode,
  models: modelNames,
  tools: (given) => Array.isArray(given) ? chosenTools(given, "options.tools") : undefined,
  schema: ({ schema }) => schema,
  // A script goes in the run's context, and the system prompt in `initialize`.
  script: () => undefined,
  systemPrompt: () => undefined,
} satisfies Conversions;

export function readOptions(given: SdkOptions): { options: Options; sources: Sources; env: Env } {
  const cwd = realDir(resolve(given.cwd ?? "."), "cwd");
  const read = (key: string, row: OptionRow): unknown => {
    const name = findProgramName(key, row);
    const value: unknown = name && Reflect.get(given, name);
    const convert = CONVERSIONS[row.kind];
    return value === undefined || !convert ? value : convert(value as never, cwd);
  };
  const sources = { cwd, ...collectOptions("sources", read) };
  const { sandbox, skills = [] } = given;
  const skillRules = skills === "all" ? ["Skill"] : skills.map((name) => `Skill(${name})`);
  return {
    options: { format: "stream-json", ...collectOptions("options", read) },
    sources: {
      ...sources,
      settings: [...sources.settings, ...isFields(sandbox) ? [JSON.stringify({ sandbox })] : []],
      allowedTools: [...sources.allowedTools, ...skillRules],
    },
    env: readEnv(given.env),
  };
}

/** The variables that have a value. Default: the process's own. */
export function readEnv(env: ProgramValues["env"] = process.env): Env {
  return Object.fromEntries(Object.entries(env).flatMap(([name, value]) => value === undefined ? [] : [[name, value]]));
}

/** The options that go through the SDK's `initialize` request, apart from `hooks`, so that they mean the same there. */
export function buildInitialize(options: SdkOptions): Fields {
  const fields = { ...describeSystemPrompt(options), skills: options.skills === "all" ? undefined : options.skills };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

function describeSystemPrompt({ systemPrompt: given = [] }: SdkOptions): Fields {
  if (typeof given === "string" || Array.isArray(given)) return { systemPrompt: [given].flat() };
  const own = given.type === "custom"
    ? { systemPrompt: [given.prompt].flat() }
    : { appendSystemPrompt: given.append, excludeDynamicSections: given.excludeDynamicSections };
  return { ...own, systemPromptSnapshot: given.snapshot };
}
