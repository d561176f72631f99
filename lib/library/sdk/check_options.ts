import * as v from "npm:valibot@1.6.0";
import { isDeepStrictEqual } from "node:util";
import { BadInput } from "../../core/bad_input.ts";
import { isFields } from "../../core/data.ts";
import { fields, problemInArgument, requireShape } from "../../core/documents/shape.ts";
import { schemaProblem } from "../../core/schemas/schema.ts";
import { SDK_OPTION_ROWS } from "../../core/support/sdk_options.ts";
import { closest } from "../../core/text/spelling.ts";
import { OWN_OPTIONS, type SdkOptions, type SdkQueryArguments } from "./types.ts";

const KNOWN = [...Object.keys(SDK_OPTION_ROWS), ...OWN_OPTIONS];
/** The flat shape's names for what the SDK spells otherwise. */
const SDK_NAMES = new Map(Object.entries({
  addDirs: "additionalDirectories",
  appendSystemPrompt: "systemPrompt",
  customTools: "mcpServers",
  jsonSchema: "outputFormat",
  name: "title",
  onWarning: "stderr",
  pluginDirs: "plugins",
  signal: "abortController",
}));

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

/** Only what is particular to this shape. The rest is checked with the flat one. */
const SHAPE = v.object({
  abortController: v.optional(v.object({ signal: v.instance(AbortSignal) })),
  additionalDirectories: v.optional(TEXTS),
  allowDangerouslySkipPermissions: FLAG,
  allowedTools: v.optional(TEXTS),
  canUseTool: v.optional(v.function()),
  cwd: v.optional(NAME),
  debug: FLAG,
  debugFile: v.optional(NAME),
  env: v.optional(fields(v.record(v.string(), v.optional(v.string())))),
  hooks: v.optional(fields(v.record(v.string(), v.optional(v.array(fields(HOOK_MATCHER)))))),
  mcpServers: v.optional(fields(v.record(v.string(), fields(v.unknown())))),
  outputFormat: v.optional(fields(v.strictObject({ type: v.literal("json_schema"), schema: fields(v.unknown()) }))),
  permissionPrompts: v.optional(v.picklist(["host", "none"])),
  plugins: v.optional(v.array(fields(PLUGIN))),
  skills: v.optional(v.lazy((value) => Array.isArray(value) ? TEXTS : v.literal("all"))),
  stderr: v.optional(v.function()),
  systemPrompt: v.optional(v.lazy((value) => isFields(value) ? SYSTEM_PROMPT_OBJECT : TEXT_OR_TEXTS)),
  title: v.optional(NAME),
  tools: v.optional(v.lazy((value) => isFields(value) ? v.strictObject(PRESET) : TEXTS)),
  verbatimPrompts: FLAG,
});

/** Throws `BadInput` at an argument or option that is unknown, refused or malformed. */
export function checkArguments({ prompt, options = {}, ...rest }: SdkQueryArguments): void {
  const [stray] = Object.keys(rest);
  if (stray) throw new BadInput(`${stray} cannot stand beside prompt and options; put it in options`);
  if (typeof prompt !== "string" && !(Symbol.asyncIterator in Object(prompt))) {
    throw new BadInput("prompt must be a string, or an async iterable of user messages");
  }
  checkOptions(options);
}

function checkOptions(options: SdkOptions): void {
  requireShape("options", fields(SHAPE), options);
  for (const [name, value] of Object.entries(options)) {
    if (!KNOWN.includes(name)) {
      const meant = SDK_NAMES.get(name) ?? closest(name, KNOWN);
      throw new BadInput(`options.${name} is not a known option${meant ? `; did you mean ${meant}?` : ""}`);
    }
    const { status, harmless = [], reason } = SDK_OPTION_ROWS[name] ?? {};
    if (status === "refused" && !asksNothing(value, harmless)) {
      throw new BadInput(`options.${name} is not supported: ${reason}`);
    }
  }
  const problem = options.outputFormat && schemaProblem(options.outputFormat.schema);
  if (problem) throw problemInArgument("options.outputFormat.schema", problem);
  if (options.permissionMode === "bypassPermissions" && !options.allowDangerouslySkipPermissions) {
    throw new BadInput("the mode bypassPermissions needs options.allowDangerouslySkipPermissions");
  }
}

function asksNothing(value: unknown, harmless: unknown[]): boolean {
  return value === undefined || harmless.some((known) => isDeepStrictEqual(known, value));
}
