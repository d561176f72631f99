import { isAbsolute, join } from "node:path";
import type { Env } from "../core/data.ts";
import { realPath, tryStat } from "./files.ts";

export function findHomeDir(env: Env): string {
  const home = env.HOME || env.USERPROFILE || "/nonexistent";
  return tryStat(home) ? realPath(home) : home;
}

function xdg(env: Env, variable: string, fallback: string): string {
  const given = env[variable];
  return join(given && isAbsolute(given) ? given : join(findHomeDir(env), fallback), "deputy");
}

/** @variable `XDG_STATE_HOME` (`~/.local/state`) holds the stored sessions. */
export function stateDir(env: Env): string {
  return xdg(env, "XDG_STATE_HOME", ".local/state");
}

/** @variable `XDG_CACHE_HOME` (`~/.cache`) holds the unpacked ripgrep. */
export function cacheDir(env: Env): string {
  return xdg(env, "XDG_CACHE_HOME", ".cache");
}

/**
 * The user's own agents, skills, plugins and settings.
 *
 * @variable `CLAUDE_CONFIG_DIR` (`~/.claude`) holds your own agents and settings.
 */
export function userDir(env: Env): string {
  return env.CLAUDE_CONFIG_DIR || join(findHomeDir(env), ".claude");
}
