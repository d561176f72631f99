/**
 * This folder does all input and output. Providers, tools, hooks, MCP servers, git, files and the clock
 * are reached from here.
 */
import { shortenGrepResults } from "../core/models/grep_results.ts";
import { withMaskedHeaders } from "../core/hooks/headers.ts";
import { getErrorMessage } from "../core/bad_input.ts";
import { type Env, type Fields, getOrInsert, lookUp } from "../core/data.ts";
import { opensFile } from "../core/agents/late_instructions.ts";
import type { ModelRequest, Provider, ReplyWatcher } from "../core/models/provider.ts";
import type { BudgetAccount, Effects, Outcome, ToolOutcome, ToolRequest } from "../core/runs/effects.ts";
import { REDACTED, type Redactor, type Secrets } from "../core/secrets/redactor.ts";
import type { Script } from "../core/models/script.ts";
import { say } from "../core/text/wording.ts";
import { unlessAborted } from "./abort.ts";
import { cutMiddle } from "./capture.ts";
import type { LoadedConfig } from "./config/load.ts";
import { resolveEndpoint } from "./providers/endpoint.ts";
import { Network } from "./providers/network.ts";
import { type KeyHost, openProvider } from "./providers/providers.ts";
import { describeSystemError } from "./files.ts";
import { withEnvFiles } from "./hook_env.ts";
import { type HookCallback, runHook } from "./hooks.ts";
import type { Perform } from "./live_world.ts";
import type { McpServers } from "./mcp/servers.ts";
import type { McpHost } from "./mcp/transport.ts";
import { Processes } from "./processes.ts";
import { notingRedactor } from "./redaction_note.ts";
import { ScriptedProvider } from "./providers/scripted.ts";
import { refuseUnsupportedSearch } from "./providers/search_support.ts";
import type { BuiltInTools } from "./tools/built_in.ts";

/** What a program that embeds deputy runs in its own process. */
export interface Callbacks {
  hooks: HookCallback[];
  tools: Record<string, (input: Fields, context: { signal?: AbortSignal }) => string | Promise<string>>;
  approve?(request: Effects["approval"]["request"], signal?: AbortSignal): Promise<Effects["approval"]["outcome"]>;
  /** Opens a transport to an MCP server of the type `sdk`. */
  connectServer?: McpHost["connectInProgram"];
}

/** What a kind of job adds to the host. */
export interface HostEquipment {
  /** Performs the job's own effects, by their kinds. */
  effects?: Readonly<Record<string, (request: never) => Promise<object>>>;
  /** Returns a test for the only files that the built-in tools may read, whatever the rules allow. */
  listReadable?(): Promise<(path: string) => boolean>;
}

export interface HostOptions extends HostEquipment {
  loaded: LoadedConfig;
  env: Env;
  cwd: string;
  folder: string;
  script?: Script;
  fetch?: typeof globalThis.fetch;
  /** For tests: a `fetch` for each model request, since what is sent does not name the agent or the turn. */
  fetchFor?(request: ModelRequest): typeof globalThis.fetch;
  /** Looks for a request's response in the journal of `--reuse`. */
  reuse?(request: ModelRequest): Promise<Effects["reuse"]["outcome"]>;
  /** Grants money from a cap that other sessions share. */
  budget?: BudgetAccount;
  callbacks?: Callbacks;
  /** Called before each hook, which may read the transcripts. */
  beforeHook?(): void;
  /** Tells the user of something that happened on this machine outside any one effect. */
  warn?(text: string): void;
  /** Returns a watcher that receives a request's response as it streams. */
  watch?(request: ModelRequest): ReplyWatcher | undefined;
}

const MAX_CALLBACK_CHARS = 100_000;

/** Performs a session's effects on this machine. Each part is loaded when first needed. */
export class Host {
  readonly processes: Processes;
  private readonly secrets: Secrets;
  private readonly network: Network;
  private readonly providers = new Map<string, Promise<Provider>>();
  /** Whether a tool has shown a model `[redacted]` in place of a secret. */
  private hasShownMarker = false;
  private tools?: Promise<BuiltInTools>;
  private mcp?: Promise<McpServers>;
  /** Nearly every tool call needs it, and `import` goes through the runtime's resolver even for a loaded module. */
  private locateModule?: Promise<typeof import("./tools/locate.ts")>;

  constructor(private readonly options: HostOptions) {
    this.processes = new Processes(options.loaded.toolEnv, options.folder);
    this.secrets = options.loaded.secrets;
    this.network = new Network(options.loaded.providerEnv);
  }

  readonly perform: Perform = async (request, signal) => {
    try {
      return await this.dispatch(request, signal);
    } catch (error) {
      return signal?.aborted
        ? { cancelled: true }
        : { fault: this.secrets.redact(describeSystemError(error)).slice(0, 4000) };
    }
  };

  async close(): Promise<void> {
    await (await this.mcp)?.unmount();
    this.processes.killAll();
    await (await this.tools)?.close();
    this.network.close();
  }

  private async dispatch(...[request, signal]: Parameters<Perform>): Promise<Outcome> {
    const { loaded, folder, callbacks } = this.options;
    const added = lookUp(this.options.effects ?? {}, request.kind);
    if (added) return await added(request as never) as Outcome;
    switch (request.kind) {
      case "model":
        return await this.model(request, signal);
      case "reuse":
        return await this.reuse(request);
      case "reserve":
        return await this.options.budget?.reserve(request, signal) ?? { left: 0 };
      case "release":
        this.options.budget?.release(request);
        return {};
      case "tool":
        return await this.tool(request, signal);
      case "locate":
        return this.unlessSecret({ files: await this.locate(request.probes) });
      case "hook": {
        this.options.beforeHook?.();
        const hook = loaded.hookCommands.restore(request.hook);
        if (hook.type === "http") {
          return await (await import("./http_hook.ts")).postHook(
            { ...request, hook },
            loaded,
            this.network.fetch,
            signal,
          );
        }
        return await runHook(
          { ...request, hook },
          { ...this.shared(), folder, callbacks: callbacks?.hooks ?? [] },
          signal,
        );
      }
      case "approval":
        return await unlessAborted(callbacks?.approve?.(request, signal) ?? { allowed: false }, signal);
      case "mount":
        return await (await this.servers()).mount(request.servers, signal);
      case "relist":
        return await (await this.servers()).relist(request.servers, signal);
      case "unmount":
        return await (await this.servers()).unmount(request.servers).then(() => ({}));
      case "openWorktree":
        return await (await import("./git/worktrees.ts")).openWorktree(request, loaded.toolEnv, this.beforeMaking);
      case "closeWorktree":
        (await this.tools)?.sandbox?.restore();
        return await (await import("./git/worktrees.ts")).closeWorktree(
          request.worktree,
          `${folder}/patches`,
          loaded.toolEnv,
        );
      case "instructions":
        return await loaded.instructions.late(request);
      case "command": {
        const { command, warnings } = loaded.commands.load(request.name, request.digest);
        loaded.hookCommands.remember(command.hooks);
        return {
          command: { ...command, hooks: withMaskedHeaders(command.hooks, request.name, request.digest) },
          warnings,
        };
      }
      case "refusedHosts":
        return { hosts: (await this.tools)?.sandbox?.refusedHosts ?? [] };
      case "manual":
        return { text: (await import("./manual.ts")).MANUAL };
    }
  }

  /** Tells the sandbox, if there is one, that these paths are deputy's own work and no command's. */
  private readonly beforeMaking = async (paths: string[]): Promise<void> => {
    const sandbox = (await this.tools)?.sandbox;
    sandbox?.restore();
    for (const path of paths) sandbox?.spare(path, "worktree");
  };

  private shared(): Omit<Parameters<typeof runHook>[1], "callbacks" | "folder"> {
    const { processes, secrets, options } = this;
    return { processes, secrets, project: options.loaded.project, sessionDir: options.cwd };
  }

  private servers(): Promise<McpServers> {
    return this.mcp ??= import("./mcp/servers.ts").then(({ McpServers }) =>
      new McpServers({
        ...this.shared(),
        findConfig: this.options.loaded.serverConfig,
        extraDirs: this.options.loaded.config.policy.extraDirs,
        fetch: this.network.fetch,
        connectInProgram: this.options.callbacks?.connectServer,
      })
    );
  }

  private async model(request: ModelRequest, signal?: AbortSignal): Promise<Outcome<"model">> {
    const watcher = this.options.watch?.(request);
    const sent = { ...request, messages: shortenGrepResults(request.messages) };
    const outcome = await (await this.providerFor(request)).send(sent, signal, watcher);
    if ("reply" in outcome) watcher?.finish(outcome.reply);
    return outcome;
  }

  private async reuse(request: ModelRequest): Promise<Outcome<"reuse">> {
    const outcome = await this.options.reuse?.(request) ?? { live: {} };
    if ("reply" in outcome) this.options.watch?.(request)?.finish(outcome.reply);
    return outcome;
  }

  private providerFor(request: ModelRequest): Provider | Promise<Provider> {
    const { script, loaded, fetchFor } = this.options;
    if (script) return new ScriptedProvider(script);
    if (fetchFor) this.providers.delete(request.provider);
    return getOrInsert(this.providers, request.provider, async () => {
      const endpoint = resolveEndpoint(request.provider, loaded);
      const fetch = fetchFor?.(request) ?? this.options.fetch ?? this.network.fetch;
      return refuseUnsupportedSearch(await openProvider(endpoint, fetch, this.keyHost()), endpoint);
    });
  }

  private keyHost(): KeyHost {
    const { loaded, cwd } = this.options;
    return {
      runKeyHelper: async () => (await import("./providers/key_helper.ts")).runKeyHelper(loaded, this.processes, cwd),
      addSecret: this.secrets.add,
    };
  }

  /** Rules would be matched against the redacted path, and so would not bind. */
  private unlessSecret(located: Outcome<"locate">): Outcome<"locate"> {
    const text = JSON.stringify(located);
    return this.secrets.redact(text) === text ? located : { fault: "it reaches a file whose name holds a secret" };
  }

  private async tool(request: ToolRequest, signal?: AbortSignal): Promise<Outcome<"tool">> {
    // The model may write back what it saw. Edit and Write check the file for that, but Bash cannot.
    if (
      this.hasShownMarker && request.tool === "Bash" && !request.readOnly &&
      String(request.input.command).includes(REDACTED)
    ) {
      return { text: say("markerInCommand"), isError: true };
    }
    const redactor = notingRedactor(this.secrets);
    const outcome = await this.runTool(request, redactor, signal);
    if (!("text" in outcome)) return outcome;
    const text = redactor.finish(outcome.text);
    this.hasShownMarker ||= text.endsWith(say("outputRedacted"));
    return { ...outcome, text };
  }

  private async runTool(request: ToolRequest, redactor: Redactor, signal?: AbortSignal): Promise<Outcome<"tool">> {
    const { callbacks } = this.options;
    if (request.mcp || request.resourceServers) return await (await this.servers()).call(request, redactor, signal);
    const ownTool = callbacks && lookUp(callbacks.tools, request.tool);
    if (ownTool) return await unlessAborted(callBack(ownTool, request.input, redactor, signal), signal);
    const outcome = await (await this.builtInTools()).run(
      withEnvFiles(request, this.options.folder, this.secrets),
      redactor,
      signal,
    );
    const opened = opensFile(request.tool) && "text" in outcome && !outcome.isError && request.target;
    const hasInstructions = opened && this.options.loaded.instructions.mayHaveLate(opened, request.cwd);
    return hasInstructions ? { ...outcome, hasInstructions } : outcome;
  }

  private builtInTools(): Promise<BuiltInTools> {
    const { env, cwd, folder, warn, listReadable } = this.options;
    return this.tools ??= import("./tools/built_in.ts").then(({ BuiltInTools }) =>
      new BuiltInTools(this.processes, this.secrets, env, cwd, folder, warn, listReadable)
    );
  }

  private async locate(probes: Effects["locate"]["request"]["probes"]): Promise<Effects["locate"]["outcome"]["files"]> {
    if (!probes.some(({ below }) => below)) {
      const { locate } = await (this.locateModule ??= import("./tools/locate.ts"));
      return probes.map(locate);
    }
    const { locateWithReach } = await import("./tools/reach.ts");
    const listers = { env: this.processes.env, ripgrep: async () => await (await this.builtInTools()).ripgrep.path() };
    const files = [];
    for (const probe of probes) files.push(await locateWithReach(probe, listers));
    return files;
  }
}

async function callBack(
  tool: Callbacks["tools"][string],
  input: Fields,
  { redact }: Redactor,
  signal?: AbortSignal,
): Promise<ToolOutcome> {
  const cut = (text: string): string => cutMiddle(redact(text), MAX_CALLBACK_CHARS);
  try {
    return { text: cut(String(await tool(structuredClone(input), { signal }))) };
  } catch (error) {
    return { text: cut(getErrorMessage(error)), isError: true };
  }
}
