import { type Command, InvalidArgumentError, Option } from "npm:commander@15.1.0";
import { resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import type { Sources } from "../core/runs/config.ts";
import { type Effort, EFFORTS } from "../core/models/route.ts";
import { type Mode, MODES, parseMode } from "../core/permissions/mode.ts";
import { DEFAULT_TIMEOUT_SECONDS, type Options } from "../core/runs/options.ts";
import type { Shard } from "../review/core/job.ts";
import { chosenTools } from "../core/tools/names.ts";
import { isInlineJson, realDir } from "../host/files.ts";
import type { Io } from "./io.ts";
import { modelNames } from "../core/models/fallback.ts";

/** The flags that several commands share, as commander hands them over. */
export interface SharedFlags {
  cwd?: string;
  settings?: string[];
  settingSources?: Sources["settingSources"];
  agents?: string;
  pluginDir?: string[];
  configRef?: string;
  bare?: true;
  sandbox?: true;
  disableSlashCommands?: true;
  mcpConfig?: string[];
  strictMcpConfig?: boolean;
  allowedTools?: string[];
  disallowedTools?: string[];
  addDir?: string[];
  model?: string;
  effort?: Effort;
  tools?: string[];
  permissionMode?: Mode;
  dangerouslySkipPermissions?: boolean;
  appendSystemPrompt?: string;
  appendSystemPromptFile?: string;
  systemPrompt?: string;
  systemPromptFile?: string;
  fallbackModel?: string[];
  name?: string;
  sessionPersistence?: boolean;
  debug?: true | string;
  debugFile?: string;
  debugToStderr?: boolean;
  maxTurns?: number;
  maxBudgetUsd?: number;
  timeout?: number;
  record?: string;
  sessionId?: string;
  script?: string;
  verbose?: boolean;
  includePartialMessages?: boolean;
  includeHookEvents?: boolean;
}

/** Collects the values of a flag that may be given more than once. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, nonEmpty(value)];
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
  return names.every((name) => ["user", "project", "local"].includes(name)) ? names : undefined;
}, "some of user, project and local");

const fallbackModels = flagParser((text) => modelNames(text).length ? modelNames(text) : undefined, "given a value");

/** Refuses a prompt that follows `--debug`, which would be taken for its filter. */
const debugFilter = flagParser(
  (text) => /^!?\w+(, *!?\w+)*$/.test(text) ? text : undefined,
  "categories such as api,hooks; put the prompt before the flag",
);

export function configFlags(command: Command): Command {
  return command.optionsGroup("Configuration:")
    .option("--cwd <dir>", "the session's directory", nonEmpty)
    .option("--settings <json|file>", "more settings, strongest of all (repeatable)", repeated)
    .option("--setting-sources <list>", "which of user, project and local to read", settingSources)
    .option("--agents <json|file>", "more agent definitions, by name", nonEmpty)
    .option("--plugin-dir <dir>", "load a plugin (repeatable)", repeated)
    .option("--config-ref <ref>", "read the project's configuration from this git ref", nonEmpty)
    .option("--bare", "discover no agents, skills, plugins, hooks, MCP servers or instructions")
    .option("--disable-slash-commands", "load no commands and no skills");
}

export function ruleFlags(command: Command): Command {
  return command.optionsGroup("Model and rules:")
    .option("--model <model>", "an alias or a model id (default: sonnet)", nonEmpty)
    .addOption(new Option("--effort <level>", "how hard the model thinks").choices(EFFORTS))
    .option("--allowedTools, --allowed-tools <rules...>", "allow rules")
    .option("--disallowedTools, --disallowed-tools <rules...>", "deny rules")
    .option("--add-dir <dirs...>", "more folders that count as the workspace");
}

export function toolFlags(command: Command): Command {
  return command
    .option("--tools <names...>", 'the built-in tools to offer; "" for none')
    .option("--permission-mode <mode>", MODES.join(", "), flagParser(parseMode, `one of ${MODES.join(", ")}`))
    .option("--dangerously-skip-permissions", "the mode bypassPermissions")
    .option("--allow-dangerously-skip-permissions", "permit that mode, without choosing it")
    .option("--sandbox", "run every command in the OS sandbox, or exit 2 if that cannot work")
    .option("--mcp-config <json|file...>", "more MCP servers")
    .option("--strict-mcp-config", "use only the servers of --mcp-config and --agents");
}

export function sessionFlags(command: Command): Command {
  return command.optionsGroup("Limits and recording:")
    .option("--append-system-prompt <text>", "add to the system prompt")
    .option("--append-system-prompt-file <file>", "add this file to the system prompt", nonEmpty)
    .option("--fallback-model <models>", "models to try, in order, when one is unavailable", fallbackModels)
    .option("--max-turns <n>", "most model requests of the main agent, or of each reviewer", positiveInteger)
    .option("--max-budget-usd <usd>", "a ceiling on the whole tree's cost", positiveNumber)
    .option("--timeout <seconds>", `end the run after this long (default: ${DEFAULT_TIMEOUT_SECONDS})`, positiveNumber)
    .option("--record <file>", "write the journal here", nonEmpty)
    .option("--session-id <uuid>", "the new session's id")
    .option("-n, --name <name>", "the session's name, for tasks and --resume", nonEmpty)
    .option("--no-session-persistence", "store nothing of this run, apart from --record")
    .option("-d, --debug [filter]", "log each request, tool call and hook to stderr", debugFilter)
    .option("--debug-file <file>", "write that log here instead", nonEmpty)
    .option("--debug-to-stderr", "write that log to stderr, even with --debug-file")
    .option("--script <file>", "take the model's turns from a YAML file", nonEmpty)
    .option("--include-partial-messages", "with stream-json, print each response while it arrives")
    .option("--include-hook-events", "with stream-json, print each hook's start and response")
    .option("--verbose", "log each tool call; with json, print every event");
}

/** A flag that takes JSON or a path. Paths are from the process's directory, not from `--cwd`. */
export function jsonOrPath(value: string, io: Io): string {
  return isInlineJson(value) ? value : resolve(io.cwd, value);
}

export function sourcesOf(flags: SharedFlags, io: Io): Sources {
  const path = (value: string): string => resolve(io.cwd, value);
  return {
    cwd: realDir(path(flags.cwd ?? "."), "--cwd"),
    settingSources: flags.settingSources ?? ["user", "project", "local"],
    settings: (flags.settings ?? []).map((value) => jsonOrPath(value, io)),
    agents: flags.agents && jsonOrPath(flags.agents, io),
    mcpConfigs: (flags.mcpConfig ?? []).map((value) => jsonOrPath(value, io)),
    strictMcpConfig: !!flags.strictMcpConfig,
    pluginDirs: (flags.pluginDir ?? []).map(path),
    allowedTools: flags.allowedTools ?? [],
    disallowedTools: flags.disallowedTools ?? [],
    addDirs: (flags.addDir ?? []).map(path),
    configRef: flags.configRef,
    bare: flags.bare,
    sandbox: flags.sandbox,
    disableSlashCommands: flags.disableSlashCommands,
    script: flags.script && path(flags.script),
  };
}

export function optionsOf(flags: SharedFlags, format: string): Options {
  const skips = flags.dangerouslySkipPermissions;
  if (skips && (flags.permissionMode ?? "bypassPermissions") !== "bypassPermissions") {
    throw new BadInput(`--dangerously-skip-permissions contradicts --permission-mode ${flags.permissionMode}`);
  }
  return {
    format,
    verbose: flags.verbose,
    includePartialMessages: flags.includePartialMessages,
    includeHookEvents: flags.includeHookEvents,
    model: flags.model,
    effort: flags.effort,
    fallbackModels: flags.fallbackModel,
    name: flags.name,
    appendSystemPrompt: flags.appendSystemPrompt,
    maxTurns: flags.maxTurns,
    maxBudgetUsd: flags.maxBudgetUsd,
    requireAgents: [],
    tools: flags.tools && chosenTools(flags.tools, "--tools"),
    permissionMode: skips ? "bypassPermissions" : flags.permissionMode,
    timeoutSeconds: flags.timeout ?? DEFAULT_TIMEOUT_SECONDS,
  };
}
