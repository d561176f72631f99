import { basename } from "node:path";
import type { Skill } from "../runs/config.ts";
import { splitFrontmatter } from "./frontmatter.ts";

/** Reads the `SKILL.md` of the folder `dir`. A skill can be called by its folder's name or by its `name`. */
export function parseSkill(text: string, dir: string, plugin?: string): Skill {
  const { entries = [], body, unclosed } = splitFrontmatter(text);
  const field = (name: string): string =>
    String(entries.find(({ key }) => key.toLowerCase() === name)?.value ?? "").trim();
  const own = [...new Set([field("name") || basename(dir), basename(dir)])];
  return {
    names: plugin ? [...own.map((name) => `${plugin}:${name}`), ...own] : own,
    description: field("description"),
    body: (unclosed ? text : body).trim(),
    dir,
    invocable: !/^true\b/i.test(field("disable-model-invocation")),
  };
}
