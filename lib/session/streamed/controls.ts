import { mainProfile } from "../../core/agents/profile.ts";
import type { Fields } from "../../core/data.ts";
import { modelRefusal } from "../../core/models/lists.ts";
import { mainDefinition } from "../../core/agents/named.ts";
import type { ControlRequest } from "../../core/runs/streamed.ts";
import { say } from "../../core/text/wording.ts";
import type { Run } from "../run.ts";
import { applyUpdate } from "./permission_updates.ts";

export type ControlOutcome = { value: Fields } | { error: string };

/** Carries out the requests that do not touch the queue of prompts. */
export async function control(
  run: Pick<Run, "start" | "tree" | "model" | "toolbox" | "control">,
  request: Exclude<ControlRequest, { subtype: "interrupt" }>,
): Promise<ControlOutcome> {
  switch (request.subtype) {
    case "set_model":
      return setModel(run, request.model ?? undefined);
    case "set_permission_mode": {
      const error = applyUpdate(run, { type: "setMode", mode: request.mode });
      return error ? { error } : { value: { mode: request.mode } };
    }
    case "stop_task": {
      const id = request.task_id;
      if (!run.tree.get(id)?.parent) return { error: say("noSuchAgent", { id }) };
      const { text, isError } = await run.control.stop("operator", id);
      return isError ? { error: text } : { value: {} };
    }
    case "mcp_status":
      return { value: { mcpServers: run.start.config.mcpServers.map((name) => run.toolbox.describeServer(name)) } };
  }
}

/** Without a name, the main agent goes back to the model that its settings give it. */
function setModel(
  { start, tree: { main }, model }: Pick<Run, "start" | "tree" | "model">,
  name?: string,
): ControlOutcome {
  const options = { ...start.options, model: name };
  const { route } = mainProfile(mainDefinition(start), options, start.config);
  const error = modelRefusal(route, start.config.models) ?? model.checkRoute(route)?.message;
  if (error) return { error };
  start.options = options;
  main.update({ profile: { ...main.state.profile, route } });
  return { value: {} };
}
