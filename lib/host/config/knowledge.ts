import { join } from "node:path";
import type { Config, Skill, Sources } from "../../core/config.ts";
import type { Definition } from "../../core/definitions/definition.ts";
import { exists, namesIn, readText } from "../files.ts";
import { CHECKOUT, type ProjectFiles } from "./project_files.ts";
import type { Shelf } from "./shelves.ts";

function textAt(path: string, files: ProjectFiles): string {
  return exists(files.onDisk(path)) ? readText(files.onDisk(path), path).replaceAll("\r\n", "\n").trim() : "";
}

/** Strongest first, so that the first to answer to a name wins. */
export async function readSkills(shelves: readonly Shelf[]): Promise<Skill[]> {
  const skills: Skill[] = [];
  for (const { dir, files, plugin } of shelves.toReversed()) {
    for (const name of namesIn(files.onDisk(join(dir, "skills")))) {
      const text = textAt(join(dir, "skills", name, "SKILL.md"), files);
      const skill = text && (await import("./agent_files.ts")).parseSkill(text, join(dir, "skills", name), plugin);
      if (skill && !skills.some(({ names }) => names[0] === skill.names[0])) skills.push(skill);
    }
  }
  return skills;
}

/** `AGENTS.md` is often a link to `CLAUDE.md`, so each text counts once. */
export function readInstructions(
  { settingSources }: Sources,
  userDir: string,
  dirs: string[],
  project: ProjectFiles,
): string {
  if (!settingSources.includes("project")) return "";
  const names = [
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "AGENTS.md",
    ...settingSources.includes("local") ? ["CLAUDE.local.md"] : [],
  ];
  const texts = [
    settingSources.includes("user") ? textAt(join(userDir, "CLAUDE.md"), CHECKOUT) : "",
    ...dirs.flatMap((dir) => names.map((name) => textAt(join(dir, name), project))),
  ];
  return [...new Set(texts)].filter(Boolean).join("\n\n");
}

export function readMemories(
  definitions: readonly Definition[],
  shelves: readonly Shelf[],
  cwd: string,
  userDir: string,
  project: ProjectFiles,
): Config["memories"] {
  return Object.fromEntries(
    definitions.filter(({ memory }) => memory).map(({ name, memory, path }) => {
      const own = shelves.findLast((shelf) => shelf.source === "project" && path.startsWith(shelf.dir))?.dir ??
        join(cwd, ".claude");
      // Not a literal, whose Unicode classes V8 would build at every start.
      const folder = name.replace(new RegExp(String.raw`[^\p{L}\p{N}_ .-]|^\.`, "gu"), "-");
      const dir = join(
        memory === "user" ? userDir : own,
        memory === "local" ? "agent-memory-local" : "agent-memory",
        folder,
      );
      return [name, { dir, text: textAt(join(dir, "MEMORY.md"), memory === "user" ? CHECKOUT : project) }];
    }),
  );
}
