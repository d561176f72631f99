/** Turns the rows of `OPTION_ROWS` into flags, and the flags that were given into a run's `Options` and `Sources`. */
import { type Command, InvalidArgumentError, Option } from "npm:commander@15.1.0";
import { resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import type { Fields } from "../core/data.ts";
import { EFFORT_FORMS, parseEffort } from "../core/models/route.ts";
import { THINKING_DISPLAYS, THINKING_TYPES } from "../core/models/thinking_choice.ts";
import { MODES, parseMode } from "../core/permissions/mode.ts";
import {
  collectOptions,
  type FlagGroup,
  OPTION_ROWS,
  type OptionRow,
  type OptionRows,
  type Options,
  type OptionValues,
  SETTING_SOURCES,
  type Sources,
} from "../core/runs/options.ts";
import type { Shard } from "../review/core/job.ts";
import { chosenTools } from "../core/tools/names.ts";
import { isInlineJson, realDir } from "../host/files.ts";
import type { Io } from "./io.ts";
import { modelNames } from "../core/models/fallback.ts";

/** A schema is still JSON or a path here. */
type FlagValues = Omit<OptionValues, "schema"> & { schema: string };

/** The flags of the table, as commander hands them over. */
export type SharedFlags = {
  -readonly [K in keyof OptionRows as OptionRows[K] extends { flag: string } ? K : never]?:
    FlagValues[OptionRows[K]["kind"] & keyof FlagValues];
};

/** Collects the values of a flag that may be given more than once. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, nonEmpty(value)];
}

function repeatedNames(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((name) => nonEmpty(name).trim())];
}

/** A parser of a flag's value, which refuses the value when `read` returns undefined. */
function flagParser<T>(read: (text: string) => T | undefined, wanted: string): (text: string) => T {
  return (text) => {
    const value = read(text);
    if (value === undefined) throw new InvalidArgumentError(`It must be ${wanted}.`);
    return value;
  };
}

/** Refuses an empty value, which is what an unset variable in a CI script gives. */
export const nonEmpty: (text: string) => string = flagParser((text) => text.trim() ? text : undefined, "given a value");
export const positiveNumber: (text: string) => number = flagParser(
  (text) => /^[\d.]+(e-?\d+)?$/.test(text) && Number(text) > 0 && Number(text) < 1e9 ? Number(text) : undefined,
  "a number above 0",
);
export const positiveInteger: (text: string) => number = flagParser(
  (text) => /^0*[1-9]\d{0,8}$/.test(text) ? Number(text) : undefined,
  "a whole number above 0",
);

export const shard: (text: string) => Shard = flagParser((text) => {
  const [index = 0, total = 0] = /^\d{1,4}\/\d{1,4}$/.test(text) ? text.split("/").map(Number) : [];
  return index >= 1 && index <= total ? { index, total } : undefined;
}, "I/N, with I from 1 to N");

export const seed: (text: string) => number = flagParser(
  (text) => /^-?\d{1,10}$/.test(text) ? Number(text) : undefined,
  "a whole number of at most 10 digits",
);

const settingSources = flagParser((text) => {
  const names = text.split(/[\s,]+/).filter(Boolean);
  return names.every((name) => SETTING_SOURCES.some((source) => source === name)) ? names : undefined;
}, "some of user, project and local");

const thinkingMode = flagParser((text) => {
  const type = THINKING_TYPES.find((type) => type === text);
  return type && { type };
}, `one of ${THINKING_TYPES.join(", ")}`);

const fallbackModels = flagParser((text) => modelNames(text).length ? modelNames(text) : undefined, "given a value");

/** Refuses a prompt that follows `--debug`, which would be taken for its filter. */
const debugFilter = flagParser(
  (text) => /^!?\w+(, *!?\w+)*$/.test(text) ? text : undefined,
  "categories such as api,hooks",
);

/** Refuses a prompt that follows a list of rules. With text on stdin, the run would otherwise succeed without it. */
function repeatedRules(value: string, earlier: string[] = []): string[] {
  const hasPlainWord = /[^\s,] +[a-z]+(?![\w(*-])/.test(value.split("(")[0] ?? "");
  if (hasPlainWord) throw new InvalidArgumentError("It must be rules such as Read or Bash(git log), not a sentence.");
  return [...earlier, value];
}

const parsedBy = <T>(parse: (text: string, earlier: T) => T) => (option: Option): Option => option.argParser(parse);
const asGiven = (option: Option): Option => option;
const asList = (option: Option): Option => option.variadic ? option : option.argParser(repeated);

/** How each kind of flag reads its value. */
const PARSERS: Partial<Record<OptionRow["kind"], (option: Option) => Option>> = {
  switch: asGiven,
  mark: asGiven,
  sandbox: asGiven,
  text: asGiven,
  systemPrompt: asGiven,
  name: parsedBy(nonEmpty),
  agents: parsedBy(nonEmpty),
  schema: parsedBy(nonEmpty),
  script: parsedBy(nonEmpty),
  path: parsedBy(nonEmpty),
  count: parsedBy(positiveInteger),
  amount: parsedBy(positiveNumber),
  list: (option) => option.argParser(option.variadic ? repeatedRules : repeated),
  names: parsedBy(repeatedNames),
  directories: asList,
  plugins: asList,
  settings: asList,
  servers: asList,
  tools: asList,
  settingSources: parsedBy(settingSources),
  models: parsedBy(fallbackModels),
  debug: parsedBy(debugFilter),
  mode: parsedBy(flagParser(parseMode, `one of ${MODES.join(", ")}`)),
  effort: parsedBy(flagParser(parseEffort, EFFORT_FORMS)),
  thinking: parsedBy(thinkingMode),
  thinkingDisplay: (option) => option.choices(THINKING_DISPLAYS),
  tokens: parsedBy(flagParser((text) => /^\d{1,9}$/.test(text) ? Number(text) : undefined, "a whole number")),
  promptTarget: (option) => option.choices(["host", "none"]),
} satisfies Record<keyof OptionValues, (option: Option) => Option>;

const HEADINGS: Record<FlagGroup, string> = {
  run: "Options:",
  config: "Configuration:",
  rules: "Model and rules:",
  tools: "Model and rules:",
  session: "Limits and recording:",
};

/** The flags of a group, each with its row's Markdown as its description. */
export function listFlags(group: FlagGroup): Option[] {
  return Object.values(OPTION_ROWS).flatMap((row) => {
    if (row.group !== group || !row.flag) return [];
    const option = new Option(row.flag, row.help).conflicts(row.conflicts ?? []);
    PARSERS[row.kind]?.(option);
    if (option.parseArg === repeated || option.parseArg === repeatedNames) option.description += "; repeatable";
    return [option];
  });
}

/** Gives a command the flags of `groups`. */
export function addFlags(command: Command, ...groups: FlagGroup[]): Command {
  for (const group of groups) {
    command.optionsGroup(HEADINGS[group]);
    for (const option of listFlags(group)) {
      const plain = option.description.replace(/[`[]|\]\([\w#.-]+\)/g, "");
      option.description = plain.replace(/^[A-Z]/, (first) => first.toLowerCase());
      command.addOption(option);
    }
  }
  return command;
}

/** A flag that takes JSON or a path. Paths are from the process's directory, not from `--cwd`. */
export function jsonOrPath(value: string, io: Io): string {
  return isInlineJson(value) ? value : resolve(io.cwd, value);
}

export function readSourceFlags(flags: SharedFlags, io: Io): Sources {
  const given: Fields = flags;
  const toPath = (value: string): string => resolve(io.cwd, value);
  const toJsonOrPath = (value: string): string => jsonOrPath(value, io);
  const resolvers: Partial<Record<OptionRow["kind"], (value: string) => string>> = {
    ...{ directories: toPath, plugins: toPath, script: toPath, path: toPath },
    ...{ agents: toJsonOrPath, settings: toJsonOrPath, servers: toJsonOrPath },
  };
  const sources = collectOptions("sources", (key, { kind }) => {
    const [value, resolver] = [given[key], resolvers[kind]];
    if (!resolver) return value;
    return Array.isArray(value) ? value.map(resolver) : typeof value === "string" ? resolver(value) : undefined;
  });
  return { cwd: realDir(toPath(flags.cwd ?? "."), "--cwd"), ...sources };
}

/** What needs a file to be read is left to the command: the schema, and the system prompts of `--…-file`. */
export function readOptionFlags(flags: SharedFlags, format: string): Options {
  const skips = flags.dangerouslySkipPermissions;
  if (skips && (flags.permissionMode ?? "bypassPermissions") !== "bypassPermissions") {
    throw new BadInput(`--dangerously-skip-permissions contradicts --permission-mode ${flags.permissionMode}`);
  }
  const given: Fields = {
    ...flags,
    jsonSchema: undefined,
    tools: flags.tools && chosenTools(flags.tools, "--tools"),
    permissionMode: skips ? "bypassPermissions" : flags.permissionMode,
  };
  return { format, ...collectOptions("options", (key) => given[key]) };
}
