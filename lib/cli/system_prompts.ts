import { resolve } from "node:path";
import type { Options } from "../core/runs/options.ts";
import { readText } from "../host/files.ts";
import type { SharedFlags } from "./flags.ts";
import type { Io } from "./io.ts";
import type { Startup } from "./startup.ts";

/** What the flags put in the system prompt, as text or from files. An appended file follows the appended text. */
export async function readSystemPrompts(
  flags: SharedFlags,
  io: Io,
  startup?: Startup,
): Promise<Pick<Options, "systemPrompt" | "appendSystemPrompt">> {
  const readPromptFile = async (file: string): Promise<string> => {
    const path = resolve(io.cwd, file);
    await startup?.readPipes([path]);
    return readText(path, file).replaceAll("\r\n", "\n").trim();
  };
  const { systemPrompt, systemPromptFile, appendSystemPrompt, appendSystemPromptFile } = flags;
  return {
    systemPrompt: systemPromptFile ? await readPromptFile(systemPromptFile) : systemPrompt,
    appendSystemPrompt: appendSystemPromptFile
      ? [appendSystemPrompt, await readPromptFile(appendSystemPromptFile)].filter(Boolean).join("\n\n")
      : appendSystemPrompt,
  };
}
