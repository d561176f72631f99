// This folder finds and reads a user's configuration: settings, agents, skills, plugins and MCP servers.
// `loadConfig` is the entry point. The parsing itself is in core/settings and core/definitions.

import { resolve } from "node:path";
import type { Skill } from "../../core/commands/command.ts";
import { HookCommands } from "../../core/hooks/commands.ts";
import type { Config, ConfigSource, Sources } from "../../core/runs/config.ts";
import { type Env, lookUp } from "../../core/data.ts";
import { BUNDLED } from "../../core/definitions/bundled.ts";
import { chooseDefinitions } from "../../core/definitions/catalog.ts";
import type { ParsedDefinition } from "../../core/definitions/parse.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import { rulesWithSpecifier } from "../../core/permissions/scope.ts";
import { readRules, splitRules } from "../../core/permissions/rule.ts";
import { listNamesInConfig } from "../../core/runs/names.ts";
import type { Layer } from "../../core/settings/layer.ts";
import type { ServerConfig } from "../../core/definitions/mcp_servers.ts";
import type { Hook } from "../../core/hooks/config.ts";
import { HookHeaders } from "../../core/hooks/headers.ts";
import type { Merged } from "../../core/settings/merge.ts";
import type { Purpose } from "../../core/support/purpose.ts";
import type { ServerRef } from "../../core/tools/names.ts";
import { absolute } from "../../core/tools/target.ts";
import { checkVariables } from "../../core/settings/check_variables.ts";
import type { Condition } from "../../core/support/row.ts";
import { exists, realDir, repositoryRoot, tryStat } from "../files.ts";
import { findHomeDir, userDir as userDirOf } from "../places.ts";
import { buildEnvironments, type Environments } from "./environments.ts";
import { Instructions } from "./instructions.ts";
import { managedFiles } from "./managed_files.ts";
import { readMemories } from "./memories.ts";
import { openProjectFiles, type ProjectFiles, remapProjectFiles } from "./project_files.ts";
import { Commands } from "./commands.ts";
import { loadSettings } from "./settings_files.ts";
import { type ConfigDir, listConfigDirs, projectDirs, refuseBrokenLinks } from "./config_dirs.ts";
import { chooseConfigSource, type ConfigUse } from "./source.ts";

/** A user's configuration: the part that a session and its journal see, and the part that stays with the host. */
export interface LoadedConfig extends Environments {
  /** Redacted. */
  config: Config;
  /** As given, with the `configRef` that was chosen. */
  sources: Sources;
  source: ConfigSource;
  /** About agent files, and warnings about settings. Malformed settings are thrown instead. */
  diagnostics: Diagnostic[];
  commands: Commands;
  /** From the weakest to the strongest. */
  configDirs: readonly ConfigDir[];
  plugins: { name: string; path: string }[];
  /** The settings files, from the weakest to the strongest. */
  layers: readonly Layer[];
  cleanupPeriodDays: number;
  root: string;
  home: string;
  /** Dispose of it when done. */
  project: ProjectFiles;
  instructions: Instructions;
  httpHooks: Merged["httpHooks"] & { headers: HookHeaders };
  hookCommands: HookCommands;
  serverConfig(server: ServerRef): ServerConfig | undefined;
}

export async function loadConfig(given: Sources, env: Env, use: ConfigUse, purpose?: Purpose): Promise<LoadedConfig> {
  const source = await chooseConfigSource(given, use, env);
  const sources = source.kind === "ref" ? { ...given, configRef: source.ref } : given;
  const root = repositoryRoot(sources.cwd);
  const { checkout } = sources;
  const { cwd } = checkout ?? sources;
  const files = await openProjectFiles(source, repositoryRoot(cwd) ?? cwd, env);
  const project = checkout && root ? remapProjectFiles(files, checkout.root, root) : files;
  try {
    return { ...await readAll(sources, env, root ?? sources.cwd, project, purpose), sources, source };
  } catch (error) {
    project.dispose();
    throw error;
  }
}

async function readAll(
  sources: Sources,
  env: Env,
  root: string,
  project: ProjectFiles,
  purpose?: Purpose,
): Promise<Omit<LoadedConfig, "sources" | "source">> {
  const { cwd } = sources;
  const [home, userDir] = [findHomeDir(env), resolve(sources.checkout?.cwd ?? cwd, userDirOf(env))];
  const dirs = projectDirs(root, cwd);
  const { merged, diagnostics, plugins, pluginHooks, servers, limits } = await loadSettings(
    sources,
    env,
    userDir,
    dirs,
    project,
  );
  const configDirs = listConfigDirs(sources, userDir, dirs, project, plugins);
  configDirs.filter(({ plugin }) => !plugin).forEach(refuseBrokenLinks);

  const parsed = await readDefinitions(configDirs, sources);
  const chosen = chooseDefinitions([
    BUNDLED,
    ...parsed.map((layer) => layer.flatMap(({ definition }) => definition ?? [])),
  ]);
  const inline = new Map(parsed.flat().map(({ definition, servers }) => [definition, servers]));
  const serverConfig = ({ name, inline: owner }: ServerRef): ServerConfig | undefined => {
    const definition = owner && chosen.definitions.find(({ name }) => name === owner.definition);
    if (definition && sources.strictMcpConfig && definition.source !== "flag") return undefined;
    const found = lookUp(owner ? inline.get(definition) ?? {} : servers, name);
    return owner && found && limits?.serverRefusal(name, found) ? undefined : found;
  };
  for (const definition of chosen.definitions) {
    for (const [name, server] of Object.entries(inline.get(definition) ?? {})) {
      const refusal = limits?.serverRefusal(name, server);
      if (!refusal) continue;
      const message = `the MCP server ${name} is not started: ${refusal}`;
      diagnostics.push({
        path: definition.path,
        line: definition.lines.mcpServers ?? 1,
        severity: "warning",
        code: "settings",
        message,
      });
    }
  }

  const allServers = [servers, ...inline.values()].flatMap((table) => Object.values(table));
  const environments = buildEnvironments(merged, env, allServers, cwd);
  const { secrets } = environments;

  const commands = await Commands.read(sources.disableSlashCommands ? [] : configDirs, limits);
  const allowedTools = limits?.managedRulesOnly ? [] : sources.allowedTools;
  if (allowedTools.length < sources.allowedTools.length) {
    const message = "is ignored, because managed settings have allowManagedPermissionRulesOnly";
    diagnostics.push({ path: "--allowedTools", line: 1, severity: "warning", code: "settings", message });
  }
  const { policy } = merged.config;
  const listedDirs = policy.extraDirs.map((dir) => absolute(dir, sources.checkout?.cwd ?? cwd, home)).filter((dir) =>
    tryStat(dir)?.isDirectory
  );
  const config: Config = {
    ...merged.config,
    policy: {
      ...policy,
      allow: [...policy.allow, ...readRules(allowedTools.flatMap(splitRules), "--allowedTools")],
      deny: [...policy.deny, ...readRules(sources.disallowedTools.flatMap(splitRules), "--disallowedTools", "deny")],
      ...limits?.managedRulesOnly && { managedRulesOnly: true },
      hooks: [...policy.hooks, ...pluginHooks],
      extraDirs: [...listedDirs, ...sources.addDirs].map((dir) => realDir(dir, "--add-dir")),
    },
    definitions: chosen.definitions,
    skills: commands.withBodies(commands.skills, chosen.definitions.flatMap(({ skills }) => skills), diagnostics)
      .map((skill) => isOffered(skill, sources) ? skill : { ...skill, invocable: false }),
    instructions: "",
    memories: readMemories(chosen.definitions, configDirs, cwd, userDir, project),
    ...merged.outputStyle && {
      outputStyle: (await import("./output_styles.ts")).readOutputStyle(merged.outputStyle, configDirs, diagnostics),
    },
    mcpServers: Object.keys(servers),
    embedded: { tools: [], canAsk: false },
  };
  const instructions = await Instructions.load({
    sources,
    root,
    home,
    userDir,
    project,
    policy: config.policy,
    managed: managedFiles(env).instructions,
    excludes: merged.instructionExcludes,
  });
  diagnostics.push(...instructions.diagnostics);
  const has: Condition[] = [
    ...plugins.length ? ["plugins" as const] : [],
    ...policy.sandbox ? ["sandbox" as const] : [],
    ...config.skills.length ? ["skills" as const] : [],
    ...allServers.length ? ["mcp" as const] : [],
    ...sources.pluginDirs.length || sources.mcpConfigs.length || sources.agents ? ["sideloading" as const] : [],
  ];
  diagnostics.push(...limits?.check(has, purpose) ?? [], ...checkVariables(limits?.layers ?? [], has, env, purpose));
  const { imports } = instructions;
  const hasOwnReadRules = config.definitions.some(({ disallowedTools }) =>
    rulesWithSpecifier(disallowedTools, ["Read"]).length
  );
  secrets.spare([root, cwd, home, userDir, listNamesInConfig(config)]);
  const hookCommands = new HookCommands(secrets);
  hookCommands.remember(allHooksIn(config));
  const headers = new HookHeaders(allHooksIn(config), secrets);
  return {
    config: secrets.redactAll({
      ...config,
      instructions: [merged.managedInstructions, instructions.text].filter(Boolean).join("\n\n"),
      ...hasOwnReadRules && imports.length > 0 && { imports },
    }),
    hookCommands,
    instructions,
    diagnostics: diagnostics.concat(
      parsed.flat().flatMap((one) => one.diagnostics),
      chosen.diagnostics,
      commands.diagnostics,
    ),
    root,
    home,
    project,
    ...environments,
    httpHooks: { ...merged.httpHooks, headers },
    serverConfig,
    commands,
    configDirs,
    plugins: plugins.map(({ name, dir }) => ({ name, path: dir })),
    layers: limits?.layers ?? [],
    cleanupPeriodDays: merged.cleanupPeriodDays,
  };
}

function allHooksIn({ policy, definitions, skills }: Config): Hook[] {
  return [policy, ...definitions, ...skills].flatMap(({ hooks = [] }) => hooks);
}

/** One list for each layer. The parser is loaded only when there is something to parse. */
async function readDefinitions(
  configDirs: readonly ConfigDir[],
  { agents, cwd }: Sources,
): Promise<ParsedDefinition[][]> {
  const withAgents = configDirs.filter((configDir) =>
    configDir.agents.some((path) => exists(configDir.files.onDisk(path)))
  );
  if (!withAgents.length && agents === undefined) return [];
  const { agentFilesIn, readAgentFile, readAgentsFlag } = await import("./agent_files.ts");
  const layers = withAgents.map(({ agents, files, source, plugin, projectDir, pluginDir }) => {
    const paths = new Set(agents.flatMap((path) => agentFilesIn(path, files)));
    return Promise.all([...paths].map((path) => readAgentFile({ path, source, plugin, projectDir, pluginDir }, files)));
  });
  return await Promise.all([...layers, ...agents === undefined ? [] : [readAgentsFlag(agents, cwd)]]);
}

function isOffered({ names }: Skill, { skills }: Sources): boolean {
  return skills?.some((name) => names.includes(name)) ?? true;
}
