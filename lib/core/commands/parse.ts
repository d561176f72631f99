import { quote } from "../data.ts";
import { GENERAL } from "../definitions/definition.ts";
import { type FieldContext, fieldContext } from "../definitions/field_context.ts";
import { FIELD_READERS, yesOrNo } from "../definitions/fields.ts";
import { type FrontmatterEntry, splitFrontmatter } from "../definitions/frontmatter.ts";
import { placeholderWarnings } from "../definitions/placeholders.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import type { ConfigOwner } from "../hooks/config.ts";
import { inherits } from "../models/route.ts";
import { fingerprintPrefix } from "../models/thinking.ts";
import { COMMAND_FIELD_ROWS } from "../support/command_fields.ts";
import { findRestriction } from "../support/restricting_keys.ts";
import { closest, normalizeKey } from "../text/spelling.ts";
import type { Command, Skill } from "./command.ts";
import { COMMAND_VOCABULARY, FIELD_NAMES, isWarned, LISTED_FIELDS, RESTRICTING_FIELDS } from "./fields.ts";
import { tryYaml } from "../documents/yaml.ts";

/** A command's file, or a skill's `SKILL.md`. */
export interface CommandFile extends ConfigOwner {
  path: string;
  dir: string;
  /** From its path: a skill's folder, or a command's `folder:name`. */
  name: string;
  isCommand: boolean;
  plugin?: string;
  text: string;
}

const MAX_DESCRIPTION_CHARS = 1536;
const { fieldMeant } = COMMAND_VOCABULARY;
const LISTING_VOCABULARY = { ...COMMAND_VOCABULARY, only: LISTED_FIELDS };

/** Reads no more than a listing needs, and finds no errors: those count only when the command runs. */
export function listCommand(file: CommandFile): { skill: Skill; warnings: Diagnostic[] } {
  const { path, dir, name, isCommand, plugin, text } = file;
  const { entries = [] } = splitFrontmatter(withoutBody(text), tryYaml, LISTING_VOCABULARY);
  const fields = entries.map(({ key }) => fieldMeant(key));
  const values = (field: string): string[] =>
    entries.filter((_, i) => fields[i] === field).map(({ value }) => String(value ?? "").trim());
  const own = [...new Set([(!isCommand && values("name")[0]) || name, name])];
  const description = [...values("description"), ...values("when_to_use")].join(" ").trim();
  const skill: Skill = {
    names: plugin ? [...own.map((one) => `${plugin}:${one}`), ...own] : own,
    description: description.slice(0, MAX_DESCRIPTION_CHARS),
    dir,
    invocable: values("disable-model-invocation").every((value) => /^(false|no|off|)$/i.test(value)),
    digest: fingerprintPrefix(text.replaceAll("\r\n", "\n").trim()),
    ...isCommand && { isCommand },
    ...values("user-invocable").some((value) => /^(false|no|off)$/i.test(value)) && { modelOnly: true },
  };
  const warnings = entries.flatMap(({ key, line }, i): Diagnostic[] => {
    const message = `${key} is not supported in a command, so it is ignored`;
    return isWarned(fields[i]) ? [{ path, line, severity: "warning", code: "unsupported", message }] : [];
  });
  return { skill, warnings };
}

/** No frontmatter goes on past the last fence, and splitting every body into lines would slow the start. */
function withoutBody(text: string): string {
  const end = text.indexOf("\n", text.lastIndexOf("---"));
  return end < 0 ? text : text.slice(0, end);
}

/** Reads the whole file. Never throws; a command with an error among its diagnostics must not run. */
export function parseCommand(file: CommandFile): { command: Command; diagnostics: Diagnostic[] } {
  const { path, pluginDir } = file;
  const { entries = [], body, unclosed } = splitFrontmatter(file.text, tryYaml, COMMAND_VOCABULARY);
  const lists = { argumentNames: [], allowedTools: [], disallowedTools: [], hooks: [] };
  const command: Command = { ...lists, body: body.trim(), ...pluginDir && { pluginDir } };
  const diagnostics = placeholderWarnings(file.text, path);
  const report = (severity: Diagnostic["severity"], line: number, code: string, message: string): undefined =>
    void diagnostics.push({ path, line, severity, code, message });
  const createContext = (entry: FrontmatterEntry): FieldContext =>
    fieldContext(entry.key, entry, file, { diagnostics, servers: {} });

  if (unclosed) report("error", unclosed, "unclosed-frontmatter", "the frontmatter is never closed; end it with ---");
  else if (!command.body && !entries.length) report("error", 1, "empty-command", "the file is empty");
  for (const entry of entries) {
    const { key, line, value, error, fatal } = entry;
    const field = fieldMeant(key);
    if (fatal) report("error", line, "bad-frontmatter", fatal);
    else if (!key && error) report("warning", line, "stray-text", error);
    else if (!field) {
      // A command cannot list its tools, so what would do that is written as a list of those that it may not use.
      const lost = findRestriction(key, RESTRICTING_FIELDS) ?? (normalizeKey(key) === "readonly" && "disallowed-tools");
      const meant = lost || closest(key, FIELD_NAMES);
      if (meant) {
        report(lost ? "error" : "warning", line, "unknown-key", `${key} is not a field; did you mean ${meant}?`);
      }
    } else if (error && field !== "arguments" && !isWarned(field)) createContext(entry).error(error);
    else if ((value ?? "") !== "") readField(command, field, value, createContext(entry));
  }
  return { command, diagnostics };
}

/** A list that is given twice keeps the entries of both. */
function readField(command: Command, field: string, value: unknown, context: FieldContext): void {
  const word = String(value).toLowerCase();
  const { status, harmless } = COMMAND_FIELD_ROWS[field]!;
  if (status === "refused" && !harmless?.includes(word)) return context.error(`${quote(value)} is not supported`);
  switch (field) {
    case "allowed-tools":
      command.allowedTools.push(...FIELD_READERS.tools(value, context) ?? []);
      break;
    case "disallowed-tools":
      command.disallowedTools.push(...FIELD_READERS.disallowedTools(value, context) ?? []);
      break;
    case "hooks":
      command.hooks.push(...FIELD_READERS.hooks(value, context) ?? []);
      break;
    case "arguments":
      // Other tools describe arguments with a table, whose names fill nothing in.
      if ([value].flat().some((item) => typeof item !== "string")) {
        return context.warn("foreign-arguments", "is not a list of names, so it is ignored");
      }
      command.argumentNames = [value].flat().join(" ").split(/[\s,]+/).filter(Boolean);
      break;
    case "model":
      command.model = inherits(word) ? undefined : FIELD_READERS.model(value, context);
      break;
    case "effort":
      command.effort = FIELD_READERS.effort(value, context);
      break;
    case "agent":
      command.agent = FIELD_READERS.name(value, context);
      break;
    case "context":
      if (word === "fork") command.agent ??= GENERAL;
      else if (!/^(inline|inherit)$/.test(word)) context.error(`must be fork or inline, not ${quote(value)}`);
      break;
    case "disable-model-invocation":
    case "user-invocable":
      // The listing has read these already. Here a bad value is reported.
      yesOrNo(value, context);
      break;
  }
}
