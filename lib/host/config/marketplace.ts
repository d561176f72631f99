// A marketplace's entry for a plugin may name parts, as the plugin's own manifest does.

import * as v from "npm:valibot@1.6.0";
import { join, resolve } from "node:path";
import { distinct, type Document } from "../../core/data.ts";
import { type Diagnostic, formatDiagnostic } from "../../core/documents/diagnostic.ts";
import { fields, readShape } from "../../core/documents/shape.ts";
import { exists } from "../files.ts";
import { readJson } from "../json_files.ts";
import { type Plugin, readPlugin } from "./plugin_manifest.ts";

const KNOWN = fields(v.record(v.string(), v.object({ installLocation: v.optional(v.string()) })));
const MARKETPLACE = fields(v.object({ plugins: v.optional(v.array(v.record(v.string(), v.unknown())), []) }));
const PART_KEYS = ["agents", "commands", "skills", "hooks", "mcpServers", "lspServers", "outputStyles"];

/** The plugin `id` (`name@marketplace`) that is installed in `dir`, with the parts that its entry adds. */
export function readInstalledPlugin(id: string, dir: string, pluginsDir: string, diagnostics: Diagnostic[]): Plugin {
  const [name = "", marketplace] = id.split("@");
  const entry = marketplace && findEntry(name, marketplace, pluginsDir);
  if (!entry) return readPlugin(dir, name, diagnostics);
  // The manifest and the entry both include the default paths, so duplicates are dropped.
  const found: Diagnostic[] = [];
  const [own, listed] = [readPlugin(dir, name, found), readPlugin(dir, name, found, entry)];
  diagnostics.push(...distinct(found, formatDiagnostic));
  const mergePaths = (key: "agents" | "commands" | "skills"): string[] => [...new Set([...own[key], ...listed[key]])];
  const mergeDocuments = (key: "hooks" | "servers"): Document[] =>
    distinct([...own[key], ...listed[key]], ({ value }) => JSON.stringify(value));
  return {
    ...own,
    agents: mergePaths("agents"),
    commands: mergePaths("commands"),
    skills: mergePaths("skills"),
    namedCommands: [...own.namedCommands, ...listed.namedCommands],
    hooks: mergeDocuments("hooks"),
    servers: mergeDocuments("servers"),
  };
}

/** The keys of the plugin's entry that name parts, if it has any. */
function findEntry(name: string, marketplace: string, pluginsDir: string): Document | undefined {
  const registry = join(pluginsDir, "known_marketplaces.json");
  const location = exists(registry) ? readShape(KNOWN, readJson(registry))[marketplace]?.installLocation : undefined;
  const path = resolve(pluginsDir, location ?? join("marketplaces", marketplace), ".claude-plugin", "marketplace.json");
  if (!exists(path)) return undefined;
  const document = readJson(path);
  const { plugins } = readShape(MARKETPLACE, document);
  const index = plugins.findIndex((entry) => entry.name === name);
  const parts = Object.entries(plugins[index] ?? {}).filter(([key]) => PART_KEYS.includes(key));
  if (!parts.length) return undefined;
  return { path, value: Object.fromEntries(parts), lineOf: (at) => document.lineOf(["plugins", index, ...at]) };
}
