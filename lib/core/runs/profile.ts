import type { ServerRef } from "../tools/names.ts";
import type { LastingState, RunState } from "./history.ts";
import type { Hook } from "../hooks/config.ts";
import type { Message, ToolResult } from "../models/messages.ts";
import type { Route } from "../models/route.ts";
import type { JsonSchema } from "../schemas/output.ts";
import type { ToolLists } from "../permissions/sanitize.ts";
import type { Mode } from "../permissions/mode.ts";

/** What an agent is. It is fixed at the spawn, and a later process that continues the agent keeps it. */
export interface Profile {
  type: string;
  /** The body, then its skills and memory. */
  persona: string;
  instructions: string;
  route: Route;
  maxTurns?: number;
  schema?: JsonSchema;
  /** Tools that its requests list although it may not call them, so that it shares a cache entry with others. */
  listedOnly?: string[];
  /** Takes the place of its definition's tool lists. */
  lists?: ToolLists;
  /** For a step of a named job: what tells its task from others, and how it is shown. */
  step?: { key: string; label?: string; phase?: string };
  /** The mode that its definition asks for. The one that it gets also depends on its parent's. */
  mode?: Mode;
  /** From its own frontmatter and its ancestors'. */
  hooks: Hook[];
  /** Set for an ephemeral. */
  ttlMs?: number;
  autoReleaseMs?: number;
  isolated: boolean;
  memoryDir?: string;
  /** The servers that live as long as it runs. */
  servers: ServerRef[];
}

/** An agent as one run leaves it to the next. */
export interface SavedAgent extends LastingState {
  id: string;
  /** The messages that its model sees. */
  history: Message[];
  /** How much longer it may stay idle; absent for no limit. At 0 it is released. */
  idleLeftMs?: number;
  /** Present when the next run finishes this one, and the agent took part in it. */
  unfinished?: UnfinishedAgent;
}

/** How far an agent had come in a run that did not end. */
export interface UnfinishedAgent {
  state: RunState;
  /** The `Agent` call that spawned it in that run. */
  spawnCallId?: string;
  /** The stop reason of its last response, and the results of those of its calls that had ended. */
  stop: string | null;
  results: ToolResult[];
}
