// Finds the files of commands and skills.

import { basename, dirname, join } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { CommandFile } from "../../core/commands/parse.ts";
import type { Diagnostic } from "../../core/documents/diagnostic.ts";
import { namesIn, realPath, tryStat } from "../files.ts";
import type { ConfigDir } from "./config_dirs.ts";
import type { ProjectFiles } from "./project_files.ts";
import { listConfigFolder, mayHoldMarkdown } from "../undecoded_names.ts";

export type FoundCommand = Pick<CommandFile, "path" | "dir" | "name" | "isCommand"> & { text?: string };

const MAX_FOLDER_DEPTH = 10;
const MAX_COMMANDS = 20_000;
/** Skips macOS's `._` files and Emacs's `.#` locks. */
const COMMAND_FILE = /^(?!\._|\.#).+\.md$/is;

/** The skills of a folder of configuration, then its commands. */
export function commandFilesIn({ skills, commands, files }: ConfigDir, diagnostics: Diagnostic[]): FoundCommand[] {
  const found = skills.flatMap((dir) => skillsIn(dir, files));
  diagnostics.push(...skills.flatMap((dir) => nestedSkillWarnings(dir, files, found)));
  const seen = new Set<string>();
  const add = (path: string, dir: string, name: string): void => {
    found.push({ path, dir, name: name.slice(0, -".md".length), isCommand: true });
    if (found.length > MAX_COMMANDS) {
      throw new BadInput(`${dir}: there are more commands than the limit of ${MAX_COMMANDS}`);
    }
  };
  const walk = (dir: string, folders: string[]): void => {
    const real = realPath(files.onDisk(dir), dir);
    if (seen.has(real)) return;
    seen.add(real);
    if (folders.length > MAX_FOLDER_DEPTH) {
      const message = `its commands are left out: it is deeper than the limit of ${MAX_FOLDER_DEPTH} folders`;
      return void diagnostics.push({ path: dir, line: 1, severity: "warning", code: "too-deep", message });
    }
    for (const entry of listConfigFolder(real, mayHoldMarkdown, dir)) {
      const [name, path] = [entry.name, `${dir}/${entry.name}`];
      const kind = entry.isSymlink ? tryStat(files.onDisk(path)) ?? { isDirectory: false, isFile: true } : entry;
      if (kind.isDirectory && name !== ".git" && name !== "node_modules") walk(path, [...folders, name]);
      else if (kind.isFile && COMMAND_FILE.test(name)) add(path, dir, [...folders, name].join(":"));
    }
  };
  for (const path of commands) {
    const info = tryStat(files.onDisk(path));
    if (info?.isDirectory) walk(path, []);
    else if (info?.isFile && COMMAND_FILE.test(basename(path))) add(path, dirname(path), basename(path));
  }
  return found;
}

/** `dir` is a folder of skills, or one skill's own. */
function skillsIn(dir: string, { onDisk }: ProjectFiles): FoundCommand[] {
  const skillAt = (dir: string): FoundCommand[] => {
    const file = tryStat(onDisk(`${dir}/SKILL.md`))
      ? "SKILL.md"
      : namesIn(onDisk(dir)).find((name) => name.toLowerCase() === "skill.md");
    return file ? [{ path: `${dir}/${file}`, dir, name: basename(dir), isCommand: false }] : [];
  };
  const own = skillAt(dir);
  if (own.length && basename(dir) !== "skills") return own;
  const folders = listConfigFolder(onDisk(dir), ({ isFile }) => !isFile, dir);
  return [...folders.flatMap(({ name }) => skillAt(join(dir, name))), ...own];
}

/** Names each folder in `dir` that only groups skills, since they lie one level too deep to be found. */
function nestedSkillWarnings(dir: string, files: ProjectFiles, found: readonly FoundCommand[]): Diagnostic[] {
  const loaded = new Set(found.map((skill) => skill.dir));
  if (loaded.has(dir)) return [];
  return namesIn(files.onDisk(dir)).map((name) => join(dir, name))
    .filter((group) => !loaded.has(group) && skillsIn(group, files).some((skill) => !loaded.has(skill.dir)))
    .map((path) => ({
      path,
      line: 1,
      severity: "warning",
      code: "too-deep",
      message: `its skills are left out: a skill's folder must lie directly in ${basename(dir)}/`,
    }));
}
