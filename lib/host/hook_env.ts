/** `CLAUDE_ENV_FILE`: each `SessionStart` hook gets a file of its own, and every `Bash` command sources them first. */
import { shellQuoted } from "../core/commands/shell_quoting.ts";
import type { ToolRequest } from "../core/runs/effects.ts";
import { makePrivateDir, namesIn, statOf } from "./files.ts";

function pathsIn(folder: string): string[] {
  return statOf(`${folder}/env`) ? namesIn(`${folder}/env`).map((_, i) => `${folder}/env/${i}.sh`) : [];
}

/** `folder` is the session's. */
export function newEnvFile(folder: string): string {
  makePrivateDir(`${folder}/env`);
  const path = `${folder}/env/${pathsIn(folder).length}.sh`;
  Deno.writeTextFileSync(path, "", { mode: 0o600 });
  return path;
}

export function withEnvFiles(request: ToolRequest, folder: string): ToolRequest {
  if (request.tool !== "Bash") return request;
  const scripts = pathsIn(folder).map((path) => Deno.readTextFileSync(path)).filter((script) => script.trim());
  const prefix = scripts.map((script) => `eval ${shellQuoted(script)}; `).join("");
  return { ...request, input: { ...request.input, command: prefix + request.input.command } };
}
