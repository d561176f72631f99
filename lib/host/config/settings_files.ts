import { join } from "node:path";
import type { Env } from "../../core/data.ts";
import type { Sources } from "../../core/runs/config.ts";
import { mergeLayers } from "../../core/settings/merge.ts";
import { exists } from "../files.ts";
import { managedFiles } from "./managed_files.ts";
import type { ProjectFiles } from "./project_files.ts";
import type { JsonFile, SettingsRead } from "./settings_reader.ts";
import { isReadAsUser } from "./config_dirs.ts";

/** Finds the settings and MCP files that apply, and reads them. The parsers are loaded only if there is anything to parse. */
export async function loadSettings(
  sources: Sources,
  env: Env,
  userDir: string,
  dirs: string[],
  project: ProjectFiles,
): Promise<SettingsRead> {
  const uses = (source: Sources["settingSources"][number]): boolean => sources.settingSources.includes(source);
  const inEach = (some: string[], name: string): JsonFile[] =>
    some.map((dir) => ({
      path: join(dir, name),
      onDisk: project.onDisk(join(dir, name)),
      anchor: dir,
      projectDir: dir,
    }));
  const user = join(userDir, "settings.json");
  // In order of precedence, lowest first.
  const settings = [
    ...uses("user") ? [{ path: user, onDisk: user, anchor: userDir }] : [],
    ...uses("project")
      ? inEach(dirs.filter((dir) => !isReadAsUser(dir, sources, userDir)), ".claude/settings.json")
      : [],
    ...uses("local") ? inEach(dirs, ".claude/settings.local.json") : [],
  ].filter(({ onDisk }) => exists(onDisk));
  const readsMcpFiles = uses("project") && !sources.strictMcpConfig && !sources.bare;
  const mcp = readsMcpFiles ? inEach(dirs, ".mcp.json").filter(({ onDisk }) => exists(onDisk)) : [];
  const managed = managedFiles(env);

  const fromFlags = [...sources.settings, ...sources.mcpConfigs, ...sources.pluginDirs];
  const toParse = [...settings, ...mcp, ...managed.settings, ...managed.mcp, ...fromFlags];
  if (!toParse.length && !sources.sandbox) {
    return { merged: mergeLayers([], env), diagnostics: [], plugins: [], pluginHooks: [], servers: {} };
  }
  return (await import("./settings_reader.ts")).readSettings({ settings, mcp, managed }, sources, env, userDir);
}
