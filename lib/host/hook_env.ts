/** `CLAUDE_ENV_FILE`: each `SessionStart` hook gets a file of its own, and every `Bash` command sources them first. */
import { shellQuoted } from "../core/commands/shell_quoting.ts";
import type { ToolRequest } from "../core/runs/effects.ts";
import type { Secrets } from "../core/secrets/redactor.ts";
import { makePrivateDir, namesIn, readLoosely, tryStat } from "./files.ts";

function pathsIn(folder: string): string[] {
  return tryStat(`${folder}/env`) ? namesIn(`${folder}/env`).map((_, i) => `${folder}/env/${i}.sh`) : [];
}

/** `folder` is the session's. */
export function newEnvFile(folder: string): string {
  makePrivateDir(`${folder}/env`);
  const path = `${folder}/env/${pathsIn(folder).length}.sh`;
  Deno.writeTextFileSync(path, "", { mode: 0o600 });
  return path;
}

/** The variables that the files set are added to `secrets`, like those that deputy was started with. */
export function withEnvFiles(request: ToolRequest, folder: string, secrets: Secrets): ToolRequest {
  if (request.tool !== "Bash") return request;
  const scripts = pathsIn(folder).map((path) => readLoosely(path)).filter((script) => script.trim());
  for (const line of scripts.flatMap((script) => script.split("\n"))) {
    const [, name, value = ""] = /^(?:export |declare -x )?(\w+)=(.*)$/.exec(line.trim()) ?? [];
    if (name && !/^"?\$/.test(value)) secrets.addVariable([name, /^["']/.test(value) ? value.slice(1, -1) : value]);
  }
  const prefix = scripts.map((script) => `eval ${shellQuoted(script)}; `).join("");
  return { ...request, input: { ...request.input, command: prefix + request.input.command } };
}
