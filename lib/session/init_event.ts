import { isReachable } from "../core/agents/dispatch.ts";
import { resolveAgentMode } from "../core/agents/agent_scope.ts";
import { CLAUDE_CODE_VERSION } from "../core/version.ts";
import type { Run } from "./run.ts";

/** Reports what the main agent has to work with. */
export function reportInit(
  { start, tree: { main }, toolbox, reporter }: Pick<Run, "start" | "tree" | "toolbox" | "reporter">,
): void {
  const { config } = start;
  reporter.system("init", {
    cwd: start.cwd,
    tools: toolbox.namesFor(main),
    mcp_servers: config.mcpServers.map((name) => (
      { name, status: toolbox.isConnected(name) ? "connected" : "failed" }
    )),
    model: main.profile.route.model,
    permissionMode: resolveAgentMode(main.lineage, start),
    agents: config.definitions.filter(isReachable).map(({ name }) => name),
    slash_commands: config.skills.filter(({ modelOnly }) => !modelOnly).map(({ names }) => names[0]),
    skills: config.skills.filter(({ isCommand }) => !isCommand).map(({ names }) => names[0]),
    plugins: start.plugins ?? [],
    apiKeySource: start.apiKeySource ?? "none",
    output_style: config.outputStyle?.name ?? "default",
    claude_code_version: CLAUDE_CODE_VERSION,
    deputy_version: start.version,
    ...start.options.name && { session_name: start.options.name },
    ...start.scripted && { scripted: true },
  });
}
