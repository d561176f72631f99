import { type CheckResult, failed, passed } from "./core/diagnosis.ts";
import { FIXES } from "./core/fixes.ts";
import { type ServerInUse, serversInUse } from "./core/targets.ts";
import type { Outcome } from "../core/runs/effects.ts";
import { plural } from "../core/text/plain.ts";
import type { Host } from "../host/host.ts";
import { type Check, diagnose } from "./check.ts";

export const checkServers: Check = (_, project) => {
  if (!project) return [];
  return serversInUse(project).map((use) => {
    const { name, inline } = use.server;
    const subject = inline ? `MCP server ${name} (${inline.definition})` : `MCP server ${name}`;
    return diagnose(subject, FIXES.server, () => listTools(use, project.host));
  });
};

async function listTools({ server, missingAt }: ServerInUse, host: Host): Promise<CheckResult> {
  if (missingAt) return failed(`${missingAt} names it, but nothing configures it`, FIXES.missingServer);
  const outcome = await host.perform({ kind: "mount", servers: [server] }) as Outcome<"mount">;
  if ("fault" in outcome) return failed(outcome.fault, FIXES.server);
  if ("cancelled" in outcome) return failed("its start was cancelled", FIXES.server);
  const { tools, failed: [failure] } = outcome;
  if (failure) return failed(failure.cause, FIXES.server);
  return passed(plural(tools.length, "tool"));
}
