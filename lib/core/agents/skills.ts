import type { Diagnostic } from "../documents/diagnostic.ts";
import type { Config } from "../runs/config.ts";
import { closest } from "../text/spelling.ts";
import type { Definition } from "../definitions/definition.ts";

/**
 * Reports each of an agent's `skills` that does not exist. A reviewer would otherwise approve without that skill's
 * checks.
 */
export function findMissingSkills(
  { path, lines, skills }: Definition,
  config: Config,
  severity: Diagnostic["severity"],
): Diagnostic[] {
  const known = config.skills.flatMap(({ names }) => names);
  return skills.filter((name) => !known.includes(name)).map((name) => {
    const meant = closest(name, known);
    const fix = meant ? `did you mean ${meant}?` : `add .claude/skills/${name}/SKILL.md`;
    return {
      path,
      line: lines.skills ?? 1,
      severity,
      code: "unknown-skill",
      message: `there is no skill ${name}`,
      fix,
    };
  });
}
