import { asFields, type Document, isFields, type KeyPath, lookUp, quote } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { type ConfigOwner, type Hook, HOOK_EVENTS, parseHooks, withoutOnce } from "../hooks/config.ts";
import { liftsNothing, withExceptions } from "../permissions/exceptions.ts";
import { AUTO_WARNING, isAuto } from "../permissions/mode.ts";
import { OUTSIDE_BLOCKS } from "../permissions/outside_blocks.ts";
import { parseRestriction, parseRule, type Rule } from "../permissions/rule.ts";
import { problemIn, readShape } from "../documents/shape.ts";
import { findRestriction } from "../support/restricting_keys.ts";
import { SETTINGS_ROWS } from "../support/settings.ts";
import { closest } from "../text/spelling.ts";
import { findMisspeltTool } from "../tools/misspelt.ts";
import { withDotsNested } from "./dotted_keys.ts";
import { SETTINGS, type Settings } from "./schema.ts";

/** One settings file, checked. */
export interface Layer {
  settings: Settings;
  /** The file as it was written, with the keys that `settings` leaves out. */
  document: Document;
  /** Set for an administrator's file. */
  managed?: boolean;
  /** Set for a value of `--settings`. */
  fromFlag?: boolean;
  rules: Record<"allow" | "ask" | "deny", Rule[]>;
  hooks: Hook[];
  warnings: Diagnostic[];
  /** Set for a project's file. */
  projectDir?: string;
  /** `PATH:LINE` of a setting. */
  origin(at: KeyPath): string;
}

/** A near miss of one of these is refused, since a whole table or a restriction would be lost. */
const GUARDED_KEYS = `permissions sandbox hooks deputy model-aliases actor-contract cc-handoff availableModels
  availableModelsMatch deniedModels maxEffortLevel allowedMcpServers deniedMcpServers disabledMcpjsonServers
  allowedHttpHookUrls httpHookAllowedEnvVars allowManagedHooksOnly allowManagedMcpServersOnly
  allowManagedPermissionRulesOnly`.split(/\s+/);

const PERMISSION_KEYS = Object.keys(SETTINGS_ROWS).filter((key) => key.startsWith("permissions."))
  .map((key) => key.slice("permissions.".length));

/** Restrictions that would be lost as unknown keys at the top of a file, with the table that each belongs in. */
const MISPLACED: Record<string, readonly string[]> = {
  permissions: ["deny", "ask", "disableBypassPermissionsMode", "denyInsteadOfPrompting", ...OUTSIDE_BLOCKS],
  hooks: HOOK_EVENTS,
};

/** Reads a settings file. `anchor` is the folder of its `/path` rules. Throws `BadInput` at anything malformed. */
export function parseLayer(file: Document, owner: ConfigOwner, anchor?: string): Layer {
  const document = withDotsNested(file);
  const settings = readShape(SETTINGS, document);
  const origin = (at: KeyPath): string => `${document.path}:${document.lineOf(at)}`;
  const warnings: Diagnostic[] = [];
  const warn = (at: KeyPath, message: string): void => {
    const line = document.lineOf(at);
    warnings.push({
      path: document.path,
      line,
      severity: "warning",
      code: "settings",
      message: `${at.join(".")} ${message}`,
    });
  };
  refuseLostKeys(document, [], document.value, findMeantAtTop);
  refuseLostKeys(document, ["permissions"], settings.permissions, findMeantInPermissions);
  for (const [model, own] of Object.entries(settings.modelSettings ?? {})) {
    for (const key of Object.keys(own).filter((key) => key !== "maxEffortLevel")) {
      warn(["modelSettings", model, key], "is not supported, so it is ignored");
    }
  }
  if (settings.disableAllHooks && (owner.projectDir || owner.pluginDir)) {
    warn(["disableAllHooks"], "is ignored: one file cannot switch off another's guards");
  }
  if (isAuto(asFields(asFields(document.value).permissions).defaultMode)) {
    warn(["permissions", "defaultMode"], AUTO_WARNING);
  }

  const parseRules = (list: keyof Layer["rules"]): Rule[] =>
    (settings.permissions?.[list] ?? []).map((text, i) => {
      const at = ["permissions", list, i];
      const rule = (list === "allow" ? parseRule : parseRestriction)(text, origin(at), anchor);
      if ("error" in rule) throw problemIn(document, { at, message: `${quote(text)} ${rule.error}` });
      const meant = findMisspeltTool(rule.tool);
      if (meant) warn(at, `names ${rule.tool}, which is no tool; did you mean ${meant}?`);
      return rule;
    });
  const readRuleList = (name: keyof Layer["rules"]): Rule[] => {
    const list = withExceptions(parseRules(name));
    for (const [i, rule] of list.entries()) {
      if (!liftsNothing(rule, list, name !== "allow")) continue;
      warn(
        ["permissions", name, i],
        `lifts nothing: put it after a ${rule.tool}(PATH) rule of this list, both relative`,
      );
    }
    return list;
  };
  const rules = { allow: readRuleList("allow"), ask: readRuleList("ask"), deny: readRuleList("deny") };

  const parsed = parseHooks(settings.hooks, (at) => origin(["hooks", ...at]), owner);
  const [error] = parsed.errors;
  if (error) throw problemIn(document, { at: ["hooks", ...error.at], message: error.message });
  for (const { at, message } of parsed.warnings) warn(["hooks", ...at], message);
  return {
    document,
    settings,
    rules,
    hooks: parsed.hooks.map(withoutOnce),
    warnings,
    origin,
    projectDir: owner.projectDir,
  };
}

/** Refuses a key such as `"denny"`, which would pass as an unknown one and leave its rules unapplied. */
function refuseLostKeys(
  document: Document,
  at: string[],
  table: unknown,
  findMeant: (key: string, value: unknown) => string | undefined,
): void {
  for (const [key, value] of Object.entries(isFields(table) ? table : {})) {
    const meant = !lookUp(SETTINGS_ROWS, [...at, key].join(".")) && findMeant(key, value);
    if (!meant || meant === key) continue;
    const problem = meant.includes(".") ? "has no effect here" : "is not a setting";
    throw problemIn(document, { at: [...at, key], message: `${problem}; write ${meant}` });
  }
}

function findMeantAtTop(key: string): string | undefined {
  const table = Object.keys(MISPLACED).find((table) => MISPLACED[table]?.includes(key));
  if (table) return `${table}.${key}`;
  return closest(key, GUARDED_KEYS) ?? (findRestriction(key, ["disallowedTools"]) && "permissions.deny");
}

function findMeantInPermissions(key: string, value: unknown): string | undefined {
  if (key === "hooks" || key === "sandbox") return `${key} beside permissions, not inside it`;
  const meant = closest(key, PERMISSION_KEYS);
  if (meant || !Array.isArray(value)) return meant;
  // Other words for the lists, such as `denied` and `askFirst`.
  if (/^(den[iy]|disallow|block|forbid|never|reject|exclude)/i.test(key)) return "deny";
  return /^(ask|confirm)/i.test(key) ? "ask" : findRestriction(key, ["disallowedTools"]) && "deny";
}
