/** Runs: what one starts from, the effects that it requests, and the events and history that it leaves. */
import type { Config, ConfigSource, Sources } from "./config.ts";
import type { Denial } from "./events.ts";
import type { Charge } from "./history.ts";
import type { Nanos } from "../models/usage.ts";
import type { OwnPaths } from "../sandbox/agent_plan.ts";
import type { Job } from "./job.ts";
import type { Options } from "./options.ts";
import type { SavedAgent } from "./profile.ts";

/** Everything that a session starts from: the first line of its journal. */
export interface Start<J extends Job = Job> {
  /** Present when this was converted from another program's recording. `version` is then that program's. */
  recordedBy?: string;
  version: string;
  sessionId: string;
  /** Counts the runs of one session, from 1. */
  run: number;
  /** Milliseconds since 1970. Every other time in a journal counts from here, and only while a process runs. */
  startedAt: number;
  /** The root of the repository, or `cwd` outside one. */
  root: string;
  cwd: string;
  home: string;
  /** Where the session keeps transcripts and patches. */
  folder: string;
  /** Present when commands are sandboxed. */
  ownPaths?: OwnPaths;
  /** The model's turns come from a script. */
  scripted: boolean;
  /** Where the default provider's API key comes from. */
  apiKeySource?: "ANTHROPIC_API_KEY" | "apiKeyHelper" | "none";
  plugins?: { name: string; path: string }[];
  /** Its `assistant` events are shown with the empty fields that the Agent SDK's typings require, which are not stored. */
  completesMessages: boolean;
  /** Other sessions spend from its cap too, so the host grants each request its money. */
  sharesBudget?: true;
  job: J;
  options: Options;
  sources: Sources;
  /** Absent from the journals of 0.2 and earlier. */
  configSource?: ConfigSource;
  config: Config;
  /** The agents that an earlier run of this session left. */
  earlier: SavedAgent[];
  /** What the interrupted run had used, when this run resumes it from stored history. */
  carried?: { elapsedMs: number; charges: Charge[]; held?: Nanos; denials: Denial[] };
}
/** @limit Input: A prompt may have {value}. */
export const MAX_PROMPT_CHARS = 16 * 2 ** 20;

/** Where an agent's messages are written for hooks to read. */
export function transcriptPath({ folder }: Pick<Start, "folder">, agentId: string): string {
  return `${folder}/agents/${agentId}.jsonl`;
}

/** Whether this is the first run of the session to start its job. */
export function isFirstRun({ earlier }: Pick<Start, "earlier">): boolean {
  return earlier.every(({ history, unfinished }) => unfinished && !history.length);
}
