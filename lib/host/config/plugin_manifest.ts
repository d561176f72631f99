// Reads one plugin: where its parts lie, by default or as `.claude-plugin/plugin.json` says.

import * as v from "npm:valibot@1.6.0";
import { join, resolve } from "node:path";
import { asFields, type Document, type Fields, isEmpty, isFields, type KeyPath, lookUp } from "../../core/data.ts";
import { placeholderWarnings } from "../../core/definitions/placeholders.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import { fields, problemIn, readShape } from "../../core/documents/shape.ts";
import { within } from "../../core/permissions/paths.ts";
import { MANIFEST_ROWS, PLUGIN_PLACE_ROWS } from "../../core/support/plugins.ts";
import { namesWith } from "../../core/support/row.ts";
import { closest } from "../../core/text/spelling.ts";
import { exists, readText } from "../files.ts";
import { readJson } from "../json_files.ts";
import { COMMAND_ENTRY, type NamedCommand, withFields } from "./plugin_commands.ts";

export interface Plugin {
  name: string;
  dir: string;
  /** Each of these three lists files and folders. */
  agents: string[];
  commands: string[];
  skills: string[];
  namedCommands: NamedCommand[];
  /** Each has the shape of a settings file. */
  hooks: Document[];
  /** Each has the shape of `.mcp.json`. */
  servers: Document[];
}

const PATHS = v.nullish(v.union([v.string(), v.array(v.string())]));
const TABLE = fields(v.record(v.string(), v.unknown()));
const FILES_OR_TABLES = v.nullish(v.union([v.string(), v.array(v.union([v.string(), TABLE])), TABLE]));
const PARTS = {
  name: v.optional(v.pipe(v.string(), v.regex(/^[^:\s]+$/, "must have no spaces and no colon"))),
  agents: PATHS,
  commands: v.union([PATHS, fields(v.record(v.string(), TABLE))]),
  skills: PATHS,
  hooks: FILES_OR_TABLES,
  mcpServers: FILES_OR_TABLES,
};
const MANIFEST = fields(v.object({ ...PARTS, commands: v.optional(PARTS.commands) }));

/** What deputy does not use of the plugin is named in `diagnostics`. Throws `BadInput` at a malformed manifest. */
export function readPlugin(
  dir: string,
  fallbackName: string,
  diagnostics: Diagnostic[],
  document = readManifest(dir),
): Plugin {
  const { path } = document;
  const manifest = readShape(MANIFEST, document);
  const warn = (path: string, line: number, message: string): void =>
    void diagnostics.push({ path, line, severity: "warning", code: "plugin", message });
  const warnAt = (at: KeyPath, message: string): void => warn(path, document.lineOf(at), `${at.join(".")} ${message}`);

  for (const [key, value] of Object.entries(asFields(document.value))) {
    const status = lookUp(MANIFEST_ROWS, key)?.status;
    if (status === "honoured" || status === "inert" || isEmpty(value)) continue;
    const meant = !status && closest(key, namesWith("honoured", MANIFEST_ROWS));
    // Ignoring it would drop the plugin's guards.
    if (meant === "hooks") throw problemIn(document, { at: [key], message: "is not a key of a manifest; write hooks" });
    warnAt([key], `is not supported, so it is ignored${meant ? `; did you mean ${meant}?` : ""}`);
  }
  for (const name of namesWith("warned", PLUGIN_PLACE_ROWS).filter((name) => exists(join(dir, name)))) {
    warn(join(dir, name), 1, `a plugin's ${name} is not supported, so it is ignored`);
  }

  const resolveEntry = (entry: string, at: KeyPath): string => {
    const place = resolve(dir, entry.replace("${CLAUDE_PLUGIN_ROOT}", "."));
    if (within(dir, place) !== undefined && exists(place)) return place;
    throw problemIn(document, { at, message: `names ${entry}, which is not in the plugin` });
  };
  const listEntries = (key: keyof typeof PARTS): [string | Fields, KeyPath][] => {
    const given = manifest[key];
    return Array.isArray(given) ? given.map((entry, i) => [entry, [key, i]]) : given ? [[given, [key]]] : [];
  };
  const listPaths = (key: keyof typeof PARTS): string[] =>
    listEntries(key).flatMap(([entry, at]) => typeof entry === "string" ? resolveEntry(entry, at) : []);
  /** The default file, the files that `key` names, each once, and the tables that it holds. */
  const readDocuments = (key: "hooks" | "mcpServers", usual: string): Document[] => {
    const files = [...new Set([...[join(dir, usual)].filter(exists), ...listPaths(key)])].filter((file) => {
      const isBundle = /\.(mcpb|dxt)$/i.test(file);
      if (isBundle) warnAt([key], `names the bundle ${file}, which is not supported, so it is ignored`);
      return !isBundle;
    });
    const tables = listEntries(key).flatMap(([value, at]): Document | [] =>
      isFields(value) ? wrapped(key, { path, value, lineOf: (inner) => document.lineOf([...at, ...inner]) }) : []
    );
    const documents = [...files.map((file) => readJson(file)), ...tables];
    diagnostics.push(...documents.flatMap(({ path, value }) => placeholderWarnings(JSON.stringify(value), path)));
    return documents;
  };
  const table = isFields(manifest.commands)
    ? readShape(v.object({ commands: v.record(v.string(), COMMAND_ENTRY) }), document).commands
    : {};
  const namedCommands = Object.entries(table).map(([name, entry]): NamedCommand => {
    const source = entry.source && resolveEntry(entry.source, ["commands", name, "source"]);
    return { name, path: source || path, text: withFields(source ? readText(source) : entry.content!, entry) };
  });

  const isOneSkill = manifest.skills == null && !exists(join(dir, "skills")) && exists(join(dir, "SKILL.md"));

  return {
    name: manifest.name ?? fallbackName,
    dir,
    agents: manifest.agents == null ? [join(dir, "agents")] : listPaths("agents"),
    commands: manifest.commands == null ? [join(dir, "commands")] : listPaths("commands"),
    namedCommands,
    skills: isOneSkill ? [dir] : [...new Set([join(dir, "skills"), ...listPaths("skills")])],
    hooks: readDocuments("hooks", "hooks/hooks.json"),
    servers: readDocuments("mcpServers", ".mcp.json"),
  };
}

function readManifest(dir: string): Document {
  const path = join(dir, ".claude-plugin", "plugin.json");
  return exists(path) ? readJson(path) : { path, value: {}, lineOf: () => 1 };
}

/** `table` under `key`, as a file would have it, unless it has that wrapper already. */
function wrapped(key: string, table: Document): Document {
  if (key in asFields(table.value)) return table;
  return { path: table.path, value: { [key]: table.value }, lineOf: (at) => table.lineOf(at.slice(1)) };
}
