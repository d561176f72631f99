import type { Vocabulary } from "../definitions/frontmatter.ts";

/** The fields that a command's listing needs. Only these are read at the start of a run. */
export const LISTED_FIELDS = ["name", "description", "when_to_use", "disable-model-invocation", "user-invocable"];
/** The fields that are read when it runs. */
export const RUN_FIELDS = [
  ...["allowed-tools", "disallowed-tools", "arguments", "hooks"],
  ...["model", "effort", "context", "agent", "shell"],
];
/** Fields that deputy does not support, with what happens in their place. */
export const WARNED_FIELDS: Record<string, string> = {
  paths: "the command is offered whatever files are read",
  background: "the caller waits for the command",
  tools: "write allowed-tools to pre-approve, or disallowed-tools to deny",
};
/** A misspelling of one of these would lose a restriction. */
export const RESTRICTING_FIELDS = ["disable-model-invocation", "disallowed-tools", "user-invocable", "hooks"];

function spellingOf(key: string): string {
  return key.toLowerCase().replace(/[_ -]/g, "");
}

const FIELDS_BY_SPELLING = new Map([
  ...[...LISTED_FIELDS, ...RUN_FIELDS, ...Object.keys(WARNED_FIELDS)].map((name) => [spellingOf(name), name] as const),
  ["userinvokable", "user-invocable"],
]);

/** Any other key, such as `argument-hint` or `license`, is for people, and its value is never parsed. */
export const COMMAND_VOCABULARY: Vocabulary = {
  fieldMeant: (key) => FIELDS_BY_SPELLING.get(spellingOf(key)),
  prose: ["description", "when_to_use"],
  restricting: [...RESTRICTING_FIELDS, "allowed-tools"],
};
