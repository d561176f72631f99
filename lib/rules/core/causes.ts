/** The differences between the two agents of a pair that could let a call through. Only a call shows that one does. */
import { join } from "node:path";
import { findSkillApproval } from "../../core/commands/grant.ts";
import { type Definition, type FieldName, locateField } from "../../core/definitions/definition.ts";
import type { Mode } from "../../core/permissions/mode.ts";
import { type Rule, ruleText } from "../../core/permissions/rule.ts";
import { type Decision, rulesWithSpecifier, type Scope, wholeToolRule } from "../../core/permissions/scope.ts";
import { isMcpName } from "../../core/tools/names.ts";
import { builtInTool, READ_TOOLS, WRITE_TOOLS } from "../../core/tools/table.ts";
import { makeRuleKey, subtractRules } from "./chains.ts";
import type { Delegate, Delegation } from "./delegation.ts";
import { findDefinition, makeFingerprint, type Pair, type Sides } from "./pairs.ts";
import { listExceptions } from "../../core/permissions/exceptions.ts";

export interface Cause {
  /** Equal wherever the same change shows, so that it gets one row. */
  key: string;
  /** What to draw calls from. */
  patterns: Rule[];
  /** It is about an entry of `tools`, which bears on calls of this tool only. */
  tool?: string;
  /** Where the change is written. */
  origin?: string;
  /** Why the narrow side refuses, given "had" or "has". Default: its decision's reason. */
  explain?(had: string): string;
  /** Whether two decisions differ for this cause, and not for another. */
  fits?(decisions: Sides<Decision>): boolean;
  /** The narrow side's part of the scope. A call that still passes with it has another cause. */
  undo?: Partial<Scope>;
  /** It binds many agents alike. These are the denials, beside those of the settings, that all of them have. */
  shared?: Sides<Rule[]>;
  /** What else may approve a call that shows it: anything where a restriction went, and a skill for a new tool. */
  approvedBy?: "anything" | "skills";
  /** Its calls name files by their absolute paths. */
  isAbsolute?: boolean;
}

/** Each mode allows all that one with a lower rank does. In `dontAsk`, not even a hook is asked. */
const MODE_RANKS: Record<Mode, number> = { plan: 0, dontAsk: 1, default: 2, acceptEdits: 3, bypassPermissions: 4 };

export function nameWholeTool(tool: string): Rule {
  return { tool, origin: "" };
}

/** Tools that do the same kind of thing share a row. */
export function findToolFamily(tool: string): string {
  if (WRITE_TOOLS.includes(tool)) return "write";
  if (READ_TOOLS.includes(tool)) return "read";
  if (isMcpName(tool)) return tool.split("__", 2).join("__");
  if (builtInTool(tool)?.usesWeb) return "web";
  return ["Bash", "Skill", "Workflow"].includes(tool) ? tool : "other";
}

/** Allow rules that only `wide` has, and deny and ask rules that only `narrow` has. */
export function listRuleCauses({ wide, narrow }: Sides<Pick<Scope, "allow" | "ask" | "deny">>): Cause[] {
  // A rule gains by an exception that it lost, and a deny loses by one that it gained.
  const exceptionsLike = ({ tool }: Rule, others: Rule[]): Rule[] =>
    others.filter((other) => other.tool === tool).flatMap(listExceptions);
  const gained = subtractRules(wide.allow, narrow.allow).map((rule): Cause => ({
    key: `allow ${makeRuleKey(rule)}`,
    patterns: [{ ...rule, exceptions: undefined }, ...exceptionsLike(rule, narrow.allow)],
    origin: rule.origin,
    fits: ({ wide }) => !wide.rule || makeRuleKey(wide.rule) === makeRuleKey(rule),
  }));
  const lost = [
    ...subtractRules(narrow.deny, wide.deny),
    ...subtractRules(narrow.ask, [...wide.deny, ...wide.ask]),
  ].map((rule): Cause => ({
    key: `deny ${makeRuleKey(rule)} ${rule.origin}`,
    patterns: [rule, ...exceptionsLike(rule, [...wide.deny, ...wide.ask])],
    origin: rule.origin,
    approvedBy: "anything",
    // A whole tool that is denied is missing, and the refusal names no rule.
    ...rule.specifier === undefined && narrow.deny.includes(rule)
      ? { explain: (had) => `${rule.origin} ${had} the deny rule ${ruleText(rule)}` }
      : { fits: ({ narrow }) => narrow.reason.includes(ruleText(rule)) },
  }));
  return [...lost, ...gained];
}

/** The skills of both sides that only on the wide side the model may load, or may be granted tools by. */
export function listFreedSkills({ wide, narrow }: Sides<Delegation>): string[] {
  const isApproved = ({ settings }: Delegation, name: string): boolean =>
    !!findSkillApproval(settings.config.policy.allow, name);
  return wide.settings.config.skills.filter(({ invocable }) => invocable).flatMap(({ names: [name = ""] }) => {
    const other = narrow.settings.config.skills.find(({ names }) => names[0] === name);
    return other && (!other.invocable || (isApproved(wide, name) && !isApproved(narrow, name))) ? name : [];
  });
}

/** What differs for one agent, apart from the rules of the settings and from what it may start. */
export function listAgentCauses(pair: Pair, sides: Sides<Delegation>): Cause[] {
  const listDenials = ({ state }: Delegate): Pick<Scope, "allow" | "ask" | "deny"> => ({
    allow: [],
    ask: [],
    deny: state.tools.denied,
  });
  return [
    ...listRuleCauses({ wide: listDenials(pair.wide), narrow: listDenials(pair.narrow) }).map((cause) => {
      const isOwner = ({ disallowedTools }: Definition): boolean =>
        disallowedTools.some(({ origin }) => origin === cause.origin);
      const owner = sides.narrow.settings.config.definitions.find(isOwner);
      const wide = findDefinition(sides.wide, owner?.name ?? "")?.disallowedTools ?? [];
      return { ...cause, shared: owner && { wide, narrow: owner.disallowedTools } };
    }),
    // Edit comes first, as the plainest witness of writing.
    ...pair.wide.toolNames.toSorted().flatMap((tool) => listToolCauses(tool, pair, sides)),
    ...listScopeCauses(pair, sides),
  ];
}

function listToolCauses(tool: string, pair: Pair, sides: Sides<Delegation>): Cause[] {
  const { wide, narrow } = pair;
  const own = rulesWithSpecifier(wide.scope.only, [tool]);
  const patterns = own.length ? own : [nameWholeTool(tool)];
  if (!narrow.toolNames.includes(tool)) {
    const lack = explainLack(tool, pair, sides);
    const approvedBy = wide.toolNames.includes("Skill") && !pair.parentOfNew ? "skills" : undefined;
    return lack ? [{ ...lack, key: `${lack.key} ${findToolFamily(tool)}`, patterns, tool, approvedBy }] : [];
  }
  const limits = rulesWithSpecifier(narrow.scope.only, [tool]);
  if (!limits.length) return [];
  const { type, origin } = findListOwner(pair, sides);
  return subtractRules(patterns, limits).map((pattern) => ({
    key: `tools ${type} ${makeRuleKey(pattern)}`,
    patterns: [pattern],
    tool,
    shared: { wide: [], narrow: [] },
    origin,
    explain: (had) => `${type} ${had} only ${limits.map(ruleText).join(", ")}`,
    fits: ({ narrow }) => narrow.reason.includes(limits.map(ruleText).join(", ")),
  }));
}

/** Why the narrow agent lacks a tool. Undefined if the cause is a rule, which has its own row. */
export function explainLack(tool: string, pair: Pair, sides: Sides<Delegation>): Omit<Cause, "patterns"> | undefined {
  const { narrow } = pair;
  const { config } = sides.narrow.settings;
  if (wholeToolRule([...config.policy.deny, ...narrow.state.tools.denied], tool)) return undefined;
  if (tool === "Agent" && narrow.chain.length >= config.limits.depth) {
    return { key: "depth", explain: (had) => `delegation ${had} a depth limit of ${config.limits.depth}` };
  }
  // A web tool and `Workflow` are offered only once an allow rule names them.
  const { usesWeb, jobKind } = builtInTool(tool) ?? {};
  if (usesWeb ? narrow.state.tools.names.includes(tool) : jobKind && !wholeToolRule(config.policy.allow, tool)) {
    if (!config.policy.allow.some((rule) => rule.tool === tool)) return undefined;
  }
  if (isMcpName(tool) && !sides.narrow.mcpTools.includes(tool)) {
    return { key: "server", explain: (had) => `the project ${had} no server for ${findToolFamily(tool)}` };
  }
  const { type, origin } = findListOwner(pair, sides);
  const name = isMcpName(tool) && tool.endsWith("__any_tool") ? "such tool" : tool;
  return { key: `tools ${type}`, origin, explain: (had) => `${nameAgent(type, sides)} ${had} no ${name}` };
}

/** The nearest agent of the chain whose own `tools` or servers differ. Those below it only inherit. */
export function findListOwner(pair: Pair, sides: Sides<Delegation>): { type: string; origin?: string } {
  const types = pair.wide.lineage.map(({ profile }) => profile.type);
  const describeLists = (side: Delegation, type: string): string => {
    const definition = findDefinition(side, type);
    return makeFingerprint([definition?.tools, definition?.mcpServers ?? []]);
  };
  const type = types.findLast((type) => describeLists(sides.wide, type) !== describeLists(sides.narrow, type)) ??
    sides.wide.main.profile.type;
  return { type, origin: locate(type, "tools", sides) };
}

function listScopeCauses(pair: Pair, sides: Sides<Delegation>): Cause[] {
  const { wide: { scope, lineage, profile }, narrow } = pair;
  const { mode, workspace, memoryDir, extraDirs, outsideBlocks, sandbox } = narrow.scope;
  const types = lineage.map(({ profile }) => profile.type);
  const causes: Cause[] = [];
  if (MODE_RANKS[scope.mode] > MODE_RANKS[mode]) {
    const isOwn = sides.wide.main.scope.mode === sides.narrow.main.scope.mode;
    const at = isOwn ? lineage.findLastIndex((one, i) => one.profile.mode !== narrow.lineage[i]?.profile.mode) : 0;
    const type = types[at] ?? profile.type;
    causes.push({
      key: `mode ${type}`,
      patterns: ["Edit", "Bash", "*"].map(nameWholeTool),
      origin: locate(type, "permissionMode", sides),
      explain: (had) => `${nameAgent(type, sides)} ${had} the mode ${mode}`,
      undo: { mode },
      ...mode === "dontAsk" && { approvedBy: "anything" },
    });
  }
  if (workspace !== scope.workspace && scope.workspace === scope.session) {
    const type = types[narrow.lineage.findIndex(({ worktree }) => worktree)] ?? profile.type;
    causes.push({
      key: `isolation ${type}`,
      patterns: ["Edit", "Read"].map(nameWholeTool),
      origin: locate(type, "isolation", sides),
      explain: (had) => `${type} ${had} a worktree of its own`,
      isAbsolute: true,
    });
  }
  if (scope.memoryDir && scope.memoryDir !== memoryDir) {
    causes.push({
      key: `memory ${scope.memoryDir}`,
      patterns: [nameFolder("Edit", scope.memoryDir)],
      origin: locate(profile.type, "memory", sides),
      explain: (had) => `${nameAgent(profile.type, sides)} ${had} no memory there`,
      undo: { memoryDir },
      isAbsolute: true,
    });
  }
  const undo = { extraDirs, outsideBlocks, sandbox };
  if (makeFingerprint(Object.values(undo)) !== makeFingerprint([scope.extraDirs, scope.outsideBlocks, scope.sandbox])) {
    const folders = scope.extraDirs.flatMap((dir) => [nameFolder("Edit", dir), nameFolder("Read", dir)]);
    const patterns = [...folders, ...["Bash", "Edit", "Read"].map(nameWholeTool)];
    causes.push({ key: "settings", patterns, undo, shared: { wide: [], narrow: [] } });
  }
  return causes;
}

function nameFolder(tool: string, folder: string): Rule {
  return { tool, specifier: `/${join(folder, "**")}`, origin: "" };
}

/** An agent as the narrow side knows it. */
function nameAgent(type: string, { wide, narrow }: Sides<Delegation>): string {
  if (narrow.types.includes(type)) return type;
  return type === wide.main.profile.type ? narrow.main.profile.type : `general-purpose, in place of ${type},`;
}

function locate(type: string, field: FieldName, { wide }: Sides<Delegation>): string | undefined {
  const definition = findDefinition(wide, type);
  return definition && locateField(definition, field);
}
