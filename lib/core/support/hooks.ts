import { type Row, rows } from "./row.ts";

/** The reader of hooks warns of every event that deputy does not fire. Those that guard something are refused too. */
export const HOOK_EVENT_ROWS: Record<string, Row> = {
  ...rows(
    "honoured",
    `PreToolUse PostToolUse PostToolUseFailure PostToolBatch PermissionRequest SubagentStart SubagentStop Stop
    SessionStart SessionEnd UserPromptSubmit PreCompact`,
  ),
  ...rows(
    "warned",
    `Notification StopFailure Interrupt PostCompact PreModelSwitch PostModelSwitch
    PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange
    WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged DirectoryAdded MessageDisplay`,
  ),
  ...rows("refused", "UserPromptExpansion PreSkillShellCommand", { needs: ["skills"] }),
};

/** The fields of one hook. The refused ones belong to the type `mcp_tool`. */
export const HOOK_FIELD_ROWS: Record<string, Row> = {
  ...rows("honoured", "type if timeout onFailure once command args shell async asyncRewake"),
  ...rows("honoured", "prompt model continueOnBlock url headers allowedEnvVars"),
  ...rows("inert", "statusMessage description"),
  ...rows("refused", "server tool input"),
};

/** A refused type stops only a run that its hook could restrict. */
export const HOOK_TYPE_ROWS: Record<string, Row> = {
  ...rows("honoured", "command http prompt"),
  ...rows("refused", "agent mcp_tool"),
};
