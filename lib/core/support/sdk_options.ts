import { type Row, rows } from "./row.ts";

export const INERT_SDK_OPTIONS = [
  // These say how to start a process and pass it the options, and no process is started.
  ...["executable", "mcpServersDelivery", "pathToClaudeCodeExecutable", "pluginDelivery", "settingsDelivery"] as const,
  // These need a person.
  ...["askWhenAutoModeCannotCheck", "onUserDialog", "promptSuggestions", "supportedDialogKinds", "toolConfig"] as const,
  "perTaskStopAffordance",
  // deputy always does this.
  "forwardSubagentText",
] as const;

/** The keys of the Agent SDK's `Options` that deputy does not honour. The others are in `OPTION_ROWS`. */
export const SDK_OPTION_ROWS: Record<string, Row> = {
  ...rows("inert", INERT_SDK_OPTIONS),
  ...rows("refused", "executableArgs spawnClaudeCodeProcess", {
    harmless: [[]],
    reason: "a session runs in this process",
  }),
  ...rows("refused", "extraArgs", {
    harmless: [{}],
    reason: "there is no command line; use deputy's own options, such as record",
  }),
  ...rows("refused", "betas", { harmless: [[]], reason: "set anthropic-beta in ANTHROPIC_CUSTOM_HEADERS" }),
  ...rows("refused", "taskBudget", { reason: "use maxBudgetUsd" }),
  ...rows("refused", "managedSettings", { reason: "use settings" }),
  ...rows("refused", "projectConfigRoot", { reason: "use cwd or configRef" }),
  ...rows("refused", "permissionPromptToolName", { reason: "use canUseTool" }),
  ...rows("refused", "planModeInstructions", { reason: "use systemPrompt" }),
  ...rows("refused", "toolAliases", {
    harmless: [{}],
    reason: "put the built-in tool in disallowedTools, and offer your own",
  }),
  ...rows("refused", "resumeDropsTurn resumeSessionAt", { reason: "resume takes a whole session" }),
  ...rows("refused", "loadTimeoutMs sessionStore sessionStoreFlush", {
    reason: "use record, which writes the journal to a file",
  }),
  ...rows("refused", "enableFileCheckpointing", { harmless: [false], reason: "files cannot be rewound" }),
  ...rows("refused", "agentProgressSummaries", { harmless: [false], reason: "the stream has no such events" }),
  ...rows("refused", "onElicitation", { reason: "an MCP server cannot ask for input" }),
};
