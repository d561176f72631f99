// Finds the memory folder of each agent that has one, and reads its `MEMORY.md`.

import { join } from "node:path";
import type { Config } from "../../core/runs/config.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { exists, readText } from "../files.ts";
import { CHECKOUT, type ProjectFiles } from "./project_files.ts";
import type { ConfigDir } from "./config_dirs.ts";

function textAt(path: string, files: ProjectFiles): string {
  return exists(files.onDisk(path)) ? readText(files.onDisk(path), path).replaceAll("\r\n", "\n").trim() : "";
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
