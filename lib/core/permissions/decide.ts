/** Permissions: whether a tool call may run, from the rules, the mode and the files that it really names. */
import type { Fields } from "../data.ts";
import { ruleForChild } from "./child_rules.ts";
import { choosePlacement } from "./sandbox_placement.ts";
import { isMcpName } from "../tools/names.ts";
import { builtInTool, WRITE_TOOLS } from "../tools/table.ts";
import { resolveToolTarget } from "../tools/target.ts";
import { say } from "../text/wording.ts";
import type { Locate, Probe } from "./shell/decide.ts";
import { fileOfUri, ruleOnServer } from "./resources.ts";
import { listsName, listsSkill, type Rule, ruleText, type SpecificRule } from "./rule.ts";
import { blockedFile } from "./outside.ts";
import {
  allowing,
  byRule,
  type Decision,
  forbidding,
  isEditable,
  isMemory,
  isOutsideWorktree,
  isReadable,
  type Located,
  rulesWithSpecifier,
  type Scope,
  wholeToolRule,
} from "./scope.ts";
import type { Shell } from "./shell/shell.ts";
import { findRuleAllowingHost, findRuleForbiddingHost } from "./web.ts";

/** A tool call, with what has been worked out about it. */
export interface Call {
  tool: string;
  input: Fields;
  /** For Bash: the parsed command. */
  shell?: Shell;
  /** For Agent: the resolved type. For Skill: the skill's name. For WebFetch: the host. */
  subject?: string;
  /** For Agent: the names of the model that the child would run on. */
  modelNames?: string[];
  /** For an MCP or in-process tool: it declares that it changes nothing. */
  readOnly?: boolean;
}

/** How rules apply to one call. This is what differs from one kind of tool to the next. */
interface CallCheck {
  /** The first rule with a specifier that forbids this call. */
  forbidding(rules: readonly Rule[]): Rule | undefined;
  staysWithin(patterns: readonly SpecificRule[]): boolean;
  changesNothing: boolean;
  leavesWorktree: boolean;
  /** The decision of a setting that blocks paths outside the working directories, if one applies. */
  blocked?: Decision;
  /** The decision when no rule forbids the call and none allows its whole tool. */
  approve(): Decision;
}

function isFileTool(tool: string): boolean {
  return builtInTool(tool)?.pathParameter !== undefined;
}

/** The paths that `decide` will want located, each once. */
export function probesFor(call: Call, scope: Scope): Probe[] {
  if (call.shell) {
    return [
      ...new Map(call.shell.rules.shellProbes(call.shell, scope).map((probe) => [makeProbeKey(probe), probe])).values(),
    ];
  }
  const resourceFile = builtInTool(call.tool)?.runsIn === "mcp" && fileOfUri(call.input.uri);
  if (resourceFile) return [{ path: resourceFile }];
  return isFileTool(call.tool) ? [{ path: resolveToolTarget(call.tool, call.input, scope.workspace, scope.home) }] : [];
}

/** `files` has what each of `probes` turned out to name. */
export function makeLocator(probes: readonly Probe[], files: readonly Located[][]): Locate {
  const found = new Map(probes.map((probe, i) => [makeProbeKey(probe), files[i]]));
  return (probe) => found.get(makeProbeKey(probe))!;
}

function makeProbeKey({ path, glob, below, isGuarded, seeksRepository }: Probe): string {
  return JSON.stringify([path, glob, below, isGuarded, seeksRepository]);
}

/** Decides one call. `hook` is what `PreToolUse` hooks answered, if they did not deny. */
export function decide(call: Call, scope: Scope, locate: Locate, hook?: Decision): Decision {
  const { mode } = scope;
  const check = buildCallCheck(call, scope, locate);
  const ruleIn = (rules: Rule[]): Rule | undefined => wholeToolRule(rules, call.tool) ?? check.forbidding(rules);
  const deny = (reason: string): Decision => ({ behavior: "deny", reason });

  const denial = ruleIn(scope.deny);
  if (denial) return byRule("deny", denial);
  const patterns = rulesWithSpecifier(scope.only, [call.tool]);
  const [firstPattern] = patterns;
  if (firstPattern && !check.staysWithin(patterns)) {
    return deny(say("outsideTools", { rules: patterns.map(ruleText).join(", "), origin: firstPattern.origin }));
  }
  if (check.leavesWorktree) return deny(say("outsideWorktree", { workspace: scope.workspace }));
  if (check.blocked?.behavior === "deny") return check.blocked;
  if (mode === "plan" && !check.changesNothing) return deny(say("planIsReadOnly"));
  const { sandbox } = scope;
  const allowance = wholeToolRule(scope.allow, call.tool);
  const placement = sandbox && call.shell && choosePlacement(call.shell, call.input, sandbox);
  if (placement === "askedOutside") {
    if (!sandbox?.allowUnsandboxed) return deny(say("sandboxStaysOn"));
    if (!allowance && check.approve().rule?.tool !== "Bash") return deny(say("unsandboxedNeedsRule"));
  }
  const question = ruleIn(scope.ask);
  if (question) return byRule("ask", question);
  if (check.blocked) return check.blocked;
  if (hook) return hook;
  if (mode === "bypassPermissions") return { behavior: "allow", reason: say("modeAllows", { mode }) };
  if (allowance) return byRule("allow", allowance);
  const decision = check.approve();
  const needsNoRule = placement === "inside" && sandbox?.autoAllow && !scope.mayNotRead;
  return needsNoRule && decision.behavior === "ask" ? { behavior: "allow", reason: say("sandboxAllows") } : decision;
}

/** How much of a call a rule matches. `part` is some commands of a line, or a match that is only possible. */
export type Coverage = "none" | "part" | "all";

/** For a hook's `if`. An `Edit` rule is about every tool that writes a file, and a `Read` rule about every one that reads. */
export function measureRuleCoverage(rule: Rule, call: Call, scope: Scope, locate: Locate): Coverage {
  if (wholeToolRule([rule], call.tool)) return "all";
  const family = isFileTool(call.tool) ? [WRITE_TOOLS.includes(call.tool) ? "Edit" : "Read"] : [];
  const patterns = rulesWithSpecifier([rule], [call.tool, ...family]);
  if (!patterns.length) return "none";
  const check = buildCallCheck(call, scope, locate);
  if (!check.forbidding([rule])) return "none";
  return check.staysWithin(patterns) ? "all" : "part";
}

function buildCallCheck(call: Call, scope: Scope, locate: Locate): CallCheck {
  const { tool, shell, subject = "", modelNames = [] } = call;
  if (shell) {
    return {
      forbidding: (rules) => shell.rules.forbiddingShell(rules, shell, scope, locate),
      staysWithin: (patterns) => shell.rules.staysWithin(patterns, shell),
      changesNothing: shell.rules.changesNothing(shell),
      leavesWorktree: shell.rules.writesOutsideWorktree(shell, scope, locate),
      blocked: shell.rules.blockedShell(shell, scope, locate),
      approve: () => shell.rules.approveShell(shell, scope, locate),
    };
  }
  if (isFileTool(tool)) return fileCheck(call, scope, locate);
  if (builtInTool(tool)?.runsIn === "mcp") return resourceCheck(call, scope, locate);
  if (tool === "WebFetch") return fetchCheck(subject, scope);
  const listing = (rules: readonly Rule[]): Rule | undefined =>
    tool === "Agent"
      ? ruleForChild(rules, subject, modelNames)
      : rulesWithSpecifier(rules, [tool]).find((rule) =>
        (tool === "Skill" ? listsSkill : listsName)(rule.specifier, subject)
      );
  const access = builtInTool(tool)?.access;
  const needsRule = isMcpName(tool) || access === "shell" || access === "write";
  return {
    forbidding: listing,
    staysWithin: (patterns) => !!listing(patterns),
    changesNothing: call.readOnly ?? (access !== undefined && !needsRule),
    leavesWorktree: false,
    approve() {
      if (!builtInTool(tool)?.jobKind) return byMode(!needsRule && !builtInTool(tool)?.usesWeb, tool, scope);
      const rule = listing(scope.allow);
      return rule ? byRule("allow", rule) : byMode(false, `${tool}(${subject})`, scope);
    },
  };
}

function fetchCheck(host: string, scope: Scope): CallCheck {
  return {
    forbidding: (rules) => findRuleForbiddingHost(rules, host),
    staysWithin: (patterns) => !!findRuleAllowingHost(patterns, host),
    changesNothing: true,
    leavesWorktree: false,
    approve() {
      const rule = findRuleAllowingHost(scope.allow, host);
      return rule ? byRule("allow", rule) : byMode(false, `WebFetch(domain:${host})`, scope);
    },
  };
}

/** Listing resources with no server named is allowed; the result then omits the servers that rules restrict. */
function resourceCheck(call: Call, scope: Scope, locate: Locate): CallCheck {
  const { tool } = call;
  const server = String(call.input.server ?? "");
  const [file] = probesFor(call, scope).flatMap(locate);
  return {
    forbidding: (rules) =>
      (server ? ruleOnServer(rules, tool, server) : undefined) ??
        (file && (wholeToolRule(rules, "Read") ?? forbidding(rulesWithSpecifier(rules, ["Read"]), file, scope))),
    staysWithin: (patterns) => !server || !!ruleOnServer(patterns, tool, server),
    changesNothing: true,
    leavesWorktree: false,
    approve: () => byMode(true, tool, scope),
  };
}

function fileCheck(call: Call, scope: Scope, locate: Locate): CallCheck {
  const { tool } = call;
  const file = probesFor(call, scope).flatMap(locate)[0]!;
  const writes = WRITE_TOOLS.includes(tool);
  const isFree = writes
    ? isMemory(file, scope) || (scope.mode === "acceptEdits" && isEditable(file, scope))
    : isReadable(file, scope);
  return {
    forbidding: (rules) =>
      (writes ? undefined : wholeToolRule(rules, "Read")) ??
        forbidding(rulesWithSpecifier(rules, ["Read", ...writes ? WRITE_TOOLS : [tool]]), file, scope),
    staysWithin: (patterns) => !!allowing(patterns, file, scope),
    changesNothing: !writes,
    leavesWorktree: writes && isOutsideWorktree(file, scope),
    blocked: blockedFile(file, writes, scope),
    approve() {
      const rule = allowing(rulesWithSpecifier(scope.allow, [tool, writes ? "Edit" : "Read"]), file, scope);
      return rule ? byRule("allow", rule) : byMode(isFree, `${tool}(${file.real})`, scope);
    },
  };
}

function byMode(passes: boolean, call: string, { mode }: Scope): Decision {
  return passes
    ? { behavior: "allow", reason: say("modeAllows", { mode }) }
    : { behavior: "ask", reason: say("noRule", { call, mode }) };
}
