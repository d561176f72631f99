/**
 * This folder parses commands: prompts kept in files. A skill is a command with a folder of its own. `Config` lists
 * them all as `Skill`s, and a session asks for the whole `Command` when it runs one.
 */
import type { Hook } from "../hooks/config.ts";
import type { Effort, Route } from "../models/route.ts";
import type { Rule } from "../permissions/rule.ts";

/** All that a command's file says, beyond its listing. */
export interface Command {
  body: string;
  /** The names of its positional arguments. */
  argumentNames: string[];
  allowedTools: Rule[];
  disallowedTools: Rule[];
  hooks: Hook[];
  model?: string;
  effort?: Effort;
  /** The type of the subagent that it runs in. Absent when it runs in the agent that calls it. */
  agent?: string;
  pluginDir?: string;
}

/** The step of a command that a prompt names, and the end of the key under which its file is loaded. */
export const TYPED_COMMAND_STEP = "command";
export const TYPED_COMMAND_KEY = `:${TYPED_COMMAND_STEP}.load`;

/** A prompt that names a command. */
export interface CommandCall {
  name: string;
  args: string;
  /** Present when the name is a named job's, and no command's. */
  jobKind?: string;
  /** The command's, so that its key and price are checked before the run. */
  model?: string;
  /** Piped text, which follows the command's own and is never an argument. */
  piped?: string;
}

/** What the commands that an agent has run change for it, until its result. */
export interface CommandScope {
  allow: Rule[];
  deny: Rule[];
  hooks: Hook[];
  /** The folders of those commands' plugins. */
  readable: string[];
  route?: Route;
}

/** A command's scope before it is known which agent, on which model, will have it. */
export type CommandGrant = Omit<CommandScope, "route"> & Pick<Command, "model" | "effort">;

/** A command or a skill, as it is listed. */
export interface Skill {
  /** Its own name first. A plugin's skill also answers to its bare name. */
  names: string[];
  description: string;
  /** These two are present when an agent's `skills` names it. Otherwise they are read when it runs. */
  body?: string;
  hooks?: Hook[];
  /** Changes with its file. */
  digest?: string;
  /** It is a file under `commands/`, with no folder of its own. */
  isCommand?: true;
  /** A prompt may not name it. */
  modelOnly?: true;
  dir: string;
  /** False when the model may not load it by itself. */
  invocable: boolean;
}
