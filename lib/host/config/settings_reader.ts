import type { Sources } from "../../core/runs/config.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import type { Hook } from "../../core/hooks/config.ts";
import { bareLayer } from "../../core/settings/bare.ts";
import { parseLayer } from "../../core/settings/layer.ts";
import { parseServers, type ServerConfig } from "../../core/settings/mcp.ts";
import { type Env, type Merged, mergeLayers } from "../../core/settings/merge.ts";
import { readJson, readJsonFlag } from "../json_files.ts";
import type { Plugin } from "./plugin_manifest.ts";
import { findPlugins } from "./plugins.ts";

export interface JsonFile {
  /** As messages name it. */
  path: string;
  onDisk: string;
  /** The folder that its rules of the form `Read(/path)` are relative to. */
  anchor: string;
  projectDir?: string;
}

export interface SettingsRead {
  merged: Merged;
  diagnostics: Diagnostic[];
  plugins: Plugin[];
  pluginHooks: Hook[];
  servers: Record<string, ServerConfig>;
}

/** Reads `files`, then what the flags add, then the plugins that either names. */
export function readSettings(
  files: Record<"settings" | "mcp", JsonFile[]>,
  sources: Sources,
  env: Env,
  userDir: string,
): SettingsRead {
  const layers = [
    ...files.settings.map(({ path, onDisk, anchor, projectDir }) =>
      parseLayer(readJson(onDisk, path), { projectDir }, anchor)
    ).map((layer) => sources.bare ? bareLayer(layer) : layer),
    ...sources.settings.map((value) => parseLayer(readJsonFlag("--settings", value), {})),
  ];
  const merged = mergeLayers(layers, env);
  const diagnostics = layers.flatMap(({ warnings }) => warnings);
  const plugins = findPlugins(merged.enabledPlugins, sources.pluginDirs, userDir, sources.cwd, diagnostics);
  // A plugin's hooks.json has the shape of a settings file; only its hooks count.
  const pluginLayers = plugins.flatMap(({ dir, hooks }) => hooks.map((file) => parseLayer(file, { pluginDir: dir })));
  const pluginServers = (sources.strictMcpConfig ? [] : plugins).flatMap(({ name: plugin, dir, servers }) =>
    servers.flatMap((file) => Object.entries(parseServers(file)))
      .map(([name, config]) => [`plugin:${plugin}:${name}`, { ...config, pluginDir: dir }])
  );
  const projectServers = files.mcp.flatMap(({ path, onDisk, projectDir }) =>
    Object.entries(parseServers(readJson(onDisk, path), diagnostics))
      .filter(([name]) => !merged.disabledServers.includes(name))
      .map(([name, config]) => [name, { ...config, projectDir }])
  );
  const flagServers = sources.mcpConfigs.flatMap((value) =>
    Object.entries(parseServers(readJsonFlag("--mcp-config", value), diagnostics))
  );
  return {
    merged,
    diagnostics: [...diagnostics, ...pluginLayers.flatMap(({ warnings }) => warnings)],
    plugins,
    pluginHooks: pluginLayers.flatMap(({ hooks }) => hooks),
    servers: Object.fromEntries([...pluginServers, ...projectServers, ...flagServers]),
  };
}
