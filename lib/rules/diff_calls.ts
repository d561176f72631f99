/**
 * The search of `deputy rules diff`. It lists what differs between two configurations for each chain of delegation,
 * and for each difference looks for a witness: a call that one side allows and the other does not.
 */
import { resolve } from "node:path";
import { findSkillApproval } from "../core/commands/grant.ts";
import { skillNamed } from "../core/commands/names.ts";
import { GENERAL } from "../core/definitions/definition.ts";
import { type Rule, ruleText } from "../core/permissions/rule.ts";
import { type Decision, rulesWithSpecifier, type Scope, wholeToolRule } from "../core/permissions/scope.ts";
import { builtInTool } from "../core/tools/table.ts";
import { parsePlace, type RulesRow, writeCall } from "./core/answer.ts";
import {
  type Cause,
  explainLack,
  findListOwner,
  listAgentCauses,
  listFreedSkills,
  listRuleCauses,
  nameWholeTool,
} from "./core/causes.ts";
import { chainText, makeRuleKey, subtractRules } from "./core/chains.ts";
import { type Delegate, Delegation, type ToolCall } from "./core/delegation.ts";
import { CallDrawer } from "./core/draw_calls.ts";
import { listDescendants, makeFingerprint, type Opening, type Pair, pairAgents, type Sides } from "./core/pairs.ts";
import { buildCall } from "./core/ways.ts";
import type { Decider } from "./decider.ts";
import { Approvers } from "./core/approvers.ts";

interface Witness {
  agent: Delegate;
  call: ToolCall;
  decisions: Sides<Decision>;
  cause: Pick<Cause, "origin" | "explain">;
}

/** One configuration. Its `delegation` knows the rules of both. */
interface Side {
  decider: Decider;
  delegation: Delegation;
  approvers: Approvers;
}

/** What an agent may gain by delegating. Each gets a row. */
const DELEGATED_WORK = [["Edit", "Write"], ["Bash"], ["mcp__*", "WebFetch", "WebSearch"]];

/** A `wider` row for each change that lets some agent do more, and then a `narrower` row for each of the reverse. */
export async function diffCalls(before: Decider, after: Decider): Promise<RulesRow[]> {
  const describe = ({ settings: { config, options } }: Decider): string => makeFingerprint([config, options]);
  if (describe(before) === describe(after)) return [];
  const join = (decider: Decider, other: Decider): Side => {
    const approvers = new Approvers(decider.settings);
    const patterns = [...new Delegation(other.settings).rules, ...approvers.grants];
    return { decider, approvers, delegation: new Delegation(decider.settings, patterns) };
  };
  const [old, current] = [join(before, after), join(after, before)];
  const files = new Set([...after.files(), ...before.files()]);
  const compare = async (kind: "wider" | "narrower", wide: Side, narrow: Side): Promise<RulesRow[]> => {
    const witnesses = await new Search({ wide, narrow }, new CallDrawer(wide.delegation, files)).findWitnesses();
    const rows = witnesses.map((witness) => buildRow(kind, witness, wide.delegation));
    // Two changes that only together let a call through have one witness.
    return rows.filter((row, i) => i === rows.findIndex(({ chain, call }) => chain === row.chain && call === row.call));
  };
  return [...await compare("wider", current, old), ...await compare("narrower", old, current)];
}

function buildRow(kind: "wider" | "narrower", witness: Witness, { main, settings }: Delegation): RulesRow {
  const { agent, call, decisions: { wide, narrow }, cause } = witness;
  const isWider = kind === "wider";
  const allowed = wide.rule ? `allowed by ${ruleText(wide.rule)} (${wide.rule.origin})` : wide.reason;
  const why = cause.explain?.(isWider ? "had" : "has") ?? `${isWider ? "before" : "now"}, ${narrow.reason}`;
  const model = call.tool === "Agent" && call.input.model ? ` with model ${call.input.model}` : "";
  return {
    kind,
    chain: chainText(main.profile.type, agent.chain),
    call: writeCall(call, agent.scope.workspace) + model,
    reason: `${isWider || !allowed.startsWith("allowed") ? "" : "was "}${allowed}; ${why}`,
    place: parsePlace(cause.origin ?? wide.rule?.origin ?? "", settings.root),
    fails: isWider,
    details: { agents: agent.chain, tool: call.tool, input: call.input },
  };
}

/** Looks for what the wide side allows and the narrow side does not. */
class Search {
  private readonly delegations: Sides<Delegation>;
  private readonly found = new Map<string, Witness>();
  /** A call that passes only on the wide side, though not for the cause that it was drawn for. */
  private unexplained?: Witness;
  private readonly sharedVerdicts = new Map<string, ToolCall[]>();

  constructor(private readonly sides: Sides<Side>, private readonly drawer: CallDrawer) {
    this.delegations = { wide: sides.wide.delegation, narrow: sides.narrow.delegation };
  }

  /** Shortest chains first. */
  async findWitnesses(): Promise<Witness[]> {
    const { wide, narrow } = this.delegations;
    const { pairs, openings } = pairAgents(this.delegations);
    const shared = listRuleCauses({ wide: wide.settings.config.policy, narrow: narrow.settings.config.policy })
      .map((cause) => ({ ...cause, shared: { wide: [], narrow: [] } }));
    for (const pair of pairs) {
      for (const cause of [...shared, ...listAgentCauses(pair, this.delegations)]) await this.tryCause(cause, pair);
    }
    for (const name of listFreedSkills(this.delegations)) await this.trySkill(name, pairs);
    const witnesses = [...this.found.values(), ...await this.explainOpenings(openings)];
    if (!witnesses.length && this.unexplained) return [this.unexplained];
    return witnesses.sort((a, b) => a.agent.chain.length - b.agent.chain.length);
  }

  private async tryCause(cause: Cause, pair: Pair): Promise<void> {
    if (this.found.has(cause.key)) return;
    const { shared, patterns } = cause;
    const bearsOnAgent = patterns.some((one) =>
      this.drawer.draw(one).some(({ tool }) => pair.wide.toolNames.includes(tool))
    );
    if (!bearsOnAgent) return;
    const calls = shared ? await this.screenCalls(cause, pair) : this.drawCalls(cause, pair.wide);
    for (const call of calls) {
      const decisions = await this.compare(pair, call, cause);
      if (!decisions || await this.wasDelegable(pair, call)) continue;
      const witness = { agent: pair.wide, call, decisions, cause };
      const isUndone = !cause.undo || !await this.allows("wide", withScope(pair.wide, cause.undo), call);
      if (isUndone && cause.fits?.(decisions) !== false) return void this.found.set(cause.key, witness);
      this.unexplained ??= { ...witness, cause: {} };
    }
  }

  /** The witness is a call that the skill's `allowed-tools` let through, or else the loading of it. */
  private async trySkill(name: string, pairs: readonly Pair[]): Promise<void> {
    const { wide, narrow } = this.delegations;
    const key = `skill ${name}`;
    const call = buildCall("Skill", { skill: name });
    const wasHidden = !skillNamed(narrow.settings.config.skills, name);
    const origin = findSkillApproval(wide.settings.config.policy.allow, name)?.origin;
    const explain = (had: string): string =>
      wasHidden
        ? `the skill ${name} ${had} disable-model-invocation`
        : `this follows Skill(${name}), which ${had} no allow rule to let it grant tools`;
    for (const pair of pairs) {
      if (this.found.has(key) || !await this.allows("wide", pair.wide, call)) continue;
      const loaded = { wide: wide.loadSkill(pair.wide, name), narrow: narrow.loadSkill(pair.narrow, name) };
      const patterns = subtractRules(loaded.wide.scope.allow, pair.wide.scope.allow);
      await this.tryCause({ key, patterns, origin, explain, undo: { allow: pair.wide.scope.allow } }, loaded);
      if (!wasHidden || this.found.has(key)) continue;
      const allowed = await this.decide("wide", pair.wide, call);
      const decisions: Sides<Decision> = { wide: allowed, narrow: { behavior: "deny", reason: "" } };
      this.found.set(key, { agent: pair.wide, call, decisions, cause: { origin, explain } });
    }
  }

  private drawCalls({ patterns, tool, isAbsolute }: Cause, { scope }: Delegate): ToolCall[] {
    const calls = patterns.flatMap((pattern) => this.drawer.draw(pattern)).filter((call) =>
      !tool || call.tool === tool
    );
    if (!isAbsolute) return calls;
    return calls.map(({ tool, input }) => {
      const name = builtInTool(tool)?.pathParameter;
      if (name) return { tool, input: { ...input, [name]: resolve(scope.session, String(input[name])) } };
      return { tool, input: { command: `cd '${scope.session}' && ${input.command}` } };
    });
  }

  /**
   * The calls that a shared change lets through for an agent with no other lists. Lists only restrict, so
   * this answers once for all agents that have the same mode and workspace.
   */
  private async screenCalls(cause: Cause, pair: Pair): Promise<ToolCall[]> {
    // Plan mode and a worktree only restrict too, where both sides have them.
    const isBoth = (test: (scope: Scope) => boolean): boolean => test(pair.wide.scope) && test(pair.narrow.scope);
    const { session } = pair.wide.scope;
    const freed: Partial<Scope> = {
      ...isBoth(({ mode }) => mode === "plan") && { mode: "default", mayNotEdit: false },
      ...isBoth(({ workspace }) => workspace !== session) &&
        { workspace: session, shellDir: session, protectedTrees: [] },
    };
    const scopes = [pair.wide, pair.narrow].map(({ scope }) => ({ ...scope, ...freed }));
    const key = [cause.key, ...scopes.flatMap(({ mode, workspace }) => [mode, workspace])].join();
    const known = this.sharedVerdicts.get(key);
    if (known) return known;
    const calls = this.drawCalls(cause, pair.wide);
    const unlist = (side: keyof Sides<Side>): Delegate => {
      const deny = [...this.delegations[side].settings.config.policy.deny, ...cause.shared?.[side] ?? []];
      const toolNames = calls.map(({ tool }) => tool).filter((tool) => !wholeToolRule(deny, tool));
      return {
        ...withScope(pair[side], { ...freed, ...!cause.tool && { only: [] }, deny, memoryDir: undefined }),
        toolNames,
      };
    };
    const unlisted = { wide: unlist("wide"), narrow: unlist("narrow") };
    const passed: ToolCall[] = [];
    for (const call of calls) if (await this.compare(unlisted, call, cause)) passed.push(call);
    this.sharedVerdicts.set(key, passed);
    return passed;
  }

  /** Both decisions, if only the wide side allows the call. */
  private async compare(pair: Sides<Delegate>, call: ToolCall, cause: Cause): Promise<Sides<Decision> | undefined> {
    if (!pair.wide.toolNames.includes(call.tool)) return undefined;
    const plain = await this.decide("wide", pair.wide, call);
    const approvedBy = plain.behavior === "ask" ? cause.approvedBy : undefined;
    const wide = approvedBy ? await this.decide("wide", pair.wide, call, approvedBy) : plain;
    if (wide.behavior !== "allow") return undefined;
    const narrow = await this.decide("narrow", pair.narrow, call, approvedBy);
    return narrow.behavior === "allow" ? undefined : { wide, narrow };
  }

  /**
   * Under a parent with few tools, `general-purpose` has few too. A new agent there adds nothing by a call that
   * `general-purpose` could make under the main agent, and that the parent could already hand to some child.
   */
  private async wasDelegable({ parentOfNew }: Pair, call: ToolCall): Promise<boolean> {
    if (!parentOfNew) return false;
    const { narrow } = this.delegations;
    if (!await this.allows("narrow", narrow.follow([GENERAL]), call)) return false;
    for (const type of narrow.types) {
      if (await this.allows("narrow", narrow.spawn(parentOfNew, type), call)) return true;
    }
    return false;
  }

  /** For each cause of a new delegation: the work that it lets the parent have done, or else the delegation itself. */
  private async explainOpenings(openings: readonly Opening[]): Promise<Witness[]> {
    const groups = new Map<string, { cause: Witness["cause"]; first: Opening; children: Delegate[] }>();
    for (const opening of openings) {
      const { key, ...cause } = this.findOpeningCause(opening);
      const group = groups.get(key) ?? { cause, first: opening, children: [] };
      if (opening.parent === group.first.parent) group.children.push(opening.child);
      groups.set(key, group);
    }
    const witnesses: Witness[] = [];
    for (const { cause, first: { parent, step, refusal }, children } of groups.values()) {
      const agents = listDescendants(this.delegations.wide, children);
      const count = witnesses.length;
      for (const tools of DELEGATED_WORK) {
        const work = await this.findNewWork(tools.map(nameWholeTool), agents, parent);
        if (work) witnesses.push({ ...work, decisions: { wide: work.decision, narrow: refusal }, cause });
      }
      if (witnesses.length > count) continue;
      const { type, ...parameters } = typeof step === "string" ? { type: step } : step;
      const call = buildCall("Agent", { subagent_type: type, ...parameters });
      const decisions = { wide: await this.decide("wide", parent.wide, call), narrow: refusal };
      witnesses.push({ agent: parent.wide, call, decisions, cause });
    }
    return witnesses;
  }

  private findOpeningCause({ parent, refusal }: Opening): Omit<Cause, "patterns"> {
    const { narrow } = parent;
    const { deny } = this.delegations.narrow.settings.config.policy;
    const whole = wholeToolRule([...deny, ...narrow.state.tools.denied], "Agent");
    const rule = whole ?? refusal.rule;
    if (rule) {
      const explain = whole && ((had: string): string => `${rule.origin} ${had} the deny rule ${ruleText(rule)}`);
      return { key: makeRuleKey(rule) + rule.origin, origin: rule.origin, explain };
    }
    const lack = !narrow.toolNames.includes("Agent") && explainLack("Agent", parent, this.delegations);
    if (lack) return lack;
    const limits = rulesWithSpecifier(narrow.scope.only, ["Agent"]).map(ruleText).join(", ");
    if (!limits || !refusal.reason.includes(limits)) return { key: refusal.reason };
    const { type, origin } = findListOwner(parent, this.delegations);
    return { key: refusal.reason, origin, explain: (had) => `${type} ${had} only ${limits}` };
  }

  /** A call that one of `agents` may make, and that `parent` cannot make itself on either side. */
  private async findNewWork(
    tools: Rule[],
    agents: readonly Delegate[],
    parent: Pair,
  ): Promise<{ agent: Delegate; call: ToolCall; decision: Decision } | undefined> {
    const calls: ToolCall[] = [];
    for (const rule of tools) {
      const own = this.drawer.draw(rule).filter(({ tool }) => tool !== "Bash" || rule.tool === tool);
      for (const call of own) {
        const isOwn = await this.allows("wide", parent.wide, call) || await this.allows("narrow", parent.narrow, call);
        if (!isOwn) calls.push(call);
      }
    }
    const refused = new Set<string>();
    for (const agent of agents) {
      const { mode, workspace } = agent.scope;
      for (const [i, call] of calls.entries()) {
        const key = [i, mode, workspace].join();
        if (refused.has(key) || !agent.toolNames.includes(call.tool)) continue;
        const decision = await this.decide("wide", agent, call);
        if (decision.behavior === "allow") return { agent, call, decision };
        // An agent's own lists only deny, so what needs approval for one needs it for all that are like it.
        if (decision.behavior === "ask") refused.add(key);
      }
    }
  }

  private async allows(side: keyof Sides<Side>, agent: Delegate | Decision, call: ToolCall): Promise<boolean> {
    return !("behavior" in agent) && (await this.decide(side, agent, call)).behavior === "allow";
  }

  /** With `approvedBy`, the wide side's approvers approve all that they can, on either side. */
  private async decide(
    side: keyof Sides<Side>,
    agent: Delegate,
    call: ToolCall,
    approvedBy?: Cause["approvedBy"],
  ): Promise<Decision> {
    const { decider, delegation } = this.sides[side];
    if (!approvedBy) return await decider.decide(delegation, agent, call);
    const { approvers } = this.sides.wide;
    const granted = withScope(agent, { allow: [...agent.scope.allow, ...approvers.grants] });
    if (approvedBy === "skills") return await decider.decide(delegation, granted, call);
    const decision = await decider.decide(delegation, granted, call, approvers.approveEarly(call.tool));
    const isAsked = decision.behavior === "ask" && agent.scope.mode !== "dontAsk";
    return (isAsked ? approvers.answerAsk(call.tool) : undefined) ?? decision;
  }
}

function withScope(agent: Delegate, changes: Partial<Scope>): Delegate {
  return { ...agent, scope: { ...agent.scope, ...changes } };
}
