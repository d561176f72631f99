import * as v from "npm:valibot@1.6.0";
import { type Document, type Fields, isFields, type KeyPath, quote } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { type ConfigOwner, type Hook, HOOK_EVENTS, parseHooks, withoutOnce } from "../hooks/config.ts";
import { EFFORTS } from "../models/route.ts";
import { liftsNothing, withExceptions } from "../permissions/exceptions.ts";
import { AUTO_WARNING, isAuto, type Mode, MODES, parseMode } from "../permissions/mode.ts";
import { OUTSIDE_BLOCKS } from "../permissions/outside_blocks.ts";
import { parseRule, type Rule } from "../permissions/rule.ts";
import { fields, problemIn, readShape, wholeNumber } from "../documents/shape.ts";
import { closest } from "../text/spelling.ts";
import { BUILT_IN_NAMES } from "../tools/names.ts";
import { STRING_TABLE } from "./mcp.ts";
import { SERVER_PATTERN } from "./server_lists.ts";
import { PROVIDER } from "./provider_entry.ts";
import { REVIEW } from "./review.ts";
import { SANDBOX } from "./sandbox.ts";

const maybe = v.nullish;
const BOOLEAN = maybe(v.boolean());
const NAMES = maybe(v.array(v.string()));
const NAME = v.pipe(v.string(), v.trim(), v.nonEmpty("must not be empty"));
const PRICE = v.pipe(v.number(), v.finite("must be finite"), v.minValue(0));
const MODE = v.pipe(
  v.string(),
  v.check((name) => !!parseMode(name), (issue) => `must be ${MODES.join(" or ")}, not ${quote(issue.input)}`),
  v.transform((name): Mode => parseMode(name)!),
);
const ROUTE = v.strictObject({ model: NAME, provider: maybe(NAME), reasoningEffort: maybe(v.picklist(EFFORTS)) });

/** Other products share these files, so unknown keys are fine at the top. Inside the tables that restrict, they are not. */
const SETTINGS = fields(v.object({
  model: maybe(NAME),
  effortLevel: maybe(v.picklist(EFFORTS)),
  lockedEffortLevel: maybe(v.picklist(EFFORTS)),
  maxEffortLevel: maybe(v.picklist(EFFORTS)),
  modelSettings: maybe(
    fields(v.record(v.string(), fields(v.looseObject({ maxEffortLevel: maybe(v.picklist(EFFORTS)) })))),
  ),
  claudeMd: maybe(v.string()),
  managedMcpServers: v.optional(v.unknown()),
  fallbackModel: maybe(v.lazy((value) => Array.isArray(value) ? v.array(NAME) : NAME)),
  env: maybe(STRING_TABLE),
  apiKeyHelper: maybe(v.string()),
  hooks: v.optional(v.unknown()),
  disableAllHooks: BOOLEAN,
  allowManagedHooksOnly: BOOLEAN,
  allowedHttpHookUrls: NAMES,
  httpHookAllowedEnvVars: NAMES,
  disabledMcpjsonServers: NAMES,
  claudeMdExcludes: NAMES,
  agent: maybe(NAME),
  availableModels: maybe(v.array(NAME)),
  availableModelsMatch: maybe(v.picklist(["prefix", "exact"])),
  deniedModels: maybe(v.array(NAME)),
  allowedMcpServers: maybe(v.array(SERVER_PATTERN)),
  deniedMcpServers: maybe(v.array(SERVER_PATTERN)),
  allowManagedMcpServersOnly: BOOLEAN,
  allowManagedPermissionRulesOnly: BOOLEAN,
  sandbox: maybe(SANDBOX),
  enabledPlugins: maybe(fields(v.record(v.string(), v.unknown()))),
  permissions: maybe(fields(v.looseObject({
    allow: NAMES,
    ask: NAMES,
    deny: NAMES,
    additionalDirectories: NAMES,
    blockReadsOutsideWorkingDirectories: BOOLEAN,
    blockWritesOutsideWorkingDirectories: BOOLEAN,
    denyInsteadOfPrompting: BOOLEAN,
    defaultMode: maybe(MODE),
    disableBypassPermissionsMode: maybe(v.literal("disable")),
  }))),
  "model-aliases": maybe(fields(v.record(v.string(), v.lazy((value) => isFields(value) ? ROUTE : NAME)))),
  "actor-contract": maybe(fields(v.strictObject({ models: NAMES }))),
  "cc-handoff": maybe(fields(v.strictObject({ enabled: BOOLEAN, "threshold-chars": maybe(wholeNumber(0)) }))),
  deputy: maybe(fields(v.strictObject({
    childInstructions: BOOLEAN,
    deferMcpTools: BOOLEAN,
    backgroundByDefault: BOOLEAN,
    hooksFailOpen: BOOLEAN,
    review: maybe(REVIEW),
    maxLiveAgents: maybe(wholeNumber(0)),
    maxSpawns: maybe(wholeNumber(0)),
    providers: maybe(fields(v.record(v.string(), fields(PROVIDER)))),
    prices: maybe(fields(v.record(
      v.string(),
      fields(v.strictObject({
        input: PRICE,
        output: PRICE,
        cacheRead: maybe(PRICE),
        cacheWrite: maybe(PRICE),
        contextWindow: maybe(wholeNumber(1)),
        maxTokens: maybe(wholeNumber(1)),
        effort: BOOLEAN,
      })),
    ))),
  }))),
}));

export type Settings = v.InferOutput<typeof SETTINGS>;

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
  refuseTypos(document, [], [
    "permissions",
    "sandbox",
    "hooks",
    "deputy",
    "model-aliases",
    "actor-contract",
    "cc-handoff",
  ]);
  for (const [key, meant] of Object.entries(MISPLACED).filter(([key]) => key in (document.value as Fields))) {
    throw problemIn(document, { at: [key], message: `has no effect here; write ${meant}` });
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
  for (const { at, message } of parsed.errors) throw problemIn(document, { at: ["hooks", ...at], message });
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

const DOTTED_KEY =
  /^(deputy\.review|deputy|permissions|sandbox(?:\.(?:filesystem|network|credentials))?|actor-contract|cc-handoff)\.(.+)$/;

/** `"deputy.maxSpawns": 5` means the same as `"deputy": {"maxSpawns": 5}`. */
function withDotsNested(document: Document): Document {
  if (!isFields(document.value)) return document;
  const flat = document.value;
  let value = { ...flat };
  for (const [key, inner] of Object.entries(flat)) {
    const [, table, name] = DOTTED_KEY.exec(key) ?? [];
    if (!table || !name) continue;
    const withInner = (own: unknown, [step, ...rest]: string[]): Fields => {
      if (!isFields(own) || (!rest.length && step! in own)) {
        throw problemIn(document, { at: [key], message: `clashes with ${table}` });
      }
      return { ...own, [step!]: rest.length ? withInner(own[step!] ?? {}, rest) : inner };
    };
    value = withInner(value, [...table.split("."), name]);
    delete value[key];
  }
  const lineOf = (at: KeyPath): number => {
    const steps = [3, 2].find((count) => at.slice(0, count).join(".") in flat) ?? 0;
    return document.lineOf(steps ? [at.slice(0, steps).join("."), ...at.slice(steps)] : at);
  };
  return { path: document.path, value, lineOf };
}
