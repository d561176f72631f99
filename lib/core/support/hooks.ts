import { HOOK_EVENTS } from "../hooks/config.ts";
import { type Row, rows } from "./row.ts";

/** The reader of hooks warns of every event that deputy does not fire. Those that guard something are refused too. */
export const HOOK_EVENT_ROWS: Record<string, Row> = {
  ...rows(
    "warned",
    `PostToolBatch Notification StopFailure Interrupt PostCompact PreModelSwitch PostModelSwitch PermissionRequest
    PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange
    WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged DirectoryAdded MessageDisplay`,
  ),
  ...rows("refused", "UserPromptExpansion PreSkillShellCommand", { needs: ["skills"] }),
  ...rows("honoured", HOOK_EVENTS.join(" ")),
};

/** The fields of one hook. The refused ones belong to the type `mcp_tool`. */
export const HOOK_FIELD_ROWS: Record<string, Row> = {
  ...rows(
    "honoured",
    "type command args if shell timeout onFailure once async asyncRewake prompt model continueOnBlock url headers " +
      "allowedEnvVars",
  ),
  ...rows("inert", "statusMessage"),
  ...rows("refused", "server tool input"),
};
