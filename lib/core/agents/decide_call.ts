/**
 * From a tool's input to a permission decision: `prepareCall`, then `decideCall`. Sessions, replays, properties and
 * `decidePermission` all use these two, so they cannot disagree. Between the two steps a session runs its hooks, and a
 * caller with a disk resolves the call's paths with `session/tools/locate_paths.ts`.
 */
import { resolve } from "node:path";
import { skillNamed } from "../commands/names.ts";
import { resolveRoute } from "../models/route.ts";
import { canonicalHost } from "../permissions/hosts.ts";
import { type Call, type Coverage, decide, measureRuleCoverage } from "../permissions/decide.ts";
import type { Rule } from "../permissions/rule.ts";
import type { Decision, Scope } from "../permissions/scope.ts";
import type { Locate } from "../permissions/shell/decide.ts";
import type { Shell } from "../permissions/shell/shell.ts";
import type { Config } from "../runs/config.ts";
import type { Profile } from "../runs/profile.ts";
import { say } from "../text/wording.ts";
import { builtInTool } from "../tools/table.ts";
import { absolute } from "../tools/target.ts";
import { listModelNames } from "./agent_rules.ts";
import { resolveDispatch } from "./dispatch.ts";
import { findNamedJob } from "./named_jobs.ts";
import { childProfile } from "./profile.ts";

/** Who makes a call. Without an `agent`, a child's model is known only if the call names it. */
export type Caller =
  | { scope: Scope; config: Config; agent: { id: string; profile: Profile } }
  | { scope: Scope; config: Pick<Config, "models">; agent?: undefined };

/** The files that a call names, or why they could not be resolved. `target` is the real path of a file tool's target. */
export type Paths = { locate: Locate; target?: string } | { cause: string };

/**
 * A call as hooks and rules see it, from valid input. `parseShell` is passed in because a session loads the parser only
 * for a shell command.
 */
export function prepareCall(
  { tool, input: given, readOnly }: Pick<Call, "tool" | "input" | "readOnly">,
  { workspace, home }: Pick<Scope, "workspace" | "home">,
  config: Pick<Config, "definitions" | "skills" | "namedJobs">,
  parseShell: ((command: string) => Shell) | undefined,
): Call {
  const builtIn = builtInTool(tool);
  if (!builtIn) return { tool, input: given, readOnly };
  const { pathParameter, subjectParameter, access, usesWeb, jobKind } = builtIn;
  const input = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  if (access === "shell") {
    if (!parseShell) throw new Error(`a call of ${tool} needs the shell parser`);
    return { tool, input, shell: parseShell(String(input.command)) };
  }
  // A guard compares paths as text, so each file gets one spelling, and the tool then uses that spelling.
  if (pathParameter && input[pathParameter]) {
    input[pathParameter] = resolve(absolute(String(input[pathParameter]), workspace, home));
  }
  if (!subjectParameter) return { tool, input };
  const named = String(input[subjectParameter] ?? "");
  if (usesWeb) return prepareFetch(tool, input, named);
  if (jobKind) return { tool, input, subject: findNamedJob(config, input, workspace)?.name ?? named };
  if (access !== "agents") return { tool, input, subject: skillNamed(config.skills, named)?.names[0] ?? named };
  const dispatch = resolveDispatch(named, config.definitions);
  return { tool, input, subject: dispatch.kind === "unknown" ? named : dispatch.type };
}

/** As with a path, each URL gets one spelling, which guards see and the tool then uses. */
function prepareFetch(tool: string, input: Call["input"], given: string): Call {
  // `decidePermission` does not check its input first.
  if (!URL.canParse(given)) return { tool, input, subject: "" };
  const url = new URL(given);
  url.hostname = canonicalHost(url.hostname) ?? url.hostname;
  return { tool, input: { ...input, url: url.href }, subject: url.hostname };
}

/** A call whose paths could not be resolved is denied. `hook` is what `PreToolUse` hooks answered. */
export function decideCall(call: Call, caller: Caller, paths: Paths, hook?: Decision): Decision {
  if ("cause" in paths) return { behavior: "deny", reason: say("pathsUnresolved", paths) };
  return decide(addModelNames(call, caller), caller.scope, paths.locate, hook);
}

/** How much of a call a hook's `if` matches. If its paths could not be resolved, any rule may match a part. */
export function measureCoverage(rule: Rule, call: Call, caller: Caller, paths: Paths): Coverage {
  return "cause" in paths ? "part" : measureRuleCoverage(rule, addModelNames(call, caller), caller.scope, paths.locate);
}

/** Rules see the model that a child would get, whether the call, its definition or its parent supplies it. */
function addModelNames(call: Call, caller: Caller): Call {
  const model = call.tool === "Agent" && findChildModel(call, caller);
  return model ? { ...call, modelNames: listModelNames(model, caller.config.models) } : call;
}

function findChildModel({ input, subject }: Call, { agent, config, scope }: Caller): string | undefined {
  const model = input.model ? String(input.model) : undefined;
  if (!agent) return model && resolveRoute(model, undefined, config.models).model;
  const dispatch = resolveDispatch(subject, config.definitions);
  if (dispatch.kind === "unknown") return undefined;
  return childProfile(dispatch, { id: agent.id, model, parentMode: scope.mode }, agent.profile, config).route.model;
}
