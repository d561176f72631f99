import { dirname } from "node:path";
import { managedRulesOnly, withManagedRulesOnly } from "../../core/settings/managed.ts";
import { serverRefusal } from "../../core/settings/server_lists.ts";
import { checkCommandGuards, checkSettings } from "../../core/settings/check_support.ts";
import { type Purpose, runsCommands } from "../../core/support/purpose.ts";
import type { Condition } from "../../core/support/row.ts";
import type { ManagedFiles } from "./managed_files.ts";
import type { Document, Env } from "../../core/data.ts";
import type { Sources } from "../../core/runs/config.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import type { Hook } from "../../core/hooks/config.ts";
import { mergeSandboxPolicy } from "../../core/settings/sandbox_merge.ts";
import { bareLayer } from "../../core/settings/bare.ts";
import { type Layer, parseLayer } from "../../core/settings/layer.ts";
import { parseServers, type ServerConfig } from "../../core/definitions/mcp_servers.ts";
import { type Merged, mergeLayers } from "../../core/settings/merge.ts";
import { readJson, readJsonFlag } from "../json_files.ts";
import { findHomeDir } from "../places.ts";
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

/** The files that apply. Each list goes from the weakest to the strongest. */
interface SettingsFiles {
  settings: JsonFile[];
  mcp: JsonFile[];
  managed: ManagedFiles;
}

export interface SettingsRead {
  merged: Merged;
  diagnostics: Diagnostic[];
  plugins: Plugin[];
  pluginHooks: Hook[];
  servers: Record<string, ServerConfig>;
  /** Absent when no settings were read. */
  limits?: {
    /** Whether managed settings make deputy ignore `--allowedTools`. */
    managedRulesOnly: boolean;
    /** Why a server that a definition brings may not start, if so. */
    serverRefusal(name: string, config: ServerConfig): string | undefined;
    /** Why a plugin's hooks keep the command with these names from running, if so. */
    checkCommand(names: string[]): Diagnostic[];
    layers: readonly Layer[];
    /** Diagnostics for unsupported settings, given the features that this setup uses. */
    check(has: Condition[], purpose?: Purpose): Diagnostic[];
  };
}

/** Reads `files`, then what the flags add, then the plugins that either names. */
export function readSettings(
  files: SettingsFiles,
  sources: Sources,
  env: Env,
  userDir: string,
): SettingsRead {
  const layers = withManagedRulesOnly([
    ...files.settings.map(({ path, onDisk, anchor, projectDir }) =>
      parseLayer(readJson(onDisk, path), { projectDir }, anchor)
    ).map((layer) => sources.bare ? bareLayer(layer) : layer),
    ...sources.settings.map((value) => ({ ...parseLayer(readJsonFlag("--settings", value), {}), fromFlag: true })),
    ...files.managed.settings.map((path) => ({ ...parseLayer(readJson(path), {}, dirname(path)), managed: true })),
  ]);
  const merged = mergeLayers(layers, env);
  const diagnostics = layers.flatMap(({ warnings }) => warnings);
  const sandbox = mergeSandboxPolicy(layers, {
    byFlag: !!sources.sandbox,
    trustsProject: !!sources.configRef,
    cwd: sources.cwd,
    home: findHomeDir(env),
  });
  if (sandbox.policy) merged.config.policy.sandbox = sandbox.policy;
  const { cwd } = sources.checkout ?? sources;
  const plugins = findPlugins(merged.enabledPlugins, sources.pluginDirs, userDir, cwd, diagnostics);
  const managedLayers = layers.filter(({ managed }) => managed);
  // The hooks of a plugin that an administrator enables are managed hooks.
  const managedPlugins = merged.enabledPlugins.filter((id) =>
    managedLayers.some(({ settings }) => settings.enabledPlugins?.[id])
  );
  const managedPluginDirs = findPlugins(managedPlugins, [], userDir, cwd, [])
    .map(({ dir }) => dir);
  // A plugin's hooks.json has the shape of a settings file; only its hooks count.
  const pluginLayers = plugins.flatMap(({ dir, hooks }) =>
    hooks.map((file) => ({ ...parseLayer(file, { pluginDir: dir }), managed: managedPluginDirs.includes(dir) }))
  );
  const { servers, findRefusal } = readServers({ files, layers, merged, plugins }, sources, env, diagnostics);
  return {
    limits: {
      managedRulesOnly: managedRulesOnly(layers),
      serverRefusal: findRefusal,
      layers,
      checkCommand: (names) => checkCommandGuards(pluginLayers, names),
      check: (has, purpose) => [
        ...checkSettings(layers, has, { ...env, ...merged.env }, purpose),
        ...runsCommands(purpose) ? sandbox.diagnostics : [],
      ],
    },
    merged,
    diagnostics: [...diagnostics, ...pluginLayers.flatMap(({ warnings }) => warnings)],
    plugins,
    pluginHooks: pluginLayers.flatMap(({ hooks, managed }) =>
      managed ? hooks.map((hook) => ({ ...hook, managed })) : hooks
    ),
    servers,
  };
}

/**
 * The MCP servers that may start, from plugins, the project, flags and an administrator; a later one takes an earlier
 * one's name. Each that may not start is named in `diagnostics`.
 */
function readServers(
  { files, layers, merged, plugins }: { files: SettingsFiles; layers: Layer[]; merged: Merged; plugins: Plugin[] },
  sources: Sources,
  env: Env,
  diagnostics: Diagnostic[],
): { servers: Record<string, ServerConfig>; findRefusal(name: string, config: ServerConfig): string | undefined } {
  const pluginServers = (sources.strictMcpConfig ? [] : plugins).flatMap(({ name: plugin, dir, servers }) =>
    servers.flatMap((file) => Object.entries(parseServers(file, diagnostics)))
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
  const managedServers = [
    ...files.managed.mcp.map((path) => readJson(path)),
    ...layers.filter(({ managed }) => managed).map(({ document, settings }): Document => ({
      path: document.path,
      value: settings.managedMcpServers ?? {},
      lineOf: (at) => document.lineOf(["managedMcpServers", ...at]),
    })),
  ].flatMap((document) => Object.entries(parseServers(document, diagnostics)));
  const findRefusal = (name: string, config: ServerConfig): string | undefined =>
    files.managed.mcp.length
      ? `${files.managed.mcp[0]} names the only servers that may start`
      : serverRefusal(name, config, layers, { ...env, ...merged.env });
  const admit = (entries: [string, ServerConfig][], why: typeof findRefusal): [string, ServerConfig][] =>
    entries.filter(([name, config]) => {
      const refusal = why(name, config);
      const message = `the MCP server ${name} is not started: ${refusal}`;
      const path = files.managed.mcp[0] ??
        layers.findLast(({ settings: s }) => s.deniedMcpServers ?? s.allowedMcpServers)?.document.path;
      if (refusal) diagnostics.push({ path: path!, line: 1, severity: "warning", code: "settings", message });
      return !refusal;
    });
  const own: Record<string, ServerConfig> = Object.fromEntries([...pluginServers, ...projectServers, ...flagServers]);
  const servers = Object.fromEntries([
    ...admit(Object.entries(own), findRefusal),
    ...admit(managedServers, (name, config) => serverRefusal(name, config, layers, env, true)),
  ]);
  return { servers, findRefusal };
}
