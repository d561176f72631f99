import * as v from "npm:valibot@1.6.0";
import { isDeepStrictEqual } from "node:util";
import { BadInput } from "../../core/bad_input.ts";
import { isFields, lookUp } from "../../core/data.ts";
import { fields, problemInArgument, requireShape, wholeNumber } from "../../core/documents/shape.ts";
import { schemaProblem } from "../../core/schemas/schema.ts";
import { SDK_OPTION_ROWS } from "../../core/support/sdk_options.ts";
import { closest } from "../../core/text/spelling.ts";
import { EFFORTS } from "../../core/models/route.ts";
import { THINKING_DISPLAYS, THINKING_TYPES } from "../../core/models/thinking_choice.ts";
import { MODES } from "../../core/permissions/mode.ts";
import { findName, OPTION_ROWS, type OptionRow, SETTING_SOURCES } from "../../core/runs/options.ts";
import type { SdkOptions, SdkQueryArguments } from "./types.ts";

/** The rows that a program can give, by the name that it uses. */
export const PROGRAM_ROWS: ReadonlyMap<string, OptionRow> = new Map(
  Object.entries(OPTION_ROWS).flatMap(([key, row]) => {
    const name = findProgramName(key, row);
    return name ? [[name, row]] : [];
  }),
);

export function findProgramName(key: string, row: OptionRow): string | undefined {
  return findName(key, row, "sdk") ?? findName(key, row, "own");
}

/** Names that are no longer taken, and what to write in their place. */
const RENAMED = new Map(Object.entries({
  addDirs: "additionalDirectories",
  appendSystemPrompt: "systemPrompt",
  jsonSchema: "outputFormat",
  name: "title",
  onWarning: "stderr",
  pluginDirs: "plugins",
  signal: "abortController",
}));
const SEE_CHANGELOG = 'see "The library" in CHANGELOG.md';

const FLAG = v.optional(v.boolean());
const NAME = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const TEXTS = v.array(v.string());
const PRESET = { type: v.literal("preset"), preset: v.literal("claude_code") };
const TEXT_OR_TEXTS = v.lazy((value) => Array.isArray(value) ? TEXTS : v.string());
const SYSTEM_PROMPT_OBJECT = v.variant("type", [
  v.strictObject({ type: v.literal("custom"), prompt: TEXT_OR_TEXTS, snapshot: FLAG }),
  v.strictObject({ ...PRESET, append: v.optional(v.string()), excludeDynamicSections: FLAG, snapshot: FLAG }),
]);
const HOOK_MATCHER = v.strictObject({
  matcher: v.optional(v.string()),
  timeout: v.optional(v.pipe(v.number(), v.gtValue(0))),
  onFailure: v.optional(v.picklist(["continue", "block"])),
  hooks: v.array(v.function()),
});
const PLUGIN = v.strictObject({ type: v.literal("local"), path: NAME, skipMcpDiscovery: v.optional(v.literal(false)) });

const CUSTOM_TOOL = v.object({
  name: v.string(),
  description: v.string(),
  inputSchema: fields(v.unknown()),
  readOnly: FLAG,
  run: v.function(),
});

/** A JavaScript caller has no types, and a malformed budget or mode must not go unnoticed. */
const SHAPES: Record<OptionRow["kind"], v.GenericSchema> = {
  switch: v.boolean(),
  mark: v.boolean(),
  debug: v.boolean(),
  text: NAME,
  name: NAME,
  path: NAME,
  models: NAME,
  count: wholeNumber(1),
  amount: v.pipe(v.number(), v.finite(), v.gtValue(0)),
  list: TEXTS,
  names: TEXTS,
  directories: TEXTS,
  plugins: v.array(fields(PLUGIN)),
  servers: fields(v.record(v.string(), fields(v.unknown()))),
  settingSources: v.array(v.picklist(SETTING_SOURCES)),
  effort: v.lazy((value) => typeof value === "number" ? wholeNumber(0) : v.picklist(EFFORTS)),
  thinking: fields(v.strictObject({
    type: v.picklist(THINKING_TYPES),
    budgetTokens: v.optional(wholeNumber(0)),
    display: v.optional(v.picklist(THINKING_DISPLAYS)),
  })),
  thinkingDisplay: v.picklist(THINKING_DISPLAYS),
  tokens: wholeNumber(0),
  mode: v.picklist([...MODES, "auto"]),
  tools: v.lazy((value) => isFields(value) ? v.strictObject(PRESET) : TEXTS),
  sandbox: v.custom((value) => typeof value === "boolean" || isFields(value), "must be a boolean or an object"),
  schema: fields(v.strictObject({ type: v.literal("json_schema"), schema: fields(v.unknown()) })),
  systemPrompt: v.lazy((value) => isFields(value) ? SYSTEM_PROMPT_OBJECT : TEXT_OR_TEXTS),
  promptTarget: v.picklist(["host", "none"]),
  abortController: v.object({ signal: v.instance(AbortSignal) }),
  canUseTool: v.function(),
  fetch: v.function(),
  log: v.function(),
  customTools: v.array(CUSTOM_TOOL),
  env: fields(v.record(v.string(), v.optional(v.string()))),
  hooks: fields(v.record(v.string(), v.optional(v.array(fields(HOOK_MATCHER))))),
  skills: v.lazy((value) => Array.isArray(value) ? TEXTS : v.literal("all")),
  // These are checked by what reads the same thing from a file.
  agents: v.unknown(),
  settings: v.unknown(),
  script: v.unknown(),
};

/** Throws `BadInput` at an argument or option of `query()` that is unknown, refused or malformed. */
export function checkArguments(given: SdkQueryArguments): void {
  requireShape("the argument of query()", fields(v.unknown()), given);
  const { prompt, options = {}, ...rest } = given;
  const moves = Object.keys(rest).map((name) => `${name} as options.${RENAMED.get(name) ?? name}`);
  if (moves.length) {
    throw new BadInput(`query() takes only prompt and options: write ${moves.join(", ")}; ${SEE_CHANGELOG}`);
  }
  if (typeof prompt !== "string" && !(Symbol.asyncIterator in Object(prompt))) {
    throw new BadInput("prompt must be a string, or an async iterable of user messages");
  }
  checkOptions(options, [...PROGRAM_ROWS.keys(), ...Object.keys(SDK_OPTION_ROWS)]);
  const problem = options.outputFormat && schemaProblem(options.outputFormat.schema);
  if (problem) throw problemInArgument("options.outputFormat.schema", problem);
  if (options.permissionMode === "bypassPermissions" && !options.allowDangerouslySkipPermissions) {
    throw new BadInput("the mode bypassPermissions needs options.allowDangerouslySkipPermissions");
  }
}

/** Throws `BadInput` at an option that is not among `known`, or is refused or malformed. */
export function checkOptions(options: SdkOptions, known: string[]): void {
  requireShape("options", fields(v.unknown()), options);
  const renames = [...RENAMED].filter(([old, name]) => old in options && known.includes(name))
    .map(([old, name]) => `options.${old} is now options.${name}`);
  if (renames.length) throw new BadInput(`${renames.join(", ")}; ${SEE_CHANGELOG}`);
  for (const [name, value] of Object.entries(options)) {
    if (!known.includes(name)) {
      const meant = closest(name, known);
      throw new BadInput(`options.${name} is not a known option${meant ? `; did you mean ${meant}?` : ""}`);
    }
    const { status, harmless = [], reason } = lookUp(SDK_OPTION_ROWS, name) ?? {};
    if (status === "refused" && !asksNothing(value, harmless)) {
      throw new BadInput(`options.${name} is not supported: ${reason}`);
    }
  }
  const shapes = [...PROGRAM_ROWS].map(([name, { kind }]) => [name, v.optional(SHAPES[kind])]);
  requireShape("options", v.object(Object.fromEntries(shapes)), options);
}

function asksNothing(value: unknown, harmless: unknown[]): boolean {
  return value === undefined || harmless.some((known) => isDeepStrictEqual(known, value));
}
