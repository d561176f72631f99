/** A streamed run gets its prompts as inputs, one after another, and gives a result for each. */
import type { CommandCall } from "../commands/command.ts";
import type { Fields } from "../data.ts";
import type { Block } from "../models/messages.ts";
import type { Mode } from "../permissions/mode.ts";

/** One message of the user. */
export interface UserPrompt {
  /** All its text, which is what hooks see. */
  prompt: string;
  /** What the model gets in place of `prompt`, or after the text of `command`. */
  blocks?: Block[];
  command?: CommandCall;
  /** It is `/clear`. */
  clears?: true;
  /** Why it cannot be run, which is then its result. */
  problem?: string;
  /** The model reads it with the next prompt, and is not asked now. */
  isDeferred?: true;
  /** The sender's id for it. */
  uuid?: string;
  /** Where the sender says that it came from. It is only echoed. */
  origin?: Fields;
}

/** What a program may ask of a streamed run, in the Agent SDK's words. */
export type ControlRequest =
  | { subtype: "interrupt"; cancel_queued?: boolean }
  | { subtype: "set_model"; model?: string | null }
  | { subtype: "set_permission_mode"; mode: Mode }
  | { subtype: "stop_task"; task_id: string }
  | { subtype: "mcp_status" };

export type StreamedInput =
  | ({ type: "prompt" } & UserPrompt)
  | { type: "control"; ticket: string; request: ControlRequest }
  /** No more prompts will come. `problem` is set when that is because the input was malformed. */
  | { type: "close"; problem?: string };
