/** The files in which Claude Code keeps a session's children. */
import { join } from "node:path";
import { asString, type Fields } from "../../core/data.ts";
import { entriesIn, exists, readText } from "../../host/files.ts";
import { parseLine } from "../../journal/format.ts";
import { damagedTranscript } from "./rows.ts";

export interface ChildFile {
  path: string;
  /** Claude Code's id of the agent. */
  agentId: string;
  /** These two come from the `.meta.json` beside it, which older versions do not write. */
  type?: string;
  callId?: string;
}

export function listChildFiles(sessionPath: string): ChildFile[] {
  const folder = join(sessionPath.replace(/\.jsonl$/, ""), "subagents");
  return exists(folder) ? listBelow(folder) : [];
}

function listBelow(folder: string): ChildFile[] {
  return entriesIn(folder).flatMap(({ name, isDirectory }) => {
    const path = join(folder, name);
    if (isDirectory) return listBelow(path);
    if (!name.startsWith("agent-") || !name.endsWith(".jsonl")) return [];
    const { agentType, toolUseId } = readMeta(path.replace(/\.jsonl$/, ".meta.json"));
    const agentId = name.slice("agent-".length, -".jsonl".length);
    return [{ path, agentId, type: asString(agentType), callId: asString(toolUseId) }];
  });
}

function readMeta(path: string): Fields {
  const meta = exists(path) ? parseLine(readText(path)) : {};
  if (!meta) throw damagedTranscript(`${path}:1`, "this file is not a JSON object");
  return meta;
}
