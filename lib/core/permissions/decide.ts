import type { Fields } from "../data.ts";
import { isMcpName } from "../tools/names.ts";
import { READ_TOOLS, TOOL_SPECS, WRITE_TOOLS } from "../tools/specs.ts";
import { targetOf } from "../tools/target.ts";
import {
  approveShell,
  changesNothing,
  forbiddingShell,
  type Locate,
  type Probe,
  shellProbes,
  staysWithin,
  writesPastFence,
} from "./decide_shell.ts";
import { listsName, type Rule, ruleText } from "./rule.ts";
import {
  allowing,
  byRule,
  type Decision,
  forbidding,
  isEditable,
  isFenced,
  isMemory,
  isReadable,
  pathRules,
  type Scope,
  wholeToolRule,
} from "./scope.ts";
import type { Shell } from "./shell.ts";

/** A tool call, with what has been worked out about it. */
export interface Call {
  tool: string;
  input: Fields;
  /** For Bash: the parsed command. */
  shell?: Shell;
  /** For Agent: the resolved type. For Skill: the skill's name. */
  subject?: string;
  /** For an MCP or in-process tool: it declares that it changes nothing. */
  readOnly?: boolean;
}

/** What differs from one kind of tool to the next. */
interface Judge {
  /** The first rule with a specifier that forbids this call. */
  forbidding(rules: readonly Rule[]): Rule | undefined;
  staysWithin(patterns: readonly Rule[]): boolean;
  changesNothing: boolean;
  passesFence: boolean;
  /** The decision when no rule forbids the call and none allows its whole tool. */
  approve(): Decision;
}

function isFileTool(tool: string): boolean {
  return READ_TOOLS.includes(tool) || WRITE_TOOLS.includes(tool);
}

/** The paths that `decide` will want located. */
export function probesFor(call: Call, scope: Scope): Probe[] {
  if (call.shell) return shellProbes(call.shell, scope);
  return isFileTool(call.tool) ? [{ path: targetOf(call.tool, call.input, scope.workspace, scope.home) }] : [];
}

/** Decides one call. `hook` is what `PreToolUse` hooks answered, if they did not deny. */
export function decide(call: Call, scope: Scope, locate: Locate, hook?: Decision): Decision {
  const { say, mode } = scope;
  const judge = judgeOf(call, scope, locate);
  const ruleIn = (rules: Rule[]): Rule | undefined => wholeToolRule(rules, call.tool) ?? judge.forbidding(rules);
  const deny = (reason: string): Decision => ({ behavior: "deny", reason });

  const denial = ruleIn(scope.deny);
  if (denial) return byRule("deny", denial, say);
  const patterns = pathRules(scope.only, [call.tool]);
  if (patterns.length && !judge.staysWithin(patterns)) {
    return deny(say("outsideTools", { rules: patterns.map(ruleText).join(", "), origin: patterns[0]!.origin }));
  }
  if (judge.passesFence) return deny(say("outsideWorktree", { workspace: scope.workspace }));
  if (mode === "plan" && !judge.changesNothing) return deny(say("planIsReadOnly"));
  const question = ruleIn(scope.ask);
  if (question) return byRule("ask", question, say);
  if (hook) return hook;
  if (mode === "bypassPermissions") return { behavior: "allow", reason: say("modeAllows", { mode }) };
  const allowance = wholeToolRule(scope.allow, call.tool);
  return allowance ? byRule("allow", allowance, say) : judge.approve();
}

function judgeOf(call: Call, scope: Scope, locate: Locate): Judge {
  const { tool, shell, subject = "" } = call;
  if (shell) {
    return {
      forbidding: (rules) => forbiddingShell(rules, shell, scope, locate),
      staysWithin: (patterns) => staysWithin(patterns, shell),
      changesNothing: changesNothing(shell),
      passesFence: writesPastFence(shell, scope, locate),
      approve: () => approveShell(shell, scope, locate),
    };
  }
  if (isFileTool(tool)) return fileJudge(call, scope, locate);
  const listing = (rules: readonly Rule[]): Rule | undefined =>
    pathRules(rules, [tool]).find((rule) => listsName(rule.specifier!, subject));
  const needsRule = isMcpName(tool) || tool === "Bash";
  return {
    forbidding: listing,
    staysWithin: (patterns) => !!listing(patterns),
    changesNothing: call.readOnly ?? (Object.hasOwn(TOOL_SPECS, tool) && !needsRule),
    passesFence: false,
    approve: () => byMode(!needsRule, tool, scope),
  };
}

function fileJudge(call: Call, scope: Scope, locate: Locate): Judge {
  const { tool } = call;
  const file = probesFor(call, scope).flatMap(locate)[0]!;
  const writes = WRITE_TOOLS.includes(tool);
  const isFree = writes
    ? isMemory(file, scope) || (scope.mode === "acceptEdits" && isEditable(file, scope))
    : isReadable(file, scope);
  return {
    forbidding: (rules) =>
      (writes ? undefined : wholeToolRule(rules, "Read")) ??
        forbidding(pathRules(rules, ["Read", ...writes ? WRITE_TOOLS : [tool]]), file, scope),
    staysWithin: (patterns) => !!allowing(patterns, file, scope),
    changesNothing: !writes,
    passesFence: writes && isFenced(file, scope),
    approve() {
      const rule = allowing(pathRules(scope.allow, [tool, writes ? "Edit" : "Read"]), file, scope);
      return rule ? byRule("allow", rule, scope.say) : byMode(isFree, `${tool}(${file.real})`, scope);
    },
  };
}

function byMode(passes: boolean, call: string, { say, mode }: Scope): Decision {
  return passes
    ? { behavior: "allow", reason: say("modeAllows", { mode }) }
    : { behavior: "ask", reason: say("noRule", { call, mode }) };
}
