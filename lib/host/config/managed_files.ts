import { join, resolve } from "node:path";
import type { Env } from "../../core/data.ts";
import { exists } from "../files.ts";
import { listConfigFolder } from "../undecoded_names.ts";

/** An administrator's files, weakest first. */
export type ManagedFiles = Record<"settings" | "mcp" | "instructions", string[]>;

const DROP_INS = "managed-settings.d";
const SYSTEM_DIR = Deno.build.os === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

/**
 * The variable adds a folder and never replaces the system's, so that a job cannot step out of its runner's policy.
 *
 * @variable `CLAUDE_CODE_MANAGED_SETTINGS_PATH`: a second, weaker folder of managed settings.
 */
function listManagedDirs(env: Env): string[] {
  return [...new Set([env.CLAUDE_CODE_MANAGED_SETTINGS_PATH || SYSTEM_DIR, SYSTEM_DIR])].filter((dir) => exists(dir));
}

export function managedFiles(env: Env): ManagedFiles {
  const dirs = listManagedDirs(env);
  return {
    settings: dirs.flatMap((dir) => [join(dir, "managed-settings.json"), ...dropIns(join(dir, DROP_INS))])
      .filter((path) => exists(path)),
    mcp: dirs.map((dir) => join(dir, "managed-mcp.json")).filter((path) => exists(path)).slice(-1),
    instructions: dirs.map((dir) => resolve(dir, "CLAUDE.md")).filter((path) => exists(path)),
  };
}

function dropIns(dir: string): string[] {
  return listConfigFolder(dir, ({ name }) => /^[^.].*\.json$/.test(name)).map(({ name }) => join(dir, name));
}
