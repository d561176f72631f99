/** Which command a name, a prompt or a rule means. */
import { BadInput } from "../bad_input.ts";
import { closest } from "../text/spelling.ts";
import type { CommandCall, Skill } from "./command.ts";

const SLASH_WORD = /^\s*\/([\w:-]+)(?=\s|$)/;
const MAX_NAMES_SHOWN = 30;

/** The commands that fit `name` best: by their own name before any other, and by exact case first. */
function candidatesFor(skills: readonly Skill[], name: string): Skill[] {
  const isAlike = (known: string): boolean => known.toLowerCase() === name.toLowerCase();
  const alike = skills.filter(({ names }) => names.some(isAlike));
  return [
    alike.filter(({ names }) => names[0] === name),
    alike.filter(({ names }) => isAlike(names[0]!)),
    alike.filter(({ names }) => names.includes(name)),
  ].find((found) => found.length) ?? alike;
}

/** The command that the model means, among those that it may run. */
export function skillNamed(skills: readonly Skill[], name: string): Skill | undefined {
  return candidatesFor(skills, name.trim().replace(/^\//, "")).find(({ invocable }) => invocable);
}

/** What this file needs of a `NamedJob`. */
type JobName = { kind: string; name: string; description: string };

/** By exact case first. A plugin's job may be named without its plugin, if only one fits. */
export function findJobByName<Job extends JobName>(jobs: readonly Job[], name: string): Job | undefined {
  const lower = name.toLowerCase();
  const ofPlugins = jobs.filter((job) => job.name.toLowerCase().endsWith(`:${lower}`));
  return jobs.find((job) => job.name === name) ?? jobs.find((job) => job.name.toLowerCase() === lower) ??
    (ofPlugins.length === 1 ? ofPlugins[0] : undefined);
}

/** All that a person may start with a slash. */
export function listTypedCommands(
  skills: readonly Skill[],
  jobs: readonly JobName[],
): Pick<Skill, "names" | "description">[] {
  return [
    ...skills.filter(({ modelOnly }) => !modelOnly),
    ...jobs.map(({ name, description }) => ({ names: [name], description })),
  ];
}

/** The first few names, for an error. */
export function someNames(skills: readonly Pick<Skill, "names">[], prefix = ""): string {
  const names = skills.slice(0, MAX_NAMES_SHOWN).map(({ names }) => prefix + names[0]);
  return [...names, ...skills.length > MAX_NAMES_SHOWN ? ["…"] : []].join(", ");
}

/** Whether a prompt is the built-in `/clear`. A command of the same name takes its place. */
export function isClear(prompt: string, skills: readonly Skill[]): boolean {
  const [, name = ""] = SLASH_WORD.exec(prompt) ?? [];
  return name === "clear" && !candidatesFor(skills, name).length;
}

export function startsWithSlashWord(prompt: string): boolean {
  return SLASH_WORD.test(prompt);
}

/**
 * What a prompt that a person or a program gave is: a call of a command, or plain text, perhaps with a warning. Throws
 * `BadInput` when it can only have been meant as a command, and is none. `ref` is the trusted ref.
 */
export function readSlashPrompt(
  prompt: string,
  { skills, namedJobs = [] }: { skills: readonly Skill[]; namedJobs?: readonly JobName[] },
  ref?: string,
): { call?: CommandCall; warning?: string } {
  const name = findSpelledJob(prompt, namedJobs) ?? SLASH_WORD.exec(prompt)?.[1];
  if (!name) return {};
  const args = prompt.trimStart().slice(`/${name}`.length).trim();
  // A job's exact name beats a command that only answers to it. A command of that very name may be the job's wrapper.
  const namesake = namedJobs.find((job) => job.name === name);
  const found = candidatesFor(skills, name).filter(({ names }) => !namesake || names[0] === name);
  if (found.length > 1) throw new BadInput(`/${name} could be any of ${someNames(found, "/")}; give the whole name`);
  if (found[0]?.modelOnly) throw new BadInput(`only the model can run /${name}: its user-invocable is false`);
  if (found[0]) {
    const warning = namesake && `/${name} runs the command of that name, and not the ${namesake.kind}`;
    return { call: { name: found[0].names[0]!, args }, ...warning && { warning } };
  }

  const job = findJobByName(namedJobs, name);
  if (job) return { call: { name: job.name, args, jobKind: job.kind } };
  const offered = listTypedCommands(skills, namedJobs);
  const nearest = nearestTo(name, offered);
  const unknown = `there is no command /${name}${ref ? ` (the project's are read from ${ref})` : ""}`;
  if (nearest) throw new BadInput(`${unknown}; did you mean /${nearest}?`);
  if (args && !name.includes(":")) return { warning: `${unknown}, so the prompt is sent as it is` };
  throw new BadInput(`${unknown}; ${offered.length ? `there are ${someNames(offered, "/")}` : "none is defined"}`);
}

/** The longest job name that follows the prompt's slash. Unlike a command's name, it may hold any character. */
function findSpelledJob(prompt: string, jobs: readonly JobName[]): string | undefined {
  const typed = prompt.trimStart();
  return jobs.map(({ name }) => name).sort((a, b) => b.length - a.length)
    .find((name) => typed.startsWith(`/${name}`) && !typed.charAt(`/${name}`.length).trim());
}

/** The command that `name` misspells, or one with the same name under another folder or plugin. */
function nearestTo(name: string, skills: readonly Pick<Skill, "names">[]): string | undefined {
  const lastPart = (whole: string): string => whole.slice(whole.lastIndexOf(":") + 1).toLowerCase();
  const spelling = closest(name, skills.flatMap(({ names }) => names));
  const meant = skills.find(({ names }) => spelling && names.includes(spelling)) ??
    skills.find(({ names }) => lastPart(names[0]!) === lastPart(name));
  return meant?.names[0];
}
