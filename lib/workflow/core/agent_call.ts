/** What a script's `agent(prompt, options)` asks for, as an agent's profile. */
import { createHash } from "node:crypto";
import { tell } from "./wording.ts";
import { namesTool } from "../../core/tools/names.ts";
import { readRules, type Rule, splitRules } from "../../core/permissions/rule.ts";
import type { ToolLists } from "../../core/permissions/sanitize.ts";
import { ruleForChild } from "../../core/permissions/child_rules.ts";
import type { Scope } from "../../core/permissions/scope.ts";
import { suggestName } from "../../core/agents/named.ts";
import { type Resolved, resolveDispatch } from "../../core/agents/dispatch.ts";
import { type Definition, GENERAL } from "../../core/definitions/definition.ts";
import { asFields, compareText, type Fields, isFields, lookUp, quote } from "../../core/data.ts";
import { findRestriction } from "../../core/support/restricting_keys.ts";
import { closest } from "../../core/text/spelling.ts";

/** The type of an agent whose call names none. */
export const DEFAULT_TYPE = "workflow-subagent";

export type Refused = { error: string };

/** The options of `agent()` that restrict its agent or check its answer. */
const BINDING_OPTIONS = ["agentType", "tools", "disallowedTools", "isolation", "schema"];
const OPTIONS = [...BINDING_OPTIONS, "model", "effort", "label", "phase", "optional"];
/** These bind in an agent's file, and a call cannot set them. */
const FILE_FIELDS = ["permissionMode", "maxTurns"];

/** Claude Code ignores an unknown option. That is not safe for one that was meant to restrict. */
export function findLostRestriction(options: Fields): string | undefined {
  const { isolation } = options;
  if (isolation !== "worktree" && (isolation === true || closest(String(isolation), ["worktree"]))) {
    return tell("lostIsolation", { value: quote(isolation) });
  }
  for (const [option, value] of Object.entries(options)) {
    if (OPTIONS.includes(option) || value === null || value === false) continue;
    // Elsewhere these are called `subagent_type`, `outputSchema` and `jsonSchema`.
    const meant = findRestriction(option.replace(/^(sub|output|json)/, ""), [...BINDING_OPTIONS, ...FILE_FIELDS]);
    if (meant) return tell(FILE_FIELDS.includes(meant) ? "fileField" : "lostOption", { option: quote(option), meant });
  }
  return undefined;
}

/** Equal for two calls that ask for the same work. */
export function makeCallKey(prompt: string, { label: _, phase: __, ...options }: Fields): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isFields(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value;
  return createHash("sha256").update(JSON.stringify([prompt, options], sorted)).digest("base64url").slice(0, 22);
}

/** A fork would have no conversation to inherit, so it is no type here. */
export function resolveAgentType(type: string, definitions: readonly Definition[]): Resolved | Refused {
  const dispatch = resolveDispatch(type, definitions);
  if (dispatch.kind !== "unknown" && dispatch.kind !== "fork") return dispatch;
  if (type === DEFAULT_TYPE) return { kind: "general-purpose", type: DEFAULT_TYPE };
  const scoped = dispatch.kind === "unknown" ? dispatch.scopedIds[0] : undefined;
  const hint = scoped ? `did you mean ${scoped}?` : suggestName(type, definitions.map(({ name }) => name));
  return { error: tell("unknownType", { type: quote(type), hint }) };
}

/** The call as the input of the `Agent` tool, which is what rules and approvers know. */
export function toAgentInput(prompt: string, { agentType, model, isolation, label }: Fields): Fields {
  return {
    prompt,
    subagent_type: agentType ? String(agentType) : DEFAULT_TYPE,
    ...!!model && { model: String(model) },
    ...isolation === "worktree" && { isolation },
    ...!!label && { description: String(label) },
  };
}

/** The default agent is `general-purpose` by another name, so a restriction of either name binds it. */
export function chooseRuleSubject({ type }: Resolved, { deny, ask }: Scope): string {
  return type !== DEFAULT_TYPE || ruleForChild([...deny, ...ask], type, []) ? type : GENERAL;
}

/** What is wrong with the schema of an answer, beyond its being a JSON Schema. */
export function findSchemaFault(schema: unknown): string | undefined {
  const { type, required, properties, patternProperties, additionalProperties } = asFields(schema);
  if (!isFields(schema) || (type !== undefined && type !== "object")) return tell("schemaNotObject");
  const isForbidden = (name: string): boolean =>
    (lookUp(asFields(properties), name) ?? (patternProperties ? true : additionalProperties)) === false;
  const name = Array.isArray(required) ? required.map(String).find(isForbidden) : undefined;
  return name === undefined ? undefined : tell("schemaUnsatisfiable", { name: quote(name) });
}

/**
 * The definition's tool lists, narrowed by the call's `tools` and `disallowedTools`. No list can give `Agent`. Throws
 * `BadInput` at a malformed entry.
 */
export function chooseToolLists(
  definition: Definition | undefined,
  options: Fields,
  parentTools: readonly string[],
  origin: string,
): ToolLists {
  const read = (value: unknown, list: "allow" | "deny"): Rule[] =>
    readRules([value ?? []].flat().flatMap((entry) => splitRules(String(entry))), origin, list);
  const disallowedTools = [...definition?.disallowedTools ?? [], ...read(options.disallowedTools, "deny"), {
    tool: "Agent",
    origin,
  }];
  const own = definition?.tools ?? null;
  if (options.tools == null) return { tools: own, disallowedTools };

  const wanted = read(options.tools, "allow");
  const held = !own || own.some(({ tool }) => tool === "*") ? parentTools.map((tool): Rule => ({ tool, origin })) : own;
  const tools = held.flatMap((entry) =>
    wanted.filter(({ tool }) => namesTool(tool, entry.tool))
      .map((rule) => entry.specifier === undefined && rule.specifier !== undefined ? rule : entry)
  );
  return { tools, disallowedTools };
}
