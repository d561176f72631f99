import type { Vocabulary } from "../definitions/frontmatter.ts";
import { COMMAND_FIELD_ROWS } from "../support/command_fields.ts";
import { normalizeKey } from "../text/spelling.ts";

/** An inert field, such as `argument-hint`, is for people, and its value is never parsed. */
export const FIELD_NAMES = Object.entries(COMMAND_FIELD_ROWS).filter(([, { status }]) => status !== "inert").map((
  [name],
) => name);
/** The fields that a command's listing needs. Only these are read at the start of a run. */
export const LISTED_FIELDS = ["name", "description", "when_to_use", "disable-model-invocation", "user-invocable"];
/** A misspelling of one of these would lose a restriction. */
export const RESTRICTING_FIELDS = ["disable-model-invocation", "disallowed-tools", "user-invocable", "hooks"];

export function isWarned(field: string | undefined): boolean {
  return COMMAND_FIELD_ROWS[field ?? ""]?.status === "warned";
}

const FIELDS_BY_SPELLING = new Map([
  ...FIELD_NAMES.map((name) => [normalizeKey(name), name] as const),
  ["userinvokable", "user-invocable"],
]);

export const COMMAND_VOCABULARY: Vocabulary = {
  fieldMeant: (key) => FIELDS_BY_SPELLING.get(normalizeKey(key)),
  prose: ["description", "when_to_use"],
  restricting: [...RESTRICTING_FIELDS, "allowed-tools"],
};
