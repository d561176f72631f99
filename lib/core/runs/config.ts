import type { Skill } from "../commands/command.ts";
import type { Import } from "../instructions/withheld.ts";
import type { Definition } from "../definitions/definition.ts";
import type { Hook } from "../hooks/config.ts";
import type { Models } from "../models/route.ts";
import type { Mode } from "../permissions/mode.ts";
import type { OutsideBlocks } from "../permissions/outside_blocks.ts";
import type { Rule } from "../permissions/rule.ts";
import type { SandboxPolicy } from "../permissions/sandbox_policy.ts";
import type { ExternalTool } from "../tools/specs.ts";

export type { Sources } from "./options.ts";

/** Where the project's configuration came from. `reason` is the flag or the circumstance that decided. */
export type ConfigSource =
  | { kind: "work-tree" }
  | { kind: "ref"; ref: string; commit: string; reason: string }
  /** With `advice`, the user may not expect this, and is told the flags that change it. */
  | { kind: "none"; reason: string; advice?: string };

export function describeConfigSource(source: ConfigSource): string {
  if (source.kind === "work-tree") return "the project's configuration is read from the work tree";
  if (source.kind === "ref") return `the project's configuration is read from ${source.ref} (${source.reason})`;
  return `no project configuration is loaded (${source.reason})${source.advice ? `; pass ${source.advice}` : ""}`;
}

export interface Policy {
  allow: Rule[];
  ask: Rule[];
  deny: Rule[];
  hooks: Hook[];
  extraDirs: string[];
  /** Absent when none is on. */
  outsideBlocks?: OutsideBlocks;
  defaultMode?: Mode;
  bypassDisabled: boolean;
  /** From `allowManagedPermissionRulesOnly`. */
  managedRulesOnly?: true;
  hooksFailOpen: boolean;
  /** The setting that leaves only managed hooks and callbacks on, if one does. */
  onlyManagedHooks?: string;
  /** From `denyInsteadOfPrompting`: a program's `canUseTool` is not asked. */
  neverAsks?: true;
  /** Present if the sandbox is on. In a run, it has also been tried and works. */
  sandbox?: SandboxPolicy;
}

export interface Limits {
  depth: number;
  concurrent: number;
  /** A lower `concurrent` for the agents of one named job. */
  concurrentInJob?: number;
  live: number;
  spawns: number;
  retries: number;
}

export interface Features {
  childInstructions: boolean;
  /** Unset: defer past 30 tools. */
  deferMcpTools?: boolean;
  backgroundByDefault: boolean;
  /** False when `CLAUDE_CODE_DISABLE_BACKGROUND_TASKS` is set. */
  backgroundPins: boolean;
  actorContractModels: string[];
  handoffs: boolean;
  handoffThreshold: number;
}

/** The setting `outputStyle`, and what it adds to the main agent's system prompt. */
export interface OutputStyle {
  name: string;
  text: string;
}

/** A job that a file defines, such as a workflow. A `/NAME` prompt starts it, and so does the tool of its kind. */
export interface NamedJob {
  kind: string;
  name: string;
  description: string;
  /** From the session's folder, if the file lies below it. */
  path: string;
  source: string;
  /** Why it cannot run. It still hides a weaker one of its name, which the user did not mean. */
  problem?: string;
}

/** All that a session knows of its user's files and environment. It holds no secrets. */
export interface Config {
  definitions: Definition[];
  skills: Skill[];
  /** Absent from a run that can start none. */
  namedJobs?: NamedJob[];
  /** What agents start with: `CLAUDE.md` and its kin, their imports, and the rules without `paths`. */
  instructions: string;
  /** The imports in `instructions`. Absent unless some agent has `Read` rules of its own. */
  imports?: Import[];
  /** By agent type. */
  memories: Record<string, { dir: string; text: string }>;
  policy: Policy;
  models: Models;
  mainModel?: string;
  /** The setting `agent`: the main agent of a prompt, unless `--agent` names another. */
  mainAgent?: string;
  outputStyle?: OutputStyle;
  limits: Limits;
  features: Features;
  mcpServers: string[];
  /** Where each setting that is not at its default was set. */
  origins: Record<string, string>;
  /** What a program that embeds deputy has added. */
  embedded: { tools: ExternalTool[]; canAsk: boolean };
}
