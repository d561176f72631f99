import { dirname, join, relative } from "node:path";
import type { Sources } from "../../core/runs/config.ts";
import type { Source } from "../../core/definitions/definition.ts";
import type { ConfigOwner } from "../../core/hooks/config.ts";
import { entriesOrNone, realPath, tryStat } from "../files.ts";
import type { Plugin } from "./plugin_manifest.ts";
import { CHECKOUT, type ProjectFiles } from "./project_files.ts";

/** A folder that holds agents and skills: the user's, one of the project's, or a plugin's. */
export interface ConfigDir extends ConfigOwner {
  source: Source;
  dir: string;
  /** The files and folders that hold its agents. */
  agents: string[];
  /** The files and folders that hold its commands. */
  commands: string[];
  /** Each is a folder of skills, or a single skill's folder, which has a `SKILL.md`. */
  skills: string[];
  namedCommands?: Plugin["namedCommands"];
  files: ProjectFiles;
  plugin?: string;
}

/** The folders from the repository's root down to the session's. */
export function projectDirs(root: string, cwd: string): string[] {
  return cwd === root ? [cwd] : [...projectDirs(root, dirname(cwd)), cwd];
}

/** In the home folder, the project's `.claude` is the user's own, and must not be read twice. */
export function isReadAsUser(
  dir: string,
  { configRef, settingSources, cwd, checkout }: Sources,
  userDir: string,
): boolean {
  const own = join(checkout ? join(checkout.cwd, relative(cwd, dir)) : dir, ".claude");
  return !configRef && settingSources.includes("user") && !!tryStat(own) && !!tryStat(userDir) &&
    realPath(own) === realPath(userDir);
}

/** In order of precedence, lowest first: plugins, the user's folder, then the project's from the root down. */
export function listConfigDirs(
  sources: Sources,
  userDir: string,
  dirs: string[],
  project: ProjectFiles,
  plugins: Plugin[],
): ConfigDir[] {
  const configDir = (source: Source, dir: string, rest: Partial<ConfigDir>): ConfigDir => ({
    source,
    dir,
    agents: [join(dir, "agents")],
    commands: [join(dir, "commands")],
    skills: [join(dir, "skills")],
    files: CHECKOUT,
    ...rest,
  });
  const uses = (source: "user" | "project"): boolean => !sources.bare && sources.settingSources.includes(source);
  return [
    ...plugins.map(({ name, dir, agents, commands, skills, namedCommands }) =>
      configDir("plugin", dir, { plugin: name, pluginDir: dir, agents, commands, skills, namedCommands })
    ),
    ...uses("user") ? [configDir("user", userDir, {})] : [],
    ...uses("project")
      ? dirs.filter((dir) => !isReadAsUser(dir, sources, userDir)).map((dir) =>
        configDir("project", join(dir, ".claude"), { projectDir: dir, files: project })
      )
      : [],
  ];
}

/** Throws `BadInput` at a broken link to agents or rules. The run would go on without them, and nothing would show it. */
export function refuseBrokenLinks({ dir, files }: ConfigDir): void {
  for (const { name, isSymlink } of entriesOrNone(files.onDisk(dir))) {
    const path = join(dir, name);
    if (isSymlink && (name === "agents" || name === "rules")) realPath(files.onDisk(path), path);
  }
}
