import type { Config } from "../runs/config.ts";
import { quote } from "../data.ts";
import type { Diagnostic } from "../documents/diagnostic.ts";
import { isEphemeral } from "./dispatch.ts";
import { findModelFacts } from "../models/prices.ts";
import { inherits, resolveRoute } from "../models/route.ts";
import type { Rule } from "../permissions/rule.ts";
import { closest } from "../text/spelling.ts";
import { BUILT_IN_NAMES, isMcpName, mcpName } from "../tools/names.ts";
import { removesTool } from "../permissions/sanitize.ts";
import { OUTPUT_TOOL } from "../tools/specs.ts";
import { WRITE_TOOLS } from "../tools/table.ts";
import type { Definition, FieldName } from "../definitions/definition.ts";
import { findMissingSkills } from "./skills.ts";

type Warning = [field: FieldName, code: string, message: string, fix: string];

/** Agent names that `lint` treats as reviewers. */
const REVIEWER_NAME = /review|audit|critic|judge/i;

/** What would surprise the author of a definition that loads. All are warnings. */
export function lintDefinition(definition: Definition, config: Config): Diagnostic[] {
  const warnings = [
    ...toolWarnings(definition, config),
    ...privilegeWarnings(definition),
    ...referenceWarnings(definition, config),
  ].map(([field, code, message, fix]): Diagnostic => (
    { path: definition.path, line: definition.lines[field] ?? 1, severity: "warning", code, message, fix }
  ));
  return [...warnings, ...findMissingSkills(definition, config, "warning")];
}

/** Whether an agent is there to review, by its name, its `paths` or the setting that lists the `reviewers`. */
export function isReviewer({ name, paths }: Definition, reviewers: readonly string[] = []): boolean {
  return REVIEWER_NAME.test(name) || !!paths?.length ||
    reviewers.some((listed) => listed.toLowerCase() === name.toLowerCase());
}

function* toolWarnings({ tools, disallowedTools, mcpServers }: Definition, config: Config): Generator<Warning> {
  const servers = [...config.mcpServers, ...mcpServers.filter((s) => s.inline).map((s) => s.name)];
  const isKnown = ({ tool }: Rule): boolean =>
    ["*", "mcp__*", OUTPUT_TOOL, ...BUILT_IN_NAMES].includes(tool) ||
    servers.some((server) => `${tool}__`.toLowerCase().startsWith(`${mcpName(server)}__`.toLowerCase()));
  for (const [field, rules] of [["tools", tools ?? []], ["disallowedTools", disallowedTools]] as const) {
    for (const { tool } of rules.filter((rule) => !isKnown(rule))) {
      const meant = closest(tool, BUILT_IN_NAMES);
      yield isMcpName(tool)
        ? [field, "unknown-server", `${tool} is not of any configured MCP server`, "add the server to .mcp.json"]
        : [field, "unknown-tool", `${quote(tool)} is not a tool`, meant ? `did you mean ${meant}?` : "remove it"];
    }
  }
  if (tools?.length && !tools.some((rule) => isKnown(rule) && !removesTool(disallowedTools, rule.tool))) {
    yield [
      "tools",
      "no-tools",
      "nothing in the list is usable, so this agent runs with no tools",
      "list Read, Grep or another tool",
    ];
  }
}

function* privilegeWarnings(definition: Definition): Generator<Warning> {
  const { name, tools, disallowedTools, permissionMode } = definition;
  const writers = [...WRITE_TOOLS, "Bash"].filter((tool) =>
    !removesTool(disallowedTools, tool) &&
    (!tools || removesTool(tools, tool) || (tool !== "Bash" && tools.some((rule) => rule.tool === tool)))
  );
  if (REVIEWER_NAME.test(name) && writers.length) {
    yield [
      "tools",
      "reviewer-can-write",
      `this reviewer can change files with ${writers.join(", ")}`,
      "write tools: Read, Grep, Glob",
    ];
  }
  if (permissionMode === "acceptEdits") {
    yield [
      "permissionMode",
      "widens-mode",
      "permissionMode acceptEdits lets this agent write when its parent may not",
      "use an Edit(path) allow rule",
    ];
  }
  if (permissionMode === "bypassPermissions") {
    yield [
      "permissionMode",
      "widens-mode",
      "permissionMode bypassPermissions is never granted by a definition",
      "remove it",
    ];
  }
  if (isEphemeral(definition) && definition.isolation) {
    yield [
      "isolation",
      "ephemeral",
      "an ephemeral agent cannot have a worktree, so every spawn is refused",
      "remove one of the two",
    ];
  }
  if (isEphemeral(definition) && definition.background) {
    yield ["background", "ephemeral", "an ephemeral agent always runs in the foreground", "remove background"];
  }
}

function* referenceWarnings({ mcpServers, model, body }: Definition, config: Config): Generator<Warning> {
  for (const { name } of mcpServers.filter((server) => !server.inline && !config.mcpServers.includes(server.name))) {
    yield ["mcpServers", "unknown-server", `there is no MCP server ${name}`, "add it to .mcp.json"];
  }
  const { models } = config;
  if (!inherits(model) && !findModelFacts(models.prices, resolveRoute(model, undefined, models).model)) {
    const meant = closest(model, Object.keys({ ...models.defaults, ...models.aliases }));
    yield [
      "model",
      "unknown-model",
      `${quote(model)} is no alias and has no price`,
      meant ? `did you mean ${meant}?` : "add it to deputy.prices",
    ];
  }
  if (!body) {
    yield [
      "name",
      "no-body",
      "the body is empty, so this agent has no instructions",
      "write them below the frontmatter",
    ];
  }
}
