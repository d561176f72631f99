import { resolve } from "node:path";
import type { Fields } from "../data.ts";
import { mergeLayers } from "../settings/merge.ts";
import { canonicalName } from "../tools/names.ts";
import type { Mode } from "../permissions/mode.ts";
import { readRules, type Rule } from "../permissions/rule.ts";
import type { Decision, Scope } from "../permissions/scope.ts";
import { parseShell } from "../permissions/shell/parse.ts";
import { decideCall, prepareCall } from "./decide_call.ts";

/** What `decidePermission` decides by. The rules are written as in a settings file. */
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
  // With no settings to read, only the built-in agents and model aliases are known.
  const config = { models: mergeLayers([], {}).config.models, definitions: [], skills: [] };
  const prepared = prepareCall({ tool: canonicalName(call.tool), input: call.input }, scope, config, parseShell);
  return decideCall(prepared, { scope, config }, { locate: ({ path }) => [{ path, real: realPath(path) }] });
}
