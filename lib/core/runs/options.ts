/**
 * The options of a run, a row for each. The flags and their help, the options of `query()` with their checks and types,
 * `Options`, `Sources` and their entries in the reference all come from here. After a change, run
 * `deno task generate:docs`.
 */
import type { Effort } from "../models/route.ts";
import type { ThinkingChoice } from "../models/thinking_choice.ts";
import type { JsonSchema } from "../schemas/output.ts";
import { type Mode, MODES } from "../permissions/mode.ts";

export const DEFAULT_TIMEOUT_SECONDS = 3600;
export const SETTING_SOURCES = ["user", "project", "local"] as const;

/** Each kind of option that has a flag, and the value that a run gets for it. Paths are absolute. */
export interface OptionValues {
  switch: boolean;
  /** A switch that is left out when it is off. */
  mark: true;
  text: string;
  /** Text that must not be empty. */
  name: string;
  /** A whole number above 0. */
  count: number;
  /** A number above 0. */
  amount: number;
  list: string[];
  /** A list in which commas also separate the items. */
  names: string[];
  directories: string[];
  plugins: string[];
  /** These three are JSON, or paths of JSON files. */
  agents: string;
  settings: string[];
  servers: string[];
  settingSources: typeof SETTING_SOURCES[number][];
  effort: Effort;
  thinking: ThinkingChoice;
  thinkingDisplay: NonNullable<ThinkingChoice["display"]>;
  /** A whole number, which may be 0. */
  tokens: number;
  mode: Mode;
  models: string[];
  tools: string[];
  sandbox: true;
  schema: JsonSchema;
  script: string;
  path: string;
  systemPrompt: string;
  debug: true | string;
  promptTarget: "host" | "none";
}

/** The kinds of option that only a program can give. */
export type ProgramKind =
  | "abortController"
  | "canUseTool"
  | "customTools"
  | "env"
  | "fetch"
  | "hooks"
  | "skills"
  | "log";

/** A command takes all of a group's flags, or none. */
export type FlagGroup = "run" | "config" | "rules" | "tools" | "session";

/** In the four fields that hold a name, `true` stands for the row's own. */
export interface OptionRow {
  kind: keyof OptionValues | ProgramKind;
  /** As `--help` shows it. The row is named as the last long flag is, in camel case. */
  flag?: string;
  group?: FlagGroup;
  /** The row whose flag cannot be given with this one. */
  conflicts?: string;
  /** Its name in `query()`, if the Agent SDK has it too. */
  sdk?: true | string;
  /** Its name in `query()`, if only deputy has it. */
  own?: true | string;
  /** `loadProject()` takes it too. */
  project?: true;
  /** Its key in `Options` or in `Sources`. Journals store these, so they never change. */
  options?: true | string;
  sources?: true | string;
  default?: unknown;
  /** Markdown, for the manual and for `--help`. */
  help: string;
  /** What `query()` takes, where that is not what the flag does. */
  programHelp?: string;
}

// deno-fmt-ignore
const ROWS = {
  cwd: { kind: "name", flag: "--cwd <dir>", group: "config", sdk: true,
    help: "The session's directory" },
  settings: { kind: "settings", flag: "--settings <json|file>", group: "config", sdk: true, project: true,
    sources: true, default: [],
    help: "More settings, stronger than any but managed ones" },
  settingSources: { kind: "settingSources", flag: "--setting-sources <list>", group: "config", sdk: true, project: true,
    sources: true, default: SETTING_SOURCES,
    help: "Which of `user`, `project` and `local` to read; default all" },
  agents: { kind: "agents", flag: "--agents <json|file>", group: "config", sdk: true, project: true, sources: true,
    help: "More agent definitions, by name" },
  pluginDir: { kind: "plugins", flag: "--plugin-dir <dir>", group: "config", sdk: "plugins", project: true,
    sources: "pluginDirs", default: [],
    help: "Load a plugin", programHelp: '`[{type: "local", path}]`' },
  configRef: { kind: "name", flag: "--config-ref <ref>", group: "config", own: true, project: true, sources: true,
    help: "Read the project's configuration from this git ref" },
  bare: { kind: "mark", flag: "--bare", group: "config", own: true, project: true, sources: true,
    help: "Discover no `CLAUDE.md`, agents, skills, plugins, hooks or MCP servers. Rules still bind" },
  disableSlashCommands: { kind: "mark", flag: "--disable-slash-commands", group: "config", own: true, project: true,
    sources: true,
    help: "Load no commands and no skills" },

  model: { kind: "name", flag: "--model <model>", group: "rules", sdk: true, project: true, options: true,
    help: "An [alias or a model id](models.md); default `sonnet`" },
  effort: { kind: "effort", flag: "--effort <level>", group: "rules", sdk: true, options: true,
    help: "How hard the model thinks" },
  allowedTools: { kind: "list", flag: "--allowedTools, --allowed-tools <rules...>", group: "rules", sdk: true,
    project: true, sources: true, default: [],
    help: "Allow [rules](permissions.md)" },
  disallowedTools: { kind: "list", flag: "--disallowedTools, --disallowed-tools <rules...>", group: "rules", sdk: true,
    project: true, sources: true, default: [],
    help: "Deny rules" },
  addDir: { kind: "directories", flag: "--add-dir <dirs...>", group: "rules", sdk: "additionalDirectories",
    project: true, sources: "addDirs", default: [],
    help: "More folders that count as the workspace" },

  tools: { kind: "tools", flag: "--tools <names...>", group: "tools", sdk: true, project: true, options: true,
    help: 'The built-in tools to offer; `""` for none' },
  permissionMode: { kind: "mode", flag: "--permission-mode <mode>", group: "tools", sdk: true, project: true,
    options: true,
    help: `The [mode](permissions.md): ${MODES.join(", ")}` },
  dangerouslySkipPermissions: { kind: "switch", flag: "--dangerously-skip-permissions", group: "tools",
    help: "The mode `bypassPermissions`" },
  allowDangerouslySkipPermissions: { kind: "switch", flag: "--allow-dangerously-skip-permissions", group: "tools",
    sdk: true, options: "mayBypass",
    help: "Permit that mode, without choosing it" },
  sandbox: { kind: "sandbox", flag: "--sandbox", group: "tools", sdk: true, project: true, sources: true,
    help: "Run every command in [the sandbox](security.md#the-sandbox), or exit 2",
    programHelp: "`true`, or the settings" },
  mcpConfig: { kind: "servers", flag: "--mcp-config <json|file...>", group: "tools", sdk: "mcpServers", project: true,
    sources: "mcpConfigs", default: [],
    help: "More MCP servers" },
  strictMcpConfig: { kind: "switch", flag: "--strict-mcp-config", group: "tools", sdk: true, project: true,
    sources: true, default: false,
    help: "Use only the servers of `--mcp-config` and `--agents`" },

  appendSystemPrompt: { kind: "text", flag: "--append-system-prompt <text>", group: "session", options: true,
    help: "Add to the system prompt of the main agent, or of each reviewer" },
  appendSystemPromptFile: { kind: "name", flag: "--append-system-prompt-file <file>", group: "session",
    help: "The same from a file, after the text" },
  thinking: { kind: "thinking", flag: "--thinking <mode>", group: "session", sdk: true, options: true,
    help: "Thinking is `adaptive`, `enabled` or `disabled`",
    programHelp: "`{type, budgetTokens, display}`" },
  maxThinkingTokens: { kind: "tokens", flag: "--max-thinking-tokens <n>", group: "session", sdk: true, options: true,
    help: "The budget for thinking; 0 turns it off" },
  thinkingDisplay: { kind: "thinkingDisplay", flag: "--thinking-display <display>", group: "session", options: true,
    help: "How thinking comes back" },
  fallbackModel: { kind: "models", flag: "--fallback-model <models>", group: "session", sdk: true,
    options: "fallbackModels",
    help: "Models to try when one is unavailable, with commas between" },
  maxTurns: { kind: "count", flag: "--max-turns <n>", group: "session", sdk: true, options: true,
    help: "The most model requests of the main agent, or of each reviewer" },
  maxBudgetUsd: { kind: "amount", flag: "--max-budget-usd <usd>", group: "session", sdk: true, options: true,
    help: "The [cap](models.md) on all agents' cost" },
  timeout: { kind: "amount", flag: "--timeout <seconds>", group: "session", own: "timeoutSeconds",
    options: "timeoutSeconds", default: DEFAULT_TIMEOUT_SECONDS,
    help: `End the run after this long at work; default ${DEFAULT_TIMEOUT_SECONDS}` },
  record: { kind: "name", flag: "--record <file>", group: "session", own: true,
    help: "Write the journal here" },
  reuse: { kind: "path", flag: "--reuse <journal>", group: "session", own: true, sources: true,
    help: "[Reuse](recording.md#reuse) that journal's responses to requests that have not changed" },
  sessionId: { kind: "text", flag: "--session-id <uuid>", group: "session", sdk: true,
    help: "The new session's id" },
  name: { kind: "name", flag: "-n, --name <name>", group: "session", sdk: "title", options: true,
    help: "The session's name, for `tasks` and `--resume`" },
  sessionPersistence: { kind: "switch", flag: "--no-session-persistence", group: "session", sdk: "persistSession",
    help: "Store nothing but `--record` and kept worktrees' patches",
    programHelp: "`false`" },
  debug: { kind: "debug", flag: "-d, --debug [filter]", group: "session", sdk: true,
    help: "Log `config`, `api`, `tools`, `hooks` and `mcp` to stderr; filter as `api,mcp` or `!api`" },
  debugFile: { kind: "name", flag: "--debug-file <file>", group: "session", sdk: true,
    help: "Write that log here instead" },
  debugToStderr: { kind: "switch", flag: "--debug-to-stderr", group: "session",
    help: "Write that log to stderr, even with `--debug-file`" },
  script: { kind: "script", flag: "--script <file>", group: "session", own: true, sources: true,
    help: "Take the model's turns from a [script](testing.md)", programHelp: "an object" },
  includePartialMessages: { kind: "switch", flag: "--include-partial-messages", group: "session", sdk: true,
    options: true,
    help: "Add each response, as it arrives, to the `stream-json` events" },
  includeHookEvents: { kind: "switch", flag: "--include-hook-events", group: "session", sdk: true, options: true,
    help: "Add each hook's start and response to the `stream-json` events" },
  verbose: { kind: "switch", flag: "--verbose", group: "session", options: true,
    help: "Log each tool call; with `json`, print an array of all events" },

  agent: { kind: "name", flag: "--agent <type>", group: "run", sdk: true, project: true, options: true,
    help: "Make this definition the main agent" },
  systemPrompt: { kind: "systemPrompt", flag: "--system-prompt <text>", group: "run", sdk: true, options: true,
    help: "Replace the main agent's system prompt",
    programHelp: "text, or the preset with `append`" },
  systemPromptFile: { kind: "name", flag: "--system-prompt-file <file>", group: "run", conflicts: "systemPrompt",
    help: "The same from a file" },
  jsonSchema: { kind: "schema", flag: "--json-schema <json|file>", group: "run", sdk: "outputFormat", options: "schema",
    help: "Require an answer that fits this JSON Schema",
    programHelp: '`{type: "json_schema", schema}`' },
  requireAgent: { kind: "names", flag: "--require-agent <types>", group: "run", own: "requireAgents",
    options: "requireAgents", default: [],
    help: "Exit 3 unless one of each type (`a,b`) completed, for each prompt" },
  forwardSubagentText: { kind: "switch", flag: "--forward-subagent-text", group: "run", options: true,
    help: "Keep children's text in the events of `--input-format stream-json`" },
  requireMcp: { kind: "list", flag: "--require-mcp <name>", group: "run", own: true, options: "requireServers",
    help: "Exit 3 before any request if one of these MCP servers is down" },
  resume: { kind: "name", flag: "-r, --resume <session>", group: "run", sdk: true,
    help: "Give an earlier session a new prompt" },
  continue: { kind: "switch", flag: "-c, --continue", group: "run", conflicts: "resume", sdk: true,
    help: "Resume the directory's latest session; exit 2 if there is none" },
  forkSession: { kind: "switch", flag: "--fork-session", group: "run", sdk: true,
    help: "Resume under a new id, without children in worktrees" },
  permissionPrompts: { kind: "promptTarget", flag: "--permission-prompts <target>", group: "run", sdk: true,
    help: "`none` denies what would be asked of [the program](library.md)" },

  skills: { kind: "skills", sdk: true,
    help: 'The skills that the model may use, or `"all"`' },
  verbatimPrompts: { kind: "switch", sdk: true,
    help: "A prompt that starts with `/` is only text" },
  hooks: { kind: "hooks", sdk: true,
    help: "Callbacks of `(input, toolUseID, {signal})`. A guard that throws denies" },
  canUseTool: { kind: "canUseTool", sdk: true,
    help: "Approves or denies a call. If it throws, the call is denied" },
  customTools: { kind: "customTools", own: true,
    help: "Tools that run in your process" },
  env: { kind: "env", sdk: true, project: true,
    help: "Replaces the process's own variables" },
  abortController: { kind: "abortController", sdk: true,
    help: "Aborting it ends the run as SIGINT would" },
  stderr: { kind: "log", sdk: true,
    help: "Gets the warnings and the debug log" },
  fetch: { kind: "fetch", own: true,
    help: "Sends the model requests" },
} as const satisfies Record<string, OptionRow>;

export type OptionRows = typeof ROWS;
export const OPTION_ROWS: Readonly<Record<string, OptionRow>> = ROWS;

type NameField = "sdk" | "own" | "options" | "sources";

/** The name that the row `K` has in `Field`, or `never`. */
export type NameIn<K extends keyof OptionRows, Field extends NameField> = OptionRows[K] extends
  Record<Field, infer Name> ? (Name extends string ? Name : K) : never;

/** The name that a row has in `field`, if it has one. */
export function findName(key: string, row: OptionRow, field: NameField): string | undefined {
  const name = row[field];
  return name === true ? key : name;
}

type Value<K extends keyof OptionRows> = OptionValues[OptionRows[K]["kind"] & keyof OptionValues];
type Defaulted = { [K in keyof OptionRows]: OptionRows[K] extends { default: unknown } ? K : never }[keyof OptionRows];
type Stored<Field extends NameField> =
  & { [K in Defaulted as NameIn<K, Field>]: Value<K> }
  & { [K in Exclude<keyof OptionRows, Defaulted> as NameIn<K, Field>]?: Value<K> };

/** The options that shape a run without naming a file. */
export interface Options extends Stored<"options"> {
  /** What stdout carries. */
  format: string;
  /** The files of `--out`, which a resume writes too. */
  outputs?: { format: string; path: string }[];
  /** It posts its result on a pull request. A resume posts nothing, and says so. */
  posts?: true;
  /** It ran on a CI runner, so workflow commands in its text answer were defused. */
  defused?: true;
  /** It ran under `--input-format stream-json`, so its events are shown as a program on the Agent SDK expects them. */
  speaksSdk?: true;
}

/** Where configuration is read from. A journal keeps this, masked, so that it can be read again. */
export interface Sources extends Stored<"sources"> {
  cwd: string;
  /** For an eval, whose `cwd` is in an export: the user's checkout, which the project's configuration comes from. */
  checkout?: { root: string; cwd: string };
  /** From a program: the only commands and skills that the model may run by itself. */
  skills?: string[];
}

/** Fills a run's `Options` or `Sources`. `read` gives a row's value as `OptionValues` has it, or undefined. */
export function collectOptions<Field extends "options" | "sources">(
  field: Field,
  read: (key: string, row: OptionRow) => unknown,
): Stored<Field> {
  const entries = Object.entries(OPTION_ROWS).flatMap(([key, row]) => {
    const name = findName(key, row, field);
    if (!name) return [];
    const value = read(key, row) ?? (Array.isArray(row.default) ? [...row.default] : row.default);
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}

/** Whether stdout carries each event, and not only the result. */
export function printsEvents({ format, verbose }: Pick<Options, "format" | "verbose">): boolean {
  return format === "stream-json" || (format === "json" && !!verbose);
}
