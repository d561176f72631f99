/** Writes docs/reference.md: the prose of template.md, with each `{{name}}` filled in from the code. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { EXIT_MEANINGS } from "../../lib/cli/exit_codes.ts";
import { RESTRICTING_FIELDS } from "../../lib/core/definitions/definition.ts";
import { PRICES } from "../../lib/core/models/prices.ts";
import { DEFAULT_MODELS, EFFORTS } from "../../lib/core/models/route.ts";
import { COMMAND_FIELD_ROWS } from "../../lib/core/support/command_fields.ts";
import { HOOK_FIELD_ROWS, HOOK_TYPE_ROWS } from "../../lib/core/support/hooks.ts";
import { namesWith } from "../../lib/core/support/row.ts";
import { VARIABLE_ROWS } from "../../lib/core/support/variables.ts";
import { type Tool, TOOLS } from "../../lib/core/tools/table.ts";
import { REVIEW_FINDING } from "../../lib/review/core/findings/findings.ts";
import { ROOT } from "../shell.ts";
import { formatCommands, formatProjectOptions, formatQueryOptions, formatSharedFlags } from "./commands.ts";
import { type Member, parseSource, readMembers } from "./comments.ts";
import { formatMembers, formatNames } from "./lists.ts";
import { formatSettings } from "./settings.ts";
import { findTags, formatLimits } from "./tags.ts";

export const PAGE: string = join(ROOT, "docs/reference.md");

function formatTools(): string {
  return Object.entries<Tool>(TOOLS).map(([name, { aliases, input_schema: { properties, required = [] } }]) => {
    const parameters = Object.keys(properties).map((key) => required.includes(key) ? key : `${key}?`);
    const alias = aliases ? ` (${formatNames(aliases)})` : "";
    return `- \`${name}\`${alias}${parameters.length ? `: ${formatNames(parameters)}` : ""}`;
  }).join("\n");
}

function formatModels(): string {
  return Object.entries(DEFAULT_MODELS).map(([alias, id]) => {
    const facts = PRICES[id];
    if (!facts) throw new Error(`${id} has no price`);
    const { input, output, cacheRead, long } = facts;
    const dearer = long
      ? `; above ${long.above.toLocaleString("en-US")} prompt tokens, ${long.input}, ${long.output}, ${long.cacheRead}`
      : "";
    return `- \`${alias}\` is \`${id}\`: ${input}, ${output}, ${cacheRead}${dearer}.`;
  }).join("\n");
}

function buildBlocks(): Record<string, string> {
  const limits = formatLimits(findTags("limit"));
  const variables = findTags("variable").map(({ text }) => `- ${text}`).join("\n");
  const events = parseSource("lib/core/runs/events.ts");
  const nameAll = (members: Member[]): string => formatNames(members.map(({ name }) => name));
  return {
    commands: formatCommands(),
    sharedFlags: formatSharedFlags(),
    queryOptions: formatQueryOptions(),
    projectOptions: formatProjectOptions(),
    exitCodes: Object.entries(EXIT_MEANINGS).map(([code, meaning]) => `- **${code}**: ${meaning}.`).join("\n"),
    settings: formatSettings(),
    providerKeys: nameAll(readMembers(parseSource("lib/core/settings/provider_entry.ts"), "PROVIDER")),
    priceKeys: nameAll(readMembers(parseSource("lib/core/settings/schema.ts"), "DEPUTY_SETTINGS", "prices")),
    serverKeys: nameAll(readMembers(parseSource("lib/core/definitions/mcp_servers.ts"), "SERVER_KEYS")),
    variables,
    otherVariables: formatNames(
      namesWith("honoured", VARIABLE_ROWS).filter((name) => !(variables + limits).includes(`\`${name}\``)),
    ),
    limits,
    agentFields: formatMembers(readMembers(parseSource("lib/core/definitions/fields.ts"), "FIELD_READERS")),
    restrictingFields: formatNames(RESTRICTING_FIELDS),
    commandFields: formatNames(namesWith("honoured", COMMAND_FIELD_ROWS)),
    tools: formatTools(),
    hookEvents: formatMembers(readMembers(parseSource("lib/core/hooks/config.ts"), "HOOK_EVENTS")),
    hookInput: nameAll(readMembers(parseSource("lib/core/agents/hook_input.ts"), "buildHookInput")),
    hookTypes: formatNames(namesWith("honoured", HOOK_TYPE_ROWS)),
    hookFields: formatNames(namesWith("honoured", HOOK_FIELD_ROWS)),
    models: formatModels(),
    efforts: formatNames(EFFORTS),
    result: formatMembers([...readMembers(events, "Result"), ...readMembers(events, "Stamped")]),
    subtypes: nameAll(readMembers(events, "Subtype")),
    agentRow: nameAll(readMembers(events, "AgentRow")),
    statuses: nameAll(readMembers(events, "AgentStatus")),
    denial: nameAll(readMembers(events, "Denial")),
    review: nameAll(readMembers(parseSource("lib/review/core/job.ts"), "ReviewSummary")),
    finding: formatNames(Object.keys(REVIEW_FINDING.entries)),
    systemEvents: nameAll(readMembers(events, "SystemEvent", "subtype")),
  };
}

export function generateReference(): string {
  const blocks = buildBlocks();
  const page = Deno.readTextFileSync(join(ROOT, "scripts/reference/template.md")).replace(
    /\{\{(\w+)\}\}/g,
    (_, name) => {
      const block = blocks[name];
      if (!block) throw new Error(`there is nothing to put in place of {{${name}}}`);
      return block;
    },
  );
  return execFileSync(Deno.execPath(), ["fmt", "--ext", "md", "-"], { cwd: ROOT, input: page, encoding: "utf8" });
}

if (import.meta.main) Deno.writeTextFileSync(PAGE, generateReference());
