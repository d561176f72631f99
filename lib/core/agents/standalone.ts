import { resolve } from "node:path";
import type { Fields } from "../data.ts";
import { GENERAL } from "../definitions/definition.ts";
import { resolveRoute } from "../models/route.ts";
import { mergeLayers } from "../settings/merge.ts";
import { canonicalName } from "../tools/names.ts";
import { namesOfModel } from "./agent_rules.ts";
import { decide } from "../permissions/decide.ts";
import type { Mode } from "../permissions/mode.ts";
import { readRules, type Rule } from "../permissions/rule.ts";
import type { Decision, Scope } from "../permissions/scope.ts";
import { parseShell } from "../permissions/shell/parse.ts";

export interface PermissionContext {
  allow?: string[];
  ask?: string[];
  deny?: string[];
  mode?: Mode;
  /** An absolute path. Default: `/workspace`. */
  workspace?: string;
  home?: string;
  /** Resolves symlinks. Default: there are none. Shell wildcards are not expanded. */
  realPath?(path: string): string;
}

/** Decides a tool call as a session would, without touching a disk. Throws `BadInput` at a malformed rule. */
export function decidePermission(call: { tool: string; input: Fields }, context: PermissionContext = {}): Decision {
  const { mode = "default", workspace = "/workspace", home = "/home/user", realPath = resolve } = context;
  const rules = (list: "allow" | "ask" | "deny"): Rule[] => readRules(context[list] ?? [], list, list);
  const scope: Scope = {
    mode,
    workspace,
    session: workspace,
    root: workspace,
    shellDir: workspace,
    home,
    allow: rules("allow"),
    ask: rules("ask"),
    deny: rules("deny"),
    only: [],
    extraDirs: [],
    readable: [],
    protectedTrees: [],
  };
  const { input } = call;
  const tool = canonicalName(call.tool);
  const shell = tool === "Bash" ? parseShell(String(input.command)) : undefined;
  const subject = String(input.subagent_type || input.skill || GENERAL);
  const modelNames = tool === "Agent" && input.model ? builtInNamesOf(String(input.model)) : [];
  return decide({ tool, input, shell, subject, modelNames }, scope, ({ path }) => [{ path, real: realPath(path) }]);
}

/** With no settings to read, only the built-in aliases are known. */
function builtInNamesOf(model: string): string[] {
  const { models } = mergeLayers([], {}).config;
  return namesOfModel(resolveRoute(model, undefined, models).model, models);
}
