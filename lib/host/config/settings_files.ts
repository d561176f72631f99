import { join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { Sources } from "../../core/config.ts";
import { quote } from "../../core/data.ts";
import { parseRule, type Rule, splitRules } from "../../core/permissions/rule.ts";
import { type Layer, parseLayer } from "../../core/settings/layer.ts";
import { parseServers, type ServerConfig } from "../../core/settings/mcp.ts";
import { exists, readJson, readJsonFlag } from "../files.ts";
import type { Plugin } from "./plugins.ts";
import type { ProjectFiles } from "./project_files.ts";
import { isReadAsUser } from "./shelves.ts";

/** Weakest first: user, project, local, `--settings`. */
export function readLayers(sources: Sources, userDir: string, dirs: string[], project: ProjectFiles): Layer[] {
  const user = join(userDir, "settings.json");
  const ofProject = (source: "project" | "local", name: string): Layer[] =>
    dirs.filter(() => sources.settingSources.includes(source)).flatMap((dir) => {
      if (source === "project" && isReadAsUser(dir, sources, userDir)) return [];
      const path = join(dir, ".claude", name);
      return exists(project.onDisk(path))
        ? parseLayer(readJson(project.onDisk(path), path), { projectDir: dir }, dir)
        : [];
    });
  return [
    ...sources.settingSources.includes("user") && exists(user) ? [parseLayer(readJson(user), {}, userDir)] : [],
    ...ofProject("project", "settings.json"),
    ...ofProject("local", "settings.local.json"),
    ...sources.settings.map((value) => parseLayer(readJsonFlag("--settings", value), {})),
  ];
}

/** A plugin's `hooks/hooks.json` has the shape of a settings file; only its hooks count. */
export function readPluginHooks({ dir }: Plugin): Pick<Layer, "hooks" | "warnings"> {
  const path = join(dir, "hooks", "hooks.json");
  return exists(path) ? parseLayer(readJson(path), { pluginDir: dir }) : { hooks: [], warnings: [] };
}

export function flagRules(flag: string, values: readonly string[]): Rule[] {
  return values.flatMap(splitRules).map((text) => {
    const rule = parseRule(text, flag);
    if ("error" in rule) throw new BadInput(`${flag}: ${quote(text)} ${rule.error}`);
    return rule;
  });
}

export function readServers(
  sources: Sources,
  dirs: string[],
  project: ProjectFiles,
  disabled: string[],
): Record<string, ServerConfig> {
  const usesProject = !sources.strictMcpConfig && sources.settingSources.includes("project");
  const ofProject = dirs.filter(() => usesProject).flatMap((dir) => {
    const path = join(dir, ".mcp.json");
    const servers = exists(project.onDisk(path)) ? parseServers(readJson(project.onDisk(path), path)) : {};
    return Object.entries(servers).filter(([name]) => !disabled.includes(name)).map((
      [name, config],
    ) => [name, { ...config, projectDir: dir }]);
  });
  const flagged = sources.mcpConfigs.flatMap((value) =>
    Object.entries(parseServers(readJsonFlag("--mcp-config", value)))
  );
  return Object.fromEntries([...ofProject, ...flagged]);
}
