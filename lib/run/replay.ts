import { BadInput } from "../core/bad_input.ts";
import type { Config } from "../core/config.ts";
import { mapStrings } from "../core/data.ts";
import type { Outcome, Request } from "../core/effects.ts";
import type { Result } from "../core/events.ts";
import { preflight } from "../core/preflight.ts";
import type { Start } from "../core/start.ts";
import { loadConfig, type Loaded } from "../host/config/load.ts";
import { repositoryRoot } from "../host/files.ts";
import { Host } from "../host/host.ts";
import { homeOf } from "../host/places.ts";
import { type Journal, resultOf } from "../journal/format.ts";
import { Inspection } from "./inspect.ts";
import { type Surroundings, vetDiagnostics } from "./live.ts";

export interface ReplayMode {
  /** Use today's definitions and settings. */
  current?: boolean;
  /** Run tools for real, under today's rules, and compare their outcomes. */
  liveTools?: boolean;
  /** Today's checkout, for either of those. */
  cwd?: string;
}

/** Replays a finished run. Throws `Divergence` at the first difference. */
export async function replayRun(journal: Journal, mode: ReplayMode, around: Surroundings): Promise<Result> {
  return resultOf((await inspectReplay(journal, mode, around)).journal)!;
}

export async function inspectReplay(journal: Journal, mode: ReplayMode, around: Surroundings): Promise<Inspection> {
  const result = resultOf(journal);
  if (!result) {
    throw new BadInput(
      `${journal.path}:${journal.lines.length + 1}: the journal ends before its run did; deputy resume continues it`,
    );
  }
  const inspection = mode.current || mode.liveTools
    ? await replayToday(journal, mode, around)
    : await new Inspection(journal, around.listener).toEnd();
  around.listener.event?.(result);
  return inspection;
}

/** Rewrites whole path prefixes, the longest first. */
function mover(pairs: [from: string, to: string][]): <T>(value: T) => T {
  const moves = new Map(pairs.filter(([from]) => from.length > 1).sort(([a], [b]) => b.length - a.length));
  const escaped = [...moves.keys()].map((from) => from.replace(/[^\w/]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\w-])(?:${escaped.join("|") || "$^"})(?![\\w-])`, "g");
  return (value) => mapStrings(value, (text) => text.replace(pattern, (from) => moves.get(from) ?? from));
}

/** The session lives in the recorded root. Whatever crosses to today's checkout is moved there, and back. */
async function replayToday(journal: Journal, mode: ReplayMode, around: Surroundings): Promise<Inspection> {
  const { start } = journal;
  const { env, listener } = around;
  const root = start.root === start.sources.cwd && start.job.kind !== "review"
    ? mode.cwd!
    : repositoryRoot(mode.cwd!) ?? mode.cwd!;
  const pairs: [string, string][] = [[start.home, homeOf(env)], [start.root, root]];
  const [there, back] = [mover(pairs), mover(pairs.map(([from, to]) => [to, from]))];
  const worktrees = `/.claude/worktrees/subagent-${start.sessionId}-`;
  if (mode.liveTools && journal.lines.some((line) => line.type === "ask" && line.request.kind === "openWorktree")) {
    listener.notice?.({
      kind: "warning",
      text: "--live-tools makes no worktrees, so calls in them keep their recorded outcomes",
    });
  }

  // An edit that is being tried out is in the work tree, not in a ref.
  const loaded = await loadConfig({ ...there(start.sources), configRef: undefined }, env);
  vetDiagnostics(loaded.diagnostics, listener);
  const today = {
    ...start,
    config: configToday(start, back(JSON.parse(JSON.stringify(loaded.config))), !!mode.current),
  };
  preflight(today);
  const host = new Host({ loaded, env, cwd: there(start.cwd), folder: crypto.randomUUID() });
  try {
    const perform = (request: Request): Promise<Outcome> | undefined =>
      mode.liveTools && !JSON.stringify(request).includes(worktrees)
        ? performLive(there(request), host, loaded)?.then(back)
        : undefined;
    return await new Inspection(journal, listener, today, perform).toEnd();
  } finally {
    await host.close();
  }
}

/** Bundled agents and prices are deputy's own, so an upgrade must not show as an edit. */
function configToday({ config: recorded }: Start, today: Config, isWhole: boolean): Config {
  const callbacks = recorded.policy.hooks.filter(({ run }) => typeof run === "number");
  const policy = { ...today.policy, hooks: [...today.policy.hooks, ...callbacks] };
  if (!isWhole) return { ...recorded, policy };
  const definitions = today.definitions.flatMap((definition) =>
    definition.source === "bundled"
      ? recorded.definitions.filter(({ name, source }) => name === definition.name && source === "bundled")
      : definition
  );
  return {
    ...today,
    policy,
    definitions,
    models: { ...today.models, prices: { ...today.models.prices, ...recorded.models.prices } },
    embedded: recorded.embedded,
  };
}

function performLive(request: Request, host: Host, { config }: Loaded): Promise<Outcome> | undefined {
  if (request.kind === "locate") return host.perform(request);
  if (request.kind === "tool") {
    return request.mcp || /^(Read|Grep|Glob|Write|Edit|Bash)$/.test(request.tool) ? host.perform(request) : undefined;
  }
  if (request.kind !== "hook" || request.hook.event !== "PreToolUse") return undefined;
  // A recording may name any command as a hook; only today's guards are run.
  const guards = [...config.policy.hooks, ...config.definitions.flatMap(({ hooks }) => hooks)];
  return guards.some(({ run }) => run === request.hook.run) ? host.perform(request) : undefined;
}
