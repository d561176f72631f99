import * as v from "npm:valibot@1.6.0";
import { basename, join, resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { lookUp } from "../../core/data.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import { within } from "../../core/permissions/paths.ts";
import { fields, readShape } from "../../core/documents/shape.ts";
import { exists, realDir, tryStat } from "../files.ts";
import { readJson } from "../json_files.ts";
import { readInstalledPlugin } from "./marketplace.ts";
import { type Plugin, readPlugin } from "./plugin_manifest.ts";

/** A marketplace with one of these at its root is also a plugin. */
const DEFAULT_PLACES = ["agents", "commands", "skills", "hooks"];
const INSTALL = v.object({ installPath: v.string(), projectPath: v.optional(v.string()) });
const INSTALLED = fields(
  v.object({ plugins: v.optional(v.record(v.string(), v.union([v.array(INSTALL), INSTALL])), {}) }),
);

/** The enabled plugins that are installed, then those of `--plugin-dir`. */
export function findPlugins(
  enabled: readonly string[],
  pluginDirs: readonly string[],
  userDir: string,
  cwd: string,
  diagnostics: Diagnostic[],
): Plugin[] {
  const registry = join(userDir, "plugins", "installed_plugins.json");
  const installed = enabled.length && exists(registry) ? readShape(INSTALLED, readJson(registry)).plugins : {};
  const fromSettings = enabled.flatMap((id) => {
    const installs = [lookUp(installed, id) ?? []].flat();
    const install = installs.find(({ projectPath }) => projectPath && within(projectPath, cwd) !== undefined) ??
      installs.find(({ projectPath }) => !projectPath);
    const dir = install && resolve(userDir, "plugins", install.installPath);
    if (dir && tryStat(dir)?.isDirectory) {
      return readInstalledPlugin(id, realDir(dir, id), join(userDir, "plugins"), diagnostics);
    }
    const fullName = Object.keys(installed).find((name) => name.startsWith(`${id}@`));
    diagnostics.push({
      path: registry,
      line: 1,
      severity: "warning",
      code: "plugin",
      message: fullName
        ? `the enabled plugin ${id} lacks its marketplace: write ${fullName} in enabledPlugins`
        : `the enabled plugin ${id} is not installed`,
    });
    return [];
  });
  const plugins = [...fromSettings, ...pluginDirs.map((dir) => readPluginDir(dir, diagnostics))];
  for (const { dir } of plugins.filter((plugin) => !hasParts(plugin))) {
    const message = "this plugin has no agents, commands, skills, hooks or MCP servers";
    diagnostics.push({ path: dir, line: 1, severity: "warning", code: "plugin", message });
  }
  return plugins;
}

function hasParts({ agents, commands, skills, namedCommands, hooks, servers }: Plugin): boolean {
  return [...agents, ...commands, ...skills].some(exists) ||
    [namedCommands, hooks, servers].some(({ length }) => length);
}

function readPluginDir(given: string, diagnostics: Diagnostic[]): Plugin {
  const dir = realDir(given, "--plugin-dir");
  const has = (name: string): boolean => exists(join(dir, ".claude-plugin", name));
  if (has("marketplace.json") && !has("plugin.json")) {
    const message = `${given} is a marketplace, not a plugin; give the folder of each plugin that it lists`;
    if (!DEFAULT_PLACES.some((name) => exists(join(dir, name)))) throw new BadInput(`--plugin-dir: ${message}`);
    const path = join(dir, ".claude-plugin", "marketplace.json");
    diagnostics.push({ path, line: 1, severity: "warning", code: "plugin", message });
  }
  return readPlugin(dir, basename(given), diagnostics);
}
