import { basename } from "node:path";
import { type Document, isFields, type KeyPath, quote } from "../data.ts";
import { type Diagnostic, isError } from "../documents/diagnostic.ts";
import type { ConfigOwner } from "../hooks/config.ts";
import { type Rule, ruleText } from "../permissions/rule.ts";
import { problemIn } from "../documents/shape.ts";
import { AGENT_FIELD_ROWS } from "./supported_fields.ts";
import { findRestriction } from "../support/restricting_keys.ts";
import { namesWith } from "../support/row.ts";
import { closest } from "../text/spelling.ts";
import { strayMarker } from "./actor_contract.ts";
import {
  blankDefinition,
  type Definition,
  FIELD_NAMES,
  fieldMeant,
  type FieldName,
  RESTRICTING_FIELDS,
  type Source,
} from "./definition.ts";
import { type Collected, fieldContext } from "./field_context.ts";
import { FIELD_READERS } from "./fields.ts";
import { type FrontmatterEntry, type ParseYaml, splitFrontmatter } from "./frontmatter.ts";
import { placeholderWarnings, withPluginRoot } from "./placeholders.ts";

/** Where a definition comes from. */
export interface Origin extends ConfigOwner {
  path: string;
  source?: Source;
  plugin?: string;
}

/** What an agent file means, and what is wrong with it. */
export interface ParsedDefinition extends Collected {
  /** Absent when the file is skipped or has an error; `diagnostics` says why. */
  definition?: Definition;
}

/** Types that dispatch handles itself, so a file of that name is never used. */
const RESERVED_NAMES = ["fork", "general-purpose"];
/** A shorter unknown key is too easily close to a field's name by chance. */
const MIN_TYPO_KEY_CHARS = 5;
const WARNED_KEYS = namesWith("warned", AGENT_FIELD_ROWS).map((key) => key.toLowerCase());

/** Reads an agent file the way its author meant it. Never throws. */
export function parseAgentFile(text: string, origin: Origin, parseYaml: ParseYaml): ParsedDefinition {
  const builder = new DefinitionBuilder(basename(origin.path).replace(/\.md$/i, ""), origin);
  const { entries, body, bodyLine, unclosed } = splitFrontmatter(text, parseYaml);
  if (unclosed) {
    builder.report("error", unclosed, "unclosed-frontmatter", "the frontmatter is never closed", "end it with ---");
    return builder.parsed;
  }
  if (!entries) {
    builder.report("warning", 1, "no-frontmatter", "there is no frontmatter, so this agent has all its parent's tools");
  }
  for (const entry of entries ?? []) builder.read(entry);
  if (entries && !entries.some(({ fatal }) => fatal) && !builder.definition.description) {
    builder.report("warning", 1, "no-description", "there is no description", "say when to delegate to this agent");
  }
  if (origin.pluginDir) builder.parsed.diagnostics.push(...placeholderWarnings(text, origin.path));
  return builder.finish(body, bodyLine);
}

/** Reads `--agents`: the same fields by agent name, with the body in `prompt`. */
export function parseAgentsTable(document: Document): ParsedDefinition[] {
  if (!isFields(document.value)) throw problemIn(document, { at: [], message: "must map agent names to definitions" });
  return Object.entries(document.value).map(([name, fields]) => {
    if (!isFields(fields)) {
      throw problemIn(document, { at: [name], message: `must be an object, not ${quote(fields)}` });
    }
    const builder = new DefinitionBuilder(name, { path: document.path, source: "flag" });
    const line = document.lineOf([name]);
    for (const [key, value] of Object.entries(fields)) {
      const lineOf = (at: KeyPath): number => document.lineOf([name, key, ...at]);
      if (key !== "name" && value !== undefined) builder.read({ key, value, line: lineOf([]), lineOf });
    }
    const prompt = Object.entries(fields).find(([key]) => key.toLowerCase() === "prompt")?.[1];
    if (!builder.definition.description) builder.report("error", line, "no-description", `${name} needs a description`);
    if (typeof prompt !== "string") builder.report("error", line, "no-prompt", `${name} needs a prompt, as text`);
    return builder.finish(typeof prompt === "string" ? prompt : "", line);
  });
}

/** Collects one definition, and its diagnostics, field by field. */
class DefinitionBuilder {
  readonly definition: Definition;
  readonly parsed: ParsedDefinition = { diagnostics: [], servers: {} };

  constructor(name: string, private readonly origin: Origin) {
    this.definition = blankDefinition(name, origin.source ?? "project", origin.path);
  }

  report(severity: Diagnostic["severity"], line: number, code: string, message: string, fix?: string): undefined {
    this.parsed.diagnostics.push({ path: this.origin.path, line, severity, code, message, ...fix && { fix } });
  }

  read(entry: FrontmatterEntry): void {
    const { key, line, value } = entry;
    const field = fieldMeant(key);
    if (entry.fatal) return this.report("error", line, "bad-frontmatter", entry.fatal);
    if (!key && entry.error) return this.report("warning", line, "stray-text", entry.error);
    if (WARNED_KEYS.includes(key.toLowerCase())) {
      return this.report("warning", line, "unknown-key", `${key} is not supported, so it is ignored`);
    }
    if (field?.toLowerCase() !== key.toLowerCase()) {
      const lost = field ?? findRestriction(key, RESTRICTING_FIELDS);
      if (lost) return this.report("error", line, "misspelt-field", `${key} is not a field`, `write ${lost}`);
      const meant = key.length >= MIN_TYPO_KEY_CHARS && closest(key, FIELD_NAMES);
      if (meant) this.report("warning", line, "unknown-key", `${key} is not a field`, `did you mean ${meant}?`);
      return;
    }
    if (entry.error) return this.report("error", line, "bad-value", `${field} ${entry.error}`);
    const isBlank = value === null || value === "";
    if (isBlank && field !== "tools") return;
    const read = FIELD_READERS[field](isBlank ? [] : value, fieldContext(field, entry, this.origin, this.parsed));
    this.set(field, read, line);
  }

  /** A field given twice keeps the restrictions of both. */
  private set(field: FieldName, value: unknown, line: number): void {
    const { definition } = this;
    const earlier = definition.lines[field];
    if (earlier !== undefined) {
      const severity = ["permissionMode", "maxTurns", "outputSchema"].includes(field) ? "error" : "warning";
      this.report(severity, line, "duplicate-key", `${field} is also set on line ${earlier}`, "keep one");
      if (field === "tools") value = intersectRules(definition.tools ?? [], value as Rule[] | undefined ?? []);
      if (field === "disallowedTools" || field === "hooks") {
        value = (definition[field] as unknown[]).concat(value ?? []);
      }
    }
    definition.lines[field] = line;
    if (value !== undefined && value !== "") Object.assign(definition, { [field]: value });
  }

  finish(body: string, bodyLine: number): ParsedDefinition {
    const { definition, parsed, origin } = this;
    const line = definition.lines.name ?? 1;
    const stray = strayMarker(body);
    if (stray !== undefined) {
      const fix = "pair each actor-contract:start with an actor-contract:end";
      this.report("error", bodyLine + stray, "actor-contract", "the actor-contract block is unclosed", fix);
    }
    if (definition.name.includes(":")) {
      this.report(
        "warning",
        line,
        "bad-name",
        `${quote(definition.name)} is skipped: only plugins' agents have ":" in their names`,
        "rename it",
      );
      return parsed;
    }
    if (!origin.plugin && RESERVED_NAMES.includes(definition.name.toLowerCase())) {
      this.report(
        "warning",
        line,
        "reserved-name",
        `${definition.name} is a reserved type, so this agent is unreachable`,
        "rename it",
      );
    }
    if (parsed.diagnostics.some(isError)) return parsed;
    const name = origin.plugin ? `${origin.plugin}:${definition.name}` : definition.name;
    return { ...parsed, definition: { ...definition, name, body: withPluginRoot(body.trim(), origin.pluginDir) } };
  }
}

/** The rules that both lists grant. */
function intersectRules(a: Rule[], b: Rule[]): Rule[] {
  const inside = (rules: Rule[], others: Rule[]): Rule[] => {
    const texts = new Set(others.map(ruleText));
    return rules.filter((rule) => texts.has("*") || texts.has(rule.tool) || texts.has(ruleText(rule)));
  };
  return [...new Map([...inside(a, b), ...inside(b, a)].map((rule) => [ruleText(rule), rule])).values()];
}
