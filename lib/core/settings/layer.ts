import { type Document, type Fields, type KeyPath, quote } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { type ConfigOwner, type Hook, HOOK_EVENTS, parseHooks, withoutOnce } from "../hooks/config.ts";
import { liftsNothing, withExceptions } from "../permissions/exceptions.ts";
import { AUTO_WARNING, isAuto } from "../permissions/mode.ts";
import { OUTSIDE_BLOCKS } from "../permissions/outside_blocks.ts";
import { parseRule, type Rule } from "../permissions/rule.ts";
import { problemIn, readShape } from "../documents/shape.ts";
import { closest } from "../text/spelling.ts";
import { BUILT_IN_NAMES } from "../tools/names.ts";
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

/** A near miss of one of these names is refused, since the whole table would be lost. */
const GUARDED_TABLES = ["permissions", "sandbox", "hooks", "deputy", "model-aliases", "actor-contract", "cc-handoff"];

const PERMISSION_KEYS = [
  "allow",
  "ask",
  "deny",
  "additionalDirectories",
  "defaultMode",
  "disableBypassPermissionsMode",
  ...OUTSIDE_BLOCKS,
];

/** Restrictions that would be lost as unknown keys at the top of a file. */
const MISPLACED: Record<string, string> = {
  deny: "permissions.deny",
  ask: "permissions.ask",
  disallowedTools: "permissions.deny",
  ...Object.fromEntries(OUTSIDE_BLOCKS.map((key) => [key, `permissions.${key}`])),
  ...Object.fromEntries(HOOK_EVENTS.map((event) => [event, `hooks.${event}`])),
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
  refuseTypos(document, [], GUARDED_TABLES);
  const misplaced = Object.keys(MISPLACED).find((key) => key in (document.value as Fields));
  if (misplaced) {
    throw problemIn(document, { at: [misplaced], message: `has no effect here; write ${MISPLACED[misplaced]}` });
  }
  refuseTypos(document, ["permissions"], PERMISSION_KEYS);
  for (const [model, own] of Object.entries(settings.modelSettings ?? {})) {
    for (const key of Object.keys(own).filter((key) => key !== "maxEffortLevel")) {
      warn(["modelSettings", model, key], "is not supported, so it is ignored");
    }
  }
  if (settings.disableAllHooks && (owner.projectDir || owner.pluginDir)) {
    warn(["disableAllHooks"], "is ignored: one file cannot switch off another's guards");
  }
  if (isAuto((document.value as { permissions?: Fields }).permissions?.defaultMode)) {
    warn(["permissions", "defaultMode"], AUTO_WARNING);
  }

  const rulesOf = (list: keyof Layer["rules"]): Rule[] =>
    (settings.permissions?.[list] ?? []).map((text, i) => {
      const at = ["permissions", list, i];
      const rule = parseRule(text, origin(at), anchor);
      if ("error" in rule) throw problemIn(document, { at, message: `${quote(text)} ${rule.error}` });
      const meant = !BUILT_IN_NAMES.includes(rule.tool) && closest(rule.tool, BUILT_IN_NAMES);
      if (meant) warn(at, `names ${rule.tool}, which is no tool; did you mean ${meant}?`);
      return rule;
    });
  const listOf = (name: keyof Layer["rules"]): Rule[] => {
    const list = withExceptions(rulesOf(name));
    for (const [i, rule] of list.entries()) {
      if (!liftsNothing(rule, list, name !== "allow")) continue;
      warn(
        ["permissions", name, i],
        `lifts nothing: put it after a ${rule.tool}(PATH) rule of this list, both relative`,
      );
    }
    return list;
  };
  const rules = { allow: listOf("allow"), ask: listOf("ask"), deny: listOf("deny") };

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

/** Refuses a typo such as `"denny"`, which would pass as an unknown key and leave its rules unapplied. */
function refuseTypos(document: Document, at: string[], known: string[]): void {
  const table = at.reduce((value, key) => (value as Fields)[key], document.value) ?? {};
  for (const key of Object.keys(table).filter((key) => !known.includes(key))) {
    const meant = closest(key, known);
    if (meant) throw problemIn(document, { at: [...at, key], message: `is not a setting; write ${meant}` });
  }
}
