// Reads the files whose text goes into prompts: skills and agents' memories.

import { join } from "node:path";
import type { Config, Skill } from "../../core/runs/config.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { exists, namesIn, readText } from "../files.ts";
import { CHECKOUT, type ProjectFiles } from "./project_files.ts";
import type { ConfigDir } from "./config_dirs.ts";

function textAt(path: string, files: ProjectFiles): string {
  return exists(files.onDisk(path)) ? readText(files.onDisk(path), path).replaceAll("\r\n", "\n").trim() : "";
}

/** In order of precedence, highest first, so that the first skill with a name wins. */
export async function readSkills(configDirs: readonly ConfigDir[]): Promise<Skill[]> {
  const skills: Skill[] = [];
  for (const { dir, files, plugin } of configDirs.toReversed()) {
    for (const name of namesIn(files.onDisk(join(dir, "skills")))) {
      const text = textAt(join(dir, "skills", name, "SKILL.md"), files);
      const skill = text && (await import("./agent_files.ts")).parseSkill(text, join(dir, "skills", name), plugin);
      if (skill && !skills.some(({ names }) => names[0] === skill.names[0])) skills.push(skill);
    }
  }
  return skills;
}

export function readMemories(
  definitions: readonly Definition[],
  configDirs: readonly ConfigDir[],
  cwd: string,
  userDir: string,
  project: ProjectFiles,
): Config["memories"] {
  return Object.fromEntries(
    definitions.filter(({ memory }) => memory).map(({ name, memory, path }) => {
      const claudeDir = configDirs.findLast(({ source, dir }) => source === "project" && path.startsWith(dir))?.dir ??
        join(cwd, ".claude");
      // V8 would build the Unicode classes of a regex literal at every start, so this is a string.
      // Stops an agent's name, such as `../x`, from leading out of the memory folder.
      const folder = name.replace(new RegExp(String.raw`[^\p{L}\p{N}_ .-]|^\.`, "gu"), "-");
      const dir = join(
        memory === "user" ? userDir : claudeDir,
        memory === "local" ? "agent-memory-local" : "agent-memory",
        folder,
      );
      return [name, { dir, text: textAt(join(dir, "MEMORY.md"), memory === "user" ? CHECKOUT : project) }];
    }),
  );
}
