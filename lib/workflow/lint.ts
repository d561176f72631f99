import { resolveAgentType } from "./core/agent_call.ts";

import type { Diagnostic } from "../core/documents/diagnostic.ts";

import type { Definition } from "../core/definitions/definition.ts";

import type { Config } from "../core/runs/config.ts";

import { readWorkflowFiles, type WorkflowFile } from "./files.ts";

/** The faults of scripts, and each literal `agentType` that names no agent. `others` are agents that lint was given. */
export async function lintWorkflows(
  files: readonly WorkflowFile[],
  config: Config,
  others: readonly Definition[] = [],
): Promise<Diagnostic[]> {
  const definitions = [...others, ...config.definitions];
  return (await readWorkflowFiles(files)).flatMap(({ job: { path }, agentTypes, diagnostics }) => [
    ...diagnostics,
    ...agentTypes.flatMap(({ type, line }): Diagnostic | [] => {
      const dispatch = resolveAgentType(type, definitions);
      return "error" in dispatch ? { path, line, severity: "error", code: "workflow", message: dispatch.error } : [];
    }),
  ]);
}
