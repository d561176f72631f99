// Sorts the files and folders that `lint` is given into agents, commands, skills, instructions and waivers.

import { basename, dirname, join, relative, resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { WAIVER_FILE } from "../review/core/findings/waivers.ts";
import { exists, tryStat } from "../host/files.ts";
import { agentFilesIn } from "../host/config/agent_files.ts";
import { listScriptNames } from "../workflow/files.ts";

const FOLDERS = ["agents", "commands", "skills", "rules", "workflows"] as const;
const INSTRUCTION_FILE = /^(CLAUDE(\.local)?|AGENTS)\.md$/i;

/** `agents`, `rules` and `workflows` hold files, and `skills` folders. `projects` are folders with all their instructions. */
export type LintPaths = Record<typeof FOLDERS[number] | "instructions" | "projects" | "waivers", string[]>;

export function sortPaths(given: readonly string[], cwd: string): LintPaths {
  const sorted: LintPaths = {
    agents: [],
    commands: [],
    skills: [],
    rules: [],
    workflows: [],
    instructions: [],
    projects: [],
    waivers: [],
  };
  const add = (kind: keyof LintPaths, path: string): void => {
    if (kind === "workflows" && tryStat(path)?.isDirectory) {
      sorted[kind].push(...listScriptNames(path).map((name) => join(path, name)));
    } else sorted[kind].push(...kind === "agents" || kind === "rules" ? agentFilesIn(path) : [path]);
  };
  for (const name of given) {
    const path = resolve(cwd, name);
    if (!exists(path)) throw new BadInput(`${name}: there is no such file or folder`);
    const kind = classifyPath(path, cwd);
    const isFolder = tryStat(path)?.isDirectory;
    // A project's or a plugin's folder stands for the configuration in it, not for all its Markdown.
    const isProject = tryStat(join(path, ".claude"))?.isDirectory;
    const parts = FOLDERS.map((folder) => [folder, join(path, isProject ? ".claude" : "", folder)] as const)
      .filter(([, dir]) => tryStat(dir)?.isDirectory);
    const waivers = join(path, isProject ? WAIVER_FILE : basename(WAIVER_FILE));
    if (exists(waivers)) add("waivers", waivers);
    if (!isFolder && /waiver/i.test(basename(path)) && /\.(ya?ml|json)$/i.test(path)) add("waivers", path);
    else if (isProject) {
      add("projects", path);
      for (const [folder, dir] of parts) if (folder !== "rules") add(folder, dir);
    } else if (parts.length && (!kind || parts[0]?.[0] === "agents" && kind === "agents")) {
      for (const [folder, dir] of parts) add(folder, dir);
    } else add(kind ?? "agents", kind === "skills" && !isFolder ? dirname(path) : path);
  }
  return sorted;
}

/** The folder right below `.claude` decides. Elsewhere, as in a plugin, any folder on the way from `cwd` does. */
function classifyPath(path: string, cwd: string): keyof LintPaths | undefined {
  const steps = path.split("/");
  const below = steps.includes(".claude") ? steps[steps.lastIndexOf(".claude") + 1] : undefined;
  const own = FOLDERS.find((folder) => folder === below);
  if (own) return own;
  if (path.endsWith(".js")) return "workflows";
  if (/^skill\.md$/i.test(basename(path)) || exists(join(path, "SKILL.md"))) return "skills";
  const onTheWay = relative(cwd, path).split("/");
  return FOLDERS.find((folder) => onTheWay.includes(folder)) ??
    (INSTRUCTION_FILE.test(basename(path)) ? "instructions" : undefined);
}
