import { type Row, rows } from "./row.ts";

/** The fields of the Agent SDK's `initialize` request. One that is not here gets a warning. */
export const INITIALIZE_ROWS: Record<string, Row> = {
  ...rows(
    "honoured",
    `subtype agents systemPrompt appendSystemPrompt hooks jsonSchema mcpServers sdkMcpServers sdkMcpServerConfigs
    settings plugins skills title disallowedTools additionalDirectories forwardSubagentText`,
  ),
  // These need a person, describe the program, or ask for what deputy always does.
  ...rows(
    "inert",
    `agentSdkVersion sdkMcpServerManifests sdkMcpServerManifestsOrigin forwardNestedSubagentToolCalls
    promptSuggestions supportedDialogKinds perTaskStopAffordance askWhenAutoModeCannotCheck offersBypassSwitchBack`,
  ),
  ...rows("warned", "planModeInstructions systemPromptSnapshot appendSubagentSystemPrompt excludeDynamicSections", {
    reason: "the system prompt is built as usual",
  }),
  ...rows("warned", "agentProgressSummaries", { reason: "the stream has no such events" }),
  ...rows("warned", "rapidFollowupPreempt", { reason: "prompts are answered in the order that they come" }),
  ...rows("warned", "webSearchIsolationExemptMcpServers", { reason: "the run goes on without it" }),
  ...rows("refused", "toolAliases", { reason: "deny the tool, and offer the other under its own name" }),
  ...rows("refused", "managedSettings", { reason: "use settings" }),
  ...rows("refused", "workspaceTrust", { reason: "use settingSources" }),
  ...rows("refused", "codeRunningMcpTools keepsBypassHeld", { reason: "use permission rules" }),
};
