import { BadInput } from "../bad_input.ts";
import { ruleForChild } from "../permissions/child_rules.ts";
import type { Config } from "../runs/config.ts";
import { type FieldName, locateField } from "../definitions/definition.ts";
import type { Options } from "../runs/options.ts";
import { chooseLane, resolveDispatch, unknownTypeMessage } from "./dispatch.ts";
import { aliasChain, inherits } from "../models/route.ts";
import { cappedEffort } from "../models/lists.ts";
import { listModelNames } from "./agent_rules.ts";
import { childMode } from "../permissions/mode.ts";
import { ruleText } from "../permissions/rule.ts";
import { childProfile, IDLE_MS, mainProfile } from "./profile.ts";
import type { Start } from "../runs/start.ts";
import { systemPrompt } from "./system_prompt.ts";
import { isMcpName } from "../tools/names.ts";
import { isWanted } from "./agent_tools.ts";
import { registerTools } from "./tool_registry.ts";
import { sanitizeTools } from "../permissions/sanitize.ts";

/** A value, and the file and line, flag or default that decided it. */
export interface Decided {
  value: string | number | string[] | null;
  from: string;
}

export type Explanation = { type: string; decisions: Record<string, Decided>; system_prompt: string };

/** What the main agent's spawn of `type` would get. MCP servers are not started, so their tools are shown as written. */
export function explain(
  type: string,
  options: Options,
  config: Config,
  { cwd, root, home }: Pick<Start, "cwd" | "root" | "home">,
): Explanation {
  const dispatch = resolveDispatch(type, config.definitions);
  if (dispatch.kind === "unknown") throw new BadInput(unknownTypeMessage(type, dispatch));
  const { definition } = dispatch;
  const { policy, limits, origins } = config;
  const field = (name: FieldName, otherwise = "default"): string => {
    if (!definition || definition[name] == null) return otherwise;
    if (definition.lines[name]) return locateField(definition, name);
    return definition.source === "bundled" ? definition.path : otherwise;
  };
  const setting = (name: string, value: number): Decided => ({ value, from: origins[name] ?? `default of ${name}` });

  const main = mainProfile(undefined, options, config);
  const parentMode = options.permissionMode ?? policy.defaultMode ?? "default";
  const profile = childProfile(dispatch, { id: "0.1", parentMode }, main, config);
  const registry = registerTools(config, options.tools, []);
  const { view, dropped } = sanitizeTools(definition ?? { tools: null, disallowedTools: [] }, {
    ...registry,
    only: [],
    denied: [],
  }, registry);
  view.names = view.names.filter((name) => name !== "ToolSearch" && (name !== "Agent" || limits.depth > 1));
  const lane = chooseLane(definition, {}, config.features);
  const laneFrom = {
    ephemeral: field("ephemeral", "its name"),
    pin: field("background"),
    setting: origins["deputy.backgroundByDefault"]!,
    call: "",
    default: "default",
  };
  const mode = childMode(parentMode, profile.mode);
  const mainModel = options.model ?? config.mainModel ?? "sonnet";
  const { childModel, forcedEffort, mainEffort } = config.models.preferences ?? {};
  const ownModel = dispatch.kind === "fork" ? undefined : definition?.model || childModel;
  const ownModelFrom = definition?.model ? field("model") : "CLAUDE_CODE_SUBAGENT_MODEL";
  const chain = inherits(ownModel)
    ? aliasChain(mainModel, config.models, parentMode)
    : aliasChain(ownModel, config.models, mode);
  const modelFrom = [
    inherits(ownModel) ? `the parent's (${options.model ? "--model" : origins.model ?? "default"})` : ownModelFrom,
    ...chain.map(({ origin }) => `alias from ${origin}`),
  ];
  const settingOrModel = mainEffort && mainEffort === profile.route.effort ? origins.effortLevel! : "the model";
  const effortFrom = forcedEffort
    ? origins.lockedEffortLevel ?? "CLAUDE_CODE_EFFORT_LEVEL"
    : field("effort", options.effort ? "--effort" : settingOrModel);
  const rules = (list: typeof policy.deny): Decided => ({
    value: list.map(ruleText),
    from: [...new Set(list.map(({ origin }) => origin))].join(", ") || "none",
  });
  const hooks = [...policy.hooks, ...profile.hooks];
  const effort = cappedEffort(profile.route, config.models);
  const modelNames = listModelNames(profile.route.model, config.models);
  const [denial, question] = [policy.deny, policy.ask].map((list) => ruleForChild(list, dispatch.type, modelNames));
  const barrier = denial ?? question;
  const blocks = Object.entries(policy.outsideBlocks ?? {});

  const decisions: Record<string, Decided> = {
    dispatch: { value: dispatch.kind, from: definition ? locateField(definition, "name") : "a reserved type" },
    ...barrier && {
      spawn: { value: `${denial ? "denied" : "asked about"} by ${ruleText(barrier)}`, from: barrier.origin },
    },
    lane: "lane" in lane
      ? { value: lane.lane, from: laneFrom[lane.because] }
      : { value: "refused", from: field("isolation") },
    model: { value: profile.route.model, from: modelFrom.join(", ") },
    provider: { value: profile.route.provider, from: "the model" },
    effort: { value: effort ?? null, from: effort === profile.route.effort ? effortFrom : "maxEffortLevel" },
    tools: {
      value: view.names.filter((name) => isWanted(name, view, { allow: policy.allow, mode })).flatMap((name) =>
        view.only.some(({ tool }) => tool === name) ? view.only.filter(({ tool }) => tool === name).map(ruleText) : name
      ),
      from: field("tools", "the parent's"),
    },
    mcp_tools: {
      value: dropped.filter(({ tool }) => isMcpName(tool)).map(ruleText),
      from: `${field("tools")}, if their servers start`,
    },
    dropped_tools: { value: dropped.filter(({ tool }) => !isMcpName(tool)).map(ruleText), from: field("tools") },
    denied: rules([...policy.deny, ...view.denied]),
    ...policy.ask.length > 0 && { asked: rules(policy.ask) },
    ...blocks.length > 0 && {
      blocks: { value: blocks.map(([setting]) => setting), from: blocks.map(([, origin]) => origin).join(", ") },
    },
    mode: {
      value: mode,
      from: mode !== parentMode
        ? field("permissionMode")
        : `the parent's (${
          options.permissionMode ? "--permission-mode" : origins["permissions.defaultMode"] ?? "default"
        })`,
    },
    ...policy.sandbox && {
      sandbox: {
        value: policy.sandbox.autoAllow ? "on; commands need no allow rule" : "on",
        from: policy.sandbox.requiredBy ?? "sandbox.enabled",
      },
    },
    hooks: { value: hooks.map(({ event }) => event), from: hooks.map(({ origin }) => origin).join(", ") || "none" },
    isolation: { value: profile.isolated ? "worktree" : null, from: field("isolation") },
    max_turns: { value: profile.maxTurns ?? null, from: field("maxTurns") },
    max_tokens: { value: profile.route.maxTokens, from: origins.CLAUDE_CODE_MAX_OUTPUT_TOKENS ?? "the model" },
    ...profile.ttlMs === undefined
      ? {
        auto_release_ms: {
          value: profile.autoReleaseMs ??
            IDLE_MS["lane" in lane && lane.lane === "background" ? "background" : "foreground"],
          from: field("autoReleaseMs"),
        },
      }
      : { ttl_ms: { value: profile.ttlMs, from: field("ephemeralTtlMs") } },
    max_depth: setting("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH", limits.depth),
    max_concurrent: setting("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", limits.concurrent),
    max_live: setting("deputy.maxLiveAgents", limits.live),
    max_spawns: setting("deputy.maxSpawns", limits.spawns),
  };
  const place = profile.isolated
    ? { workspace: `${cwd}/.claude/worktrees/subagent-ID`, branch: "worktree-subagent-ID" }
    : { workspace: cwd };
  return {
    type: dispatch.type,
    decisions,
    system_prompt: systemPrompt(profile, view, {
      isChild: true,
      places: { workspace: cwd, session: cwd, root, home },
      ...place,
    }, config),
  };
}
