import * as v from "npm:valibot@1.6.0";
import { basename, join, resolve } from "node:path";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import { within } from "../../core/permissions/paths.ts";
import { fields, problemIn, readShape } from "../../core/documents/shape.ts";
import { exists, realDir, statOf } from "../files.ts";
import { readJson } from "../json_files.ts";

export interface Plugin {
  name: string;
  dir: string;
  /** Files and folders of agents. */
  agents: string[];
}

const MANIFEST = fields(v.object({
  name: v.optional(v.pipe(v.string(), v.regex(/^[^:\s]+$/, "must have no spaces and no colon"))),
  agents: v.optional(v.union([v.string(), v.array(v.string())])),
}));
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
    const installs = [installed[id] ?? []].flat();
    const install = installs.find(({ projectPath }) => projectPath && within(projectPath, cwd) !== undefined) ??
      installs.find(({ projectPath }) => !projectPath);
    const dir = install && resolve(userDir, "plugins", install.installPath);
    if (dir && statOf(dir)?.isDirectory) return readPlugin(realDir(dir, id), id.split("@")[0]!);
    diagnostics.push({
      path: registry,
      line: 1,
      severity: "warning",
      code: "plugin",
      message: `the enabled plugin ${id} is not installed`,
    });
    return [];
  });
  return [...fromSettings, ...pluginDirs.map((dir) => readPlugin(realDir(dir, "--plugin-dir"), basename(dir)))];
}

function readPlugin(dir: string, fallbackName: string): Plugin {
  const path = join(dir, ".claude-plugin", "plugin.json");
  if (!exists(path)) return { name: fallbackName, dir, agents: [join(dir, "agents")] };
  const document = readJson(path);
  const { name = fallbackName, agents } = readShape(MANIFEST, document);
  const listed = [agents ?? []].flat().map((entry, i) => {
    const place = resolve(dir, entry);
    if (within(dir, place) !== undefined && exists(place)) return place;
    throw problemIn(document, {
      at: Array.isArray(agents) ? ["agents", i] : ["agents"],
      message: `names ${entry}, which is not in the plugin`,
    });
  });
  return { name, dir, agents: agents === undefined ? [join(dir, "agents")] : listed };
}
