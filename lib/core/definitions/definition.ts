// This folder turns agent files (`.claude/agents/*.md`) into definitions. frontmatter.ts splits a file, fields.ts reads
// each field, parse.ts joins the two, and catalog.ts picks one definition for each name.

import type { Hook } from "../hooks/config.ts";
import type { Effort } from "../models/route.ts";
import type { JsonSchema } from "../schemas/output.ts";
import type { Mode } from "../permissions/mode.ts";
import { normalizeKey } from "../text/spelling.ts";
import type { ToolLists } from "../permissions/sanitize.ts";

export type Source = "bundled" | "user" | "project" | "flag" | "plugin";
export type MemoryScope = "user" | "project" | "local";

/** An agent file, checked. It holds no secrets, so a journal can keep it. */
export interface Definition extends ToolLists {
  /** The type; `plugin:agent` for a plugin's. */
  name: string;
  description: string;
  source: Source;
  path: string;
  /** The line of each field that the file sets. */
  lines: Partial<Record<FieldName, number>>;
  body: string;
  model?: string;
  effort?: Effort;
  maxTurns?: number;
  permissionMode?: Mode;
  hooks: Hook[];
  background?: boolean;
  ephemeral?: boolean;
  ephemeralTtlMs?: number;
  autoReleaseMs?: number;
  isolation?: "worktree";
  skills: string[];
  memory?: MemoryScope;
  mcpServers: { name: string; inline: boolean }[];
  initialPrompt?: string;
  omitClaudeMd?: boolean;
  outputSchema?: JsonSchema;
  /** Globs of the files that it gets as a reviewer. Without any, it gets all. */
  paths?: string[];
}

export const FIELD_NAMES = [
  "name",
  "description",
  "tools",
  "disallowedTools",
  "model",
  "effort",
  "maxTurns",
  "permissionMode",
  "hooks",
  "background",
  "ephemeral",
  "ephemeralTtlMs",
  "autoReleaseMs",
  "isolation",
  "skills",
  "memory",
  "mcpServers",
  "initialPrompt",
  "omitClaudeMd",
  "outputSchema",
  "paths",
] as const;
export type FieldName = typeof FIELD_NAMES[number];

/** The fields that limit an agent. A key that was meant as one of them is never passed over. */
export const RESTRICTING_FIELDS: readonly FieldName[] = [
  "tools",
  "disallowedTools",
  "permissionMode",
  "maxTurns",
  "isolation",
  "hooks",
];

const FIELDS_BY_SPELLING = new Map(FIELD_NAMES.map((name) => [normalizeKey(name), name]));

/** The field that a key stands for, ignoring case and separators. */
export function fieldMeant(key: string): FieldName | undefined {
  return FIELDS_BY_SPELLING.get(normalizeKey(key));
}

export function blankDefinition(name: string, source: Source, path: string): Definition {
  const lists = { tools: null, disallowedTools: [], hooks: [], skills: [], mcpServers: [] };
  return { name, description: "", source, path, lines: {}, body: "", ...lists };
}

/** `PATH:LINE` of a field. */
export function locateField(definition: Definition, field: FieldName): string {
  return `${definition.path}:${definition.lines[field] ?? 1}`;
}

export const GENERAL = "general-purpose";
