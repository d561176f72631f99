/** Decides recorded calls by today's rules, and notes which allow rules they need. */
import { resolveDispatch } from "../core/agents/dispatch.ts";
import { type Fields, getOrInsert } from "../core/data.ts";
import { GENERAL } from "../core/definitions/definition.ts";
import type { Rule } from "../core/permissions/rule.ts";
import { type Decision, wholeToolRule } from "../core/permissions/scope.ts";
import { RecentMap } from "../core/recent_map.ts";
import type { Start } from "../core/runs/start.ts";
import { makeMover, type Move } from "../core/text/move_paths.ts";
import { inputProblems } from "../core/tools/input.ts";
import { isMcpName } from "../core/tools/names.ts";
import { builtInTool } from "../core/tools/table.ts";
import type { RecordedAgent, RecordedCall } from "./audit_calls.ts";
import { writeCall } from "./core/answer.ts";
import { type Delegate, Delegation, type ToolCall } from "./core/delegation.ts";
import type { Decider } from "./decider.ts";
import { digestText } from "../core/text/digest.ts";
import { findSkillApproval } from "../core/commands/grant.ts";

/** Beside a tool's path and subject, the parameters that a decision depends on. */
const DECIDING_PARAMETERS = ["command", "uri", "scriptPath", "model", "isolation", "dangerouslyDisableSandbox"];
const REMEMBERED_CALLS = 2500;
/** Parsed commands and located paths are dropped after this much text, so that memory stays bounded. */
const MAX_CACHED_CHARS = 50_000;
const MAX_KEY_CHARS = 500;

export interface Verdict {
  /** The call written as a rule, with today's paths. */
  call: string;
  decision: Decision;
}

/** Today's agent for a recorded one. With a `refusal`, its chain can no longer form. */
interface Caller {
  delegation: Delegation;
  agent: Delegate;
  refusal?: Decision;
}

export class Judge {
  readonly needed = new Set<Rule>();
  private readonly verdicts = new RecentMap<string, Verdict>(REMEMBERED_CALLS);
  private readonly callers = new Map<string, Caller | null>();
  private readonly movers = new Map<string, Move>();
  private cachedChars = 0;

  constructor(private readonly decider: Decider) {}

  /** Undefined for a call of a tool that deputy lacks. */
  async judge(recorded: RecordedCall, start: Start): Promise<Verdict | undefined> {
    const { tool, lineage } = recorded;
    const input = keepDecidingInput(recorded);
    const who = JSON.stringify([isMcpName(tool) && tool, lineage.map(({ worktree: _, shellDir: __, ...who }) => who)]);
    const caller = input && getOrInsert(this.callers, who, () => this.findCaller(tool, lineage));
    if (!input || !caller) return undefined;
    // deputy offers this tool only when it has deferred others.
    if (tool === "ToolSearch" && !caller.agent.toolNames.includes(tool)) return undefined;

    const { workspace } = caller.agent.scope;
    const move = this.findMover(start, recorded.workspace, workspace);
    const call = { tool, input: move(input) };
    const shellDir = builtInTool(tool)?.access === "shell" && recorded.shellDir ? move(recorded.shellDir) : workspace;
    const text = JSON.stringify([who, call, shellDir]);
    const key = shortenKey(text);
    const known = this.verdicts.get(key);
    if (known) return known;
    const decision = caller.refusal ?? await this.decide(caller, call, shellDir);
    const verdict = { call: decision.behavior === "allow" ? "" : writeCall(call, workspace), decision };
    if (verdict.call.length < MAX_KEY_CHARS) this.verdicts.set(key, verdict);
    this.countCached(text.length);
    return verdict;
  }

  /** A decision names one rule, but a command may need several. So rules are taken away while the call still passes. */
  private async decide({ delegation, agent }: Caller, call: ToolCall, shellDir: string): Promise<Decision> {
    const decideWith = (allow: Rule[]): Promise<Decision> =>
      this.decider.decide(delegation, { ...agent, scope: { ...agent.scope, shellDir, allow } }, call);
    let rules = agent.scope.allow;
    const spare = rules.filter((rule) => !this.needed.has(rule));
    const without = await decideWith(rules.filter((rule) => this.needed.has(rule)));
    if (without.behavior === "allow" || !spare.length) return without;
    const decision = await decideWith(rules);
    if (decision.behavior !== "allow") return decision;
    for (const rule of spare.reverse()) {
      const others = rules.filter((other) => other !== rule);
      if ((await decideWith(others)).behavior === "allow") rules = others;
      else this.needed.add(rule);
    }
    return decision;
  }

  /** An agent whose type is gone is taken as `general-purpose`. The call that started it is denied on its own. */
  private findCaller(tool: string, [main, ...children]: RecordedAgent[]): Caller | null {
    const delegation = this.makeDelegation(tool, main?.type);
    if (!delegation) return null;
    let agent = this.loadCommands(delegation, delegation.main, main);
    for (const child of children) {
      const isGone = resolveDispatch(child.type, delegation.settings.config.definitions).kind === "unknown";
      const type = isGone ? GENERAL : child.type;
      const next = child.isDelegated && !isGone
        ? delegation.spawn(agent, { type, ...child.chosen })
        : delegation.planChild(agent, { subagent_type: type, ...child.chosen }, type);
      if ("behavior" in next) {
        return { delegation, agent, refusal: { ...next, reason: `this chain cannot form: ${next.reason}` } };
      }
      agent = this.loadCommands(delegation, next, child);
    }
    return { delegation, agent };
  }

  /** The rule that lets a skill grant tools counts as needed. */
  private loadCommands(delegation: Delegation, agent: Delegate, recorded: RecordedAgent | undefined): Delegate {
    for (const { name, isTyped } of recorded?.commands ?? []) {
      const loaded = delegation.loadSkill(agent, name, isTyped);
      const approval = !isTyped && findSkillApproval(agent.scope.allow, name);
      if (approval && loaded.scope.allow.length > agent.scope.allow.length) this.needed.add(approval);
      agent = loaded;
    }
    return agent;
  }

  /** Undefined for the tool of an MCP server that the project neither has nor names in a rule. */
  private makeDelegation(tool: string, mainType: string | undefined): Delegation | undefined {
    const { settings } = this.decider;
    const { config } = settings;
    const lead = settings.lead ?? config.definitions.find(({ name }) => name === mainType && name !== "main");
    if (!isMcpName(tool)) return new Delegation({ ...settings, lead });
    const patterns = [{ tool, origin: "a recording" }];
    const delegation = new Delegation({ ...settings, lead }, patterns);
    if (delegation.mcpTools.includes(tool)) return delegation;
    const { allow, ask, deny } = config.policy;
    if (!wholeToolRule([...allow, ...ask, ...deny], tool)) return undefined;
    const mcpServers = [...config.mcpServers, ...tool.split("__").slice(1, 2)];
    return new Delegation({ ...settings, lead, config: { ...config, mcpServers } }, patterns);
  }

  private findMover(start: Start, recordedWorkspace: string, workspace: string): Move {
    const pairs = (["home", "folder", "root", "cwd"] as const)
      .map((name): [string, string] => [start[name], this.decider.settings[name]]);
    pairs.push([recordedWorkspace, workspace]);
    return getOrInsert(this.movers, String(pairs), () => {
      this.countCached(String(pairs).length);
      return makeMover(pairs);
    });
  }

  private countCached(chars: number): void {
    this.cachedChars += chars;
    if (this.cachedChars < MAX_CACHED_CHARS) return;
    this.cachedChars = 0;
    this.callers.clear();
    this.movers.clear();
    this.decider.forgetPaths();
  }
}

/** Long texts are hashed, so that a table of them stays small. */
export function shortenKey(text: string): string {
  return text.length < MAX_KEY_CHARS ? text : digestText(text);
}

/** The input without what no rule looks at. Undefined if deputy has no such tool, or none that takes such input. */
function keepDecidingInput({ tool, input, ran }: RecordedCall): Fields | undefined {
  const builtIn = builtInTool(tool);
  if (!builtIn) return isMcpName(tool) ? {} : undefined;
  const { pathParameter, subjectParameter, input_schema: { required, properties }, ignoredParameters = [] } = builtIn;
  const deciding = [...DECIDING_PARAMETERS, pathParameter, subjectParameter, tool === "Glob" && "pattern"];
  const kept = Object.fromEntries([...Object.keys(properties), ...ignoredParameters].flatMap((name) => {
    if (deciding.includes(name)) return input[name] === undefined ? [] : [[name, input[name]]];
    return required.includes(name) ? [[name, ""]] : [];
  }));
  return ran && inputProblems(builtIn, kept).length ? undefined : kept;
}
