import { resolve } from "node:path";
import process from "node:process";
import { BadInput } from "../core/bad_input.ts";
import type { Config, Sources } from "../core/config.ts";
import type { Fields } from "../core/data.ts";
import type { Result, StreamEvent } from "../core/events.ts";
import { DEFAULT_HOOK_SECONDS, type Hook, HOOK_EVENTS, type HookEvent, isMatcher } from "../core/hooks/config.ts";
import type { JsonSchema } from "../core/output.ts";
import { schemaProblem } from "../core/schema.ts";
import { parseScript, type Script } from "../core/script.ts";
import type { Env } from "../core/settings/merge.ts";
import { DEFAULT_TIMEOUT_SECONDS, type Options } from "../core/start.ts";
import { BUILT_IN_NAMES, canonicalName, chosenTools } from "../core/tools/names.ts";
import { OUTPUT_TOOL } from "../core/tools/specs.ts";
import { realDir } from "../host/files.ts";
import type { HookCallback } from "../host/hooks.ts";
import type { Callbacks } from "../host/host.ts";
import { openJournal } from "./inspect.ts";
import { replayRun } from "./replay.ts";
import { startRun } from "./start.ts";

/** A tool that runs in the calling program. It needs no allow rule; deny rules and hooks bind it. */
export interface CustomTool {
  name: string;
  description: string;
  inputSchema: Fields;
  /** It may run beside other calls, in `plan` mode, and again after a crash. */
  readOnly?: boolean;
  run(input: Fields, context: { signal?: AbortSignal }): string | Promise<string>;
}

export type Approval = { behavior: "allow"; updatedInput?: Fields } | { behavior: "deny"; message?: string };

type SharedOptions =
  | "model"
  | "effort"
  | "agent"
  | "tools"
  | "permissionMode"
  | "systemPrompt"
  | "appendSystemPrompt"
  | "maxTurns"
  | "maxBudgetUsd";
type SharedSources =
  | "settingSources"
  | "allowedTools"
  | "disallowedTools"
  | "addDirs"
  | "pluginDirs"
  | "strictMcpConfig"
  | "configRef";

/** The flags of `deputy run`, and what only a program can bring. */
export interface QueryOptions extends Pick<Options, SharedOptions>, Partial<Pick<Sources, SharedSources>> {
  prompt: string;
  cwd?: string;
  /** Default: the process's own. */
  env?: Env;
  /** Definitions by name, with the body in `prompt`. */
  agents?: Record<string, Fields>;
  settings?: Fields;
  mcpServers?: Record<string, Fields>;
  jsonSchema?: JsonSchema;
  requireAgents?: string[];
  timeoutSeconds?: number;
  record?: string;
  sessionId?: string;
  resume?: string;
  hooks?: Partial<Record<HookEvent, { matcher?: string; timeout?: number; hooks: HookCallback[] }[]>>;
  customTools?: CustomTool[];
  /** Answers what the rules would ask a person. */
  canUseTool?(tool: string, input: Fields, context: { agentId: string; reason: string }): Approval | Promise<Approval>;
  onWarning?(text: string): void;
  /** Ends the run as SIGINT would. So does leaving the loop early. */
  signal?: AbortSignal;
  script?: Script;
  fetch?: typeof globalThis.fetch;
}

/**
 * Runs a main agent and yields the `stream-json` events, of which the last is the result. Throws `BadInput` where the
 * command line would exit 2.
 */
export async function* query(given: QueryOptions): AsyncGenerator<StreamEvent, void> {
  const events: StreamEvent[] = [];
  let wake = (): void => {};
  let isOver = false;
  const left = new AbortController();
  const running = run(given, [left.signal, given.signal], (event) => {
    // A copy, so that nothing done to it can reach the session.
    events.push(structuredClone(event));
    wake();
  });
  running.catch(() => {}).then(() => {
    isOver = true;
    wake();
  });
  try {
    while (events.length || !isOver) {
      if (events.length) yield* events.splice(0);
      else await new Promise<void>((resolve) => wake = resolve);
    }
  } finally {
    left.abort();
    await running;
  }
}

async function run(
  given: QueryOptions,
  signals: (AbortSignal | undefined)[],
  event: (event: StreamEvent) => void,
): Promise<Result> {
  const env = given.env ?? process.env as Env;
  const cwd = realDir(resolve(given.cwd ?? "."), "cwd");
  const { callbacks, extend } = embeddingOf(given);
  const request = { options: optionsOf(given), sources: sourcesOf(given, cwd), sessionId: given.sessionId, extend };
  const after = given.resume === undefined ? undefined : openJournal(given.resume, resolve("."), env);
  return await startRun({
    ...request,
    job: { kind: "prompt", prompt: given.prompt ?? "" },
    record: given.record && resolve(given.record),
    after,
  }, {
    ...{ env, callbacks, fetch: given.fetch },
    script: given.script && parseScript({ path: "script", value: given.script, lineOf: () => 1 }),
    listener: { event, notice: (notice) => notice.kind === "warning" && given.onWarning?.(notice.text) },
    attach(inject) {
      const stop = (): void => inject({ type: "signal", signal: "SIGINT" });
      for (const signal of signals) signal?.addEventListener("abort", stop);
      if (signals.some((signal) => signal?.aborted)) stop();
      return () => signals.forEach((signal) => signal?.removeEventListener("abort", stop));
    },
  });
}

function optionsOf(given: QueryOptions): Options {
  const {
    model,
    effort,
    agent,
    permissionMode,
    systemPrompt,
    appendSystemPrompt,
    maxTurns,
    maxBudgetUsd,
    jsonSchema: schema,
  } = given;
  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, requireAgents = [] } = given;
  for (const [name, value] of Object.entries({ maxTurns, maxBudgetUsd, timeoutSeconds })) {
    const isValid = value === undefined ||
      (value > 0 && (name === "maxTurns" ? Number.isInteger : Number.isFinite)(value));
    if (!isValid) {
      throw new BadInput(`${name} must be a positive ${name === "maxTurns" ? "whole " : ""}number, not ${value}`);
    }
  }
  const problem = schema === undefined ? undefined : schemaProblem(schema);
  if (problem) throw new BadInput(`${["jsonSchema", ...problem.at].join(".")} ${problem.message}`);
  const tools = given.tools && chosenTools(given.tools, "tools");
  const limits = { maxTurns, maxBudgetUsd, timeoutSeconds };
  return {
    format: "stream-json",
    model,
    effort,
    agent,
    tools,
    permissionMode,
    systemPrompt,
    appendSystemPrompt,
    schema,
    requireAgents,
    ...limits,
  };
}

function sourcesOf(given: QueryOptions, cwd: string): Sources {
  const {
    settingSources = ["user", "project", "local"],
    allowedTools = [],
    disallowedTools = [],
    strictMcpConfig = false,
    configRef,
  } = given;
  return {
    ...{ cwd, settingSources, allowedTools, disallowedTools, strictMcpConfig, configRef },
    settings: given.settings ? [JSON.stringify(given.settings)] : [],
    agents: given.agents && JSON.stringify(given.agents),
    mcpConfigs: given.mcpServers ? [JSON.stringify({ mcpServers: given.mcpServers })] : [],
    addDirs: (given.addDirs ?? []).map((dir) => resolve(dir)),
    pluginDirs: (given.pluginDirs ?? []).map((dir) => resolve(dir)),
  };
}

/** Splits what a program brings into functions, which the host keeps, and descriptions, which the journal does. */
function embeddingOf(
  { hooks = {}, customTools = [], canUseTool }: QueryOptions,
): { callbacks: Callbacks; extend(config: Config): Config } {
  const callbacks: Callbacks = {
    hooks: [],
    tools: Object.fromEntries(customTools.map((tool) => [tool.name, tool.run.bind(tool)])),
  };
  const described = Object.entries(hooks).flatMap(([event, groups = []]) =>
    groups.flatMap(({ matcher = "", timeout = DEFAULT_HOOK_SECONDS, hooks }, i) => {
      if (!HOOK_EVENTS.includes(event as HookEvent)) throw new BadInput(`hooks.${event} is not a hook event`);
      if (!isMatcher(matcher)) throw new BadInput(`hooks.${event}.${i}.matcher is not a regular expression`);
      const common = { event: event as HookEvent, matcher, timeoutMs: timeout * 1000, origin: `hooks.${event}.${i}` };
      return hooks.map((callback): Hook => ({ ...common, run: callbacks.hooks.push(callback) - 1 }));
    })
  );
  const tools = customTools.map(({ name, description, inputSchema, readOnly = false }, i) => {
    const isTaken = [...BUILT_IN_NAMES, OUTPUT_TOOL, ...customTools.slice(0, i).map((tool) => tool.name)].includes(
      canonicalName(name),
    );
    if (isTaken || !/^[\w-]{1,128}$/.test(name)) {
      throw new BadInput(`customTools.${i}: "${name}" is taken, or is no valid tool name`);
    }
    const problem = schemaProblem(inputSchema);
    if (problem) throw new BadInput(`${["customTools", i, "inputSchema", ...problem.at].join(".")} ${problem.message}`);
    return { name, description, inputSchema, readOnly };
  });
  if (canUseTool) {
    callbacks.approve = async ({ tool, input, agentId, reason }) => {
      const answer = await canUseTool(tool, structuredClone(input), { agentId, reason });
      return answer.behavior === "allow"
        ? { allowed: true, updatedInput: answer.updatedInput }
        : { allowed: false, message: answer.message };
    };
  }
  const extend = (config: Config): Config => (
    {
      ...config,
      policy: { ...config.policy, hooks: [...config.policy.hooks, ...described] },
      embedded: { tools, canAsk: !!canUseTool },
    }
  );
  return { callbacks, extend };
}

export interface ReplayOptions {
  current?: boolean;
  liveTools?: boolean;
  cwd?: string;
  env?: Env;
}

/** Replays a recording offline. Throws `Divergence` at the first difference, and `BadInput` for a damaged journal. */
export async function replay(
  journal: string,
  options: ReplayOptions = {},
): Promise<{ result: Result; events: StreamEvent[] }> {
  const env = options.env ?? process.env as Env;
  const events: StreamEvent[] = [];
  const mode = { ...options, cwd: realDir(resolve(options.cwd ?? "."), "cwd") };
  const result = await replayRun(openJournal(journal, resolve("."), env), mode, {
    env,
    listener: { event: (event) => events.push(event) },
  });
  return { result, events };
}
