/** The debug log: a line for each effect as it starts and ends. It names things, and holds no prompts or outputs. */
import type { Outcome, Request } from "../core/runs/effects.ts";
import type { Line } from "../core/runs/history.ts";
import type { Start } from "../core/runs/start.ts";

export type DebugCategory = "config" | "api" | "tools" | "hooks" | "mcp";
export type Debug = (category: DebugCategory, text: string) => void;

/** Logs what the run starts from, and returns what logs the lines of its journal. */
export function startDebugLog({ sessionId, folder, config }: Start, debug: Debug): (line: Line) => void {
  debug("config", `session ${sessionId} in ${folder}`);
  for (const { name, source } of config.definitions) debug("config", `agent ${name} (${source})`);
  for (const [setting, origin] of Object.entries(config.origins)) debug("config", `${setting} is set by ${origin}`);
  const categories = new Map<string, DebugCategory>();
  return (line) => {
    if (line.type === "ask") {
      const [category, subject] = describe(line.request as Request) ?? [];
      if (!category) return;
      categories.set(line.key, category);
      debug(category, `${line.key} started: ${subject}`);
    }
    if (line.type === "got") {
      const category = categories.get(line.key);
      if (category) debug(category, `${line.key} ended at ${line.at} ms: ${describeOutcome(line.outcome)}`);
      categories.delete(line.key);
    }
  };
}

function describe(request: Request): [DebugCategory, string] | undefined {
  switch (request.kind) {
    case "model":
      return ["api", `${request.model} on ${request.provider}`];
    case "tool":
      return [request.mcp ? "mcp" : "tools", request.tool];
    case "hook":
      return ["hooks", `${request.hook.event} hook`];
    case "mount":
      return ["mcp", `connecting ${request.servers.map(({ name }) => name).join(", ")}`];
  }
}

function describeOutcome(outcome: Outcome): string {
  if ("cancelled" in outcome) return "cancelled";
  if ("fault" in outcome) return outcome.fault;
  if ("reply" in outcome) return String(outcome.reply.stop_reason);
  if ("failure" in outcome && typeof outcome.failure === "object") return outcome.failure.message;
  return "isError" in outcome && outcome.isError ? "error" : "done";
}
