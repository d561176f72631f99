import type { Config } from "../../core/runs/config.ts";
import type { Outcome, Request } from "../../core/runs/effects.ts";
import { identifyHook } from "../../core/hooks/select.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { ruleText } from "../../core/permissions/rule.ts";
import { preflight } from "../../core/agents/preflight.ts";
import type { Start } from "../../core/runs/start.ts";
import { runsCommands } from "../../core/support/purpose.ts";
import { makeMover, type Move } from "../../core/text/move_paths.ts";
import { builtInTool } from "../../core/tools/table.ts";
import { configWithEdits, listNamingCalls, type Used, usedBy } from "../../core/runs/used_config.ts";
import type { LoadedConfig } from "../../host/config/load.ts";
import { repositoryRoot } from "../../host/files.ts";
import { Host } from "../../host/host.ts";
import { listOwnPaths } from "../../host/own_paths.ts";
import { findHomeDir } from "../../host/places.ts";
import { type RunContext, warn } from "../context.ts";
import type { JobKind } from "../job_kind.ts";
import { type Journal, readHistory } from "../journals.ts";
import { withConfig } from "../with_config.ts";
import type { ReplayMode } from "./replay.ts";

/**
 * The checkout that `--current` and `--live-tools` compare a recorded run with. It may be in another folder than the
 * recorded one, so `toCurrent` rewrites the paths in requests and `toRecorded` those in outcomes.
 */
export class CurrentCheckout {
  private constructor(
    /** The recorded start, with today's configuration. */
    readonly start: Start,
    readonly used: Used,
    private readonly loaded: LoadedConfig,
    private readonly host: Host | undefined,
    private readonly toCurrent: Move,
    private readonly toRecorded: Move,
  ) {}

  /** Loads the checkout, runs `work` with it, and closes it. */
  static async use(
    journal: Journal,
    kind: JobKind,
    mode: ReplayMode,
    context: RunContext,
    work: (checkout: CurrentCheckout) => Promise<void>,
  ): Promise<void> {
    const { start } = journal;
    const { env } = context;
    const history = await readHistory(journal, listNamingCalls);
    const hadNoRepository = start.root === start.sources.cwd && !kind.judgesChange;
    const cwd = mode.cwd!;
    const root = hadNoRepository ? cwd : repositoryRoot(cwd) ?? cwd;
    const pairs: [string, string][] = [[start.home, findHomeDir(env)], [start.root, root]];
    const [toCurrent, toRecorded] = [makeMover(pairs), makeMover(pairs.map(([from, to]) => [to, from]))];
    if (mode.liveTools && history.agents.some(({ state }) => state.worktree)) {
      warn(context, "--live-tools makes no worktrees, so calls in them keep their recorded outcomes");
    }

    // An edit that is being tried out is in the work tree, not in a ref.
    const sources = { ...toCurrent(start.sources), configRef: undefined };
    await withConfig(
      {
        sources,
        use: { kind: "inspect" },
        job: { kind, options: start.options },
        withNamedJobs: !!start.config.namedJobs,
      },
      context,
      async (loaded, context) => {
        const used = usedBy(history, kind);
        // Journals of early releases hold every skill's body, and are compared by it.
        const withBody = start.config.skills.filter(({ digest }) => !digest).flatMap(({ names }) => names.slice(0, 1));
        const config = {
          ...loaded.config,
          skills: loaded.secrets.redactAll(loaded.commands.withBodies(loaded.config.skills, withBody)),
        };
        const edited = configWithEdits(start.config, toRecorded<Config>(JSON.parse(JSON.stringify(config))), used);
        if (!runsCommands(kind)) delete edited.policy.sandbox;
        const toolEdits = mode.current ? [] : toolEditsIn(edited, start.config);
        if (toolEdits.length) {
          warn(context, `--live-tools keeps the recorded ${toolEdits.join(" and ")}; add --current to use today's`);
        }
        const current = { ...start, config: mode.current ? edited : applyCurrentGuards(edited, start.config) };
        if (edited.policy.sandbox) {
          current.ownPaths ??= toRecorded(listOwnPaths(toCurrent(start.sources), env, toCurrent(start.folder)));
        }
        preflight(current, kind);
        const host = mode.liveTools
          ? new Host({
            loaded,
            env,
            cwd: toCurrent(start.cwd),
            folder: crypto.randomUUID(),
            ...kind.equipHost?.(start.job, toCurrent(start.cwd), loaded),
          })
          : undefined;
        await work(new CurrentCheckout(current, used, loaded, host, toCurrent, toRecorded)).finally(() =>
          host?.close()
        );
      },
    );
  }

  /** Performs a request here, if `--live-tools` compares its outcome. */
  readonly perform = (request: Request): Promise<Outcome> | undefined => {
    if (request.kind === "timer" || !this.isCompared(request)) return undefined;
    return this.host?.perform(this.toCurrent(request)).then((outcome) =>
      this.toRecorded(this.loaded.secrets.redactAll(outcome))
    );
  };

  private isCompared(request: Request): boolean {
    if (!this.host || request.kind === "model") return false;
    if (JSON.stringify(request).includes(`/.claude/worktrees/subagent-${this.start.sessionId}-`)) return false;
    if (request.kind === "tool") {
      const tool = builtInTool(request.tool);
      return !!(request.mcp || request.resourceServers || tool?.pathParameter || tool?.access === "shell");
    }
    if (request.kind !== "hook") return request.kind === "locate";
    // A recording may name any command as a hook; only today's guards are run.
    const { policy, definitions } = this.loaded.config;
    const hooks = [...policy.hooks, ...definitions.flatMap(({ hooks }) => hooks)];
    const identity = identifyHook(this.toCurrent(request.hook));
    return request.hook.event === "PreToolUse" && hooks.some((hook) => identifyHook(hook) === identity);
  }
}

/** The recorded configuration under today's rules and hooks, those in agent files included. */
function applyCurrentGuards(current: Config, recorded: Config): Config {
  const definitions = recorded.definitions.map((one) => ({
    ...one,
    hooks: (current.definitions.find(({ name }) => name === one.name) ?? one).hooks,
  }));
  return { ...recorded, policy: current.policy, definitions };
}

/** Names the lists of tools that differ today, such as `tools of scout`. */
function toolEditsIn(current: Config, recorded: Config): string[] {
  const toolsKey = ({ tools, disallowedTools, mcpServers }: Definition): string =>
    JSON.stringify([tools?.map(ruleText), disallowedTools.map(ruleText), mcpServers.map(({ name }) => name)]);
  const agents = current.definitions.filter((now) =>
    recorded.definitions.some((then) => then.name === now.name && toolsKey(then) !== toolsKey(now))
  );
  return [
    ...agents.map(({ name }) => `tools of ${name}`),
    ...current.mcpServers.join() === recorded.mcpServers.join() ? [] : ["list of MCP servers"],
  ];
}
