import type { Skill } from "../runs/config.ts";
import type { ToolOutcome } from "../runs/effects.ts";
import { say } from "../text/wording.ts";

/** The skill that the model means, among those that it may load. */
export function skillNamed(skills: readonly Skill[], name: string): Skill | undefined {
  return skills.find((skill) => skill.invocable && skill.names.includes(name.replace(/^\//, "")));
}

/** The result of a `Skill` call. */
export function loadSkill(skills: readonly Skill[], name: string, args: string): ToolOutcome {
  const skill = skillNamed(skills, name);
  if (!skill) {
    const available = skills.filter(({ invocable }) => invocable).map(({ names }) => names[0]).join(", ");
    return { text: say("noSuchSkill", { name, skills: available }), isError: true };
  }
  const body = skill.body.replaceAll("$ARGUMENTS", () => args);
  const text = say("skill", { name: skill.names[0]!, dir: skill.dir, body });
  return { text: args && !skill.body.includes("$ARGUMENTS") ? say("skillArguments", { skill: text, args }) : text };
}
