import type { CommandCall } from "../commands/command.ts";
import type { Route } from "../models/route.ts";
import type { Start } from "./start.ts";

/** What a run is for, as its journal stores it. Each kind of job adds its own fields. */
export interface Job {
  kind: string;
  /** Its prompts come as inputs while it runs. */
  streamed?: true;
  /** The command that its prompt names. */
  command?: CommandCall;
}

/** A run that is about to start. */
export type RunPlan<J extends Job = Job> = Pick<Start<J>, "job" | "options" | "config" | "earlier" | "sources">;

/** The part of a kind of job that needs no I/O. `JobKind` in `lib/run/job_kind.ts` is the whole record. */
export interface JobRules<J extends Job = Job> {
  /**
   * What agent 0 is: the `main` agent, which a model drives; a `coordinator` with no model, which gives tasks to others;
   * or `unchanged` from the session's last run, as when the job only addresses a child.
   */
  root: "main" | "coordinator" | "unchanged";
  /** The most that its agents can have. `read` means no shell, skill, MCP server or child. */
  tools: "all" | "read" | "none";
  /** It sends no request, so no setting about requests stops it. */
  asksNoModel?: true;
  /** The flag that chooses its model, if that is not `--model`. */
  modelFlag?: string;
  /** The routes that it will use, whatever a model decides. Throws `BadInput` if the job could not be done. */
  listRoutes(plan: RunPlan<J>, main: Route): Route[];
  /** The types of the agents that it starts by itself. */
  listAgentTypes?(job: J): string[];
  /** The paths and ids in the job that redaction must leave as they are. */
  listNames?(job: J): unknown;
}
