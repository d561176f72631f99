// Late instructions are those that an agent gets with a tool result, once it reads or edits a file that they are about.

import type { Guideline } from "../instructions/guideline.ts";
import { GENERAL } from "../definitions/definition.ts";
import { isText, isToolResult, type Message, resultText } from "../models/messages.ts";
import type { Lineage } from "./agent_scope.ts";
import type { Config } from "../runs/config.ts";
import { say } from "../text/wording.ts";
import { builtInTool } from "../tools/table.ts";

/** Whether `tool` reads or edits one file. A search does neither. */
export function opensFile(tool: string): boolean {
  return builtInTool(tool)?.pathParameter === "file_path";
}

/** False when `omitClaudeMd` or `deputy.childInstructions` withholds them from the last agent of `lineage`. */
export function getsInstructions(lineage: Lineage, config: Pick<Config, "definitions" | "features">): boolean {
  const child = lineage.slice(1).at(-1);
  if (!child) return true;
  const { type } = child.profile;
  const definition = config.definitions.find(({ name }) => name === type);
  if (!definition && type !== GENERAL) return getsInstructions(lineage.slice(0, -1), config);
  return config.features.childInstructions && !definition?.omitClaudeMd;
}

/** Looks for the whole of `note`, so that a file which imitates its heading cannot keep the text from the model. */
export function holdsNote(messages: readonly Message[], note: string): boolean {
  return messages.some(({ content }) =>
    content.some((block) => isToolResult(block) && resultText(block).includes(note))
  );
}

/** Whether the agent's first message already contains `guideline`. */
export function isInBrief([first]: readonly Message[], { path, text }: Guideline): boolean {
  const note = say("guideline", { path, text });
  return !!first?.content.some((block) => isText(block) && block.text.includes(note));
}
