import * as fc from "npm:fast-check@5.0.1";
import { blankDefinition, type Definition, GENERAL } from "../core/definitions/definition.ts";
import { FORK } from "../core/agents/dispatch.ts";
import { type Mode, MODES } from "../core/permissions/mode.ts";
import { parseRule, type Rule } from "../core/permissions/rule.ts";
import { SEVERITIES, type Verdict } from "../review/core/verdict.ts";
import { TOOLS } from "../core/tools/table.ts";

/** Few names, some alike but for case and some reserved, so that collisions are common. */
export const agentName: fc.Arbitrary<string> = fc.constantFrom(
  "scout",
  "Scout",
  "critic",
  "fixer",
  "my agent",
  "explore",
  FORK,
  GENERAL,
);

/** A `subagent_type` as a model might give it. */
export const requestedType: fc.Arbitrary<string | undefined> = fc.oneof(
  agentName,
  agentName.map((name) => `kit:${name}`),
  agentName.map((name) => name.toUpperCase()),
  fc.constantFrom(undefined, "", " "),
  fc.string(),
);

/** The name of a built-in tool, or of a made-up MCP tool. */
export const toolName: fc.Arbitrary<string> = fc.constantFrom(
  ...Object.keys(TOOLS),
  "mcp__kit__shout",
  "mcp__kit__reverse",
  "mcp__db__query",
);

/** The text of a well-formed rule or tool-list entry. */
export const ruleText: fc.Arbitrary<string> = fc.oneof(
  toolName,
  fc.constantFrom("mcp__kit", "mcp__kit__*", "Task", "NoSuchTool", "Agent(scout)", "Agent(critic, fixer)"),
  fc.constantFrom("git *", "git push:*", "npm test", "rm *", "mkdir *").map((command) => `Bash(${command})`),
  fc.tuple(fc.constantFrom("Read", "Edit"), fc.constantFrom("src/**", ".env", "/tests/**", "*.md")).map((
    [tool, path],
  ) => `${tool}(${path})`),
);

/** A `ruleText`, parsed. */
export const rule: fc.Arbitrary<Rule> = ruleText.map((text) => {
  const parsed = parseRule(text);
  if ("error" in parsed) throw new Error(`${text} ${parsed.error}`);
  return parsed;
});

/** Any permission mode. */
export const mode: fc.Arbitrary<Mode> = fc.constantFrom(...MODES);

/** An agent of a project or of the plugin `kit`, with random tool lists, mode and lane. */
export const definition: fc.Arbitrary<Definition> = fc.record({
  name: agentName,
  isPlugin: fc.boolean(),
  tools: fc.option(fc.array(rule, { maxLength: 5 })),
  disallowedTools: fc.array(rule, { maxLength: 2 }),
  permissionMode: fc.option(mode, { nil: undefined }),
  background: fc.option(fc.boolean(), { nil: undefined }),
  ephemeral: fc.option(fc.boolean(), { nil: undefined }),
}).map(({ name, isPlugin, ...rest }) => ({
  ...blankDefinition(isPlugin ? `kit:${name}` : name, isPlugin ? "plugin" : "project", `${name}.md`),
  description: `The ${name}.`,
  body: `You are the ${name}.`,
  ...rest,
}));

/** Definitions with distinct names, as a session has them. */
export const definitions: fc.Arbitrary<Definition[]> = fc.uniqueArray(definition, {
  selector: ({ name }) => name,
  maxLength: 6,
});

/** A reviewer's verdict. Its findings have few places and notes, so that duplicates are common. */
export const verdict: fc.Arbitrary<Verdict> = fc.record({
  approve: fc.boolean(),
  findings: fc.array(fc.record({
    file: fc.constantFrom("a.ts", "src/b.ts"),
    line: fc.integer({ min: 1, max: 3 }),
    severity: fc.constantFrom(...SEVERITIES),
    note: fc.constantFrom("Off by one.", "off by one", "Leaks a handle."),
  })),
});
