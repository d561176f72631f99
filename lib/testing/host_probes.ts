import { join } from "node:path";
import type { Script } from "../core/models/script.ts";
import { type Scripted, scripted, type Workbench } from "./workbench.ts";

export const BYPASS = "--dangerously-skip-permissions";

/** Runs a scripted session as a process of its own. */
export async function runProcess(bench: Workbench, script: Script, ...flags: string[]): Promise<Scripted> {
  return scripted(await bench.spawn(bench.runArgs(script, ...flags)).done);
}

/** Settings with one command for each hook event. */
export function hooks(commands: Record<string, string>, timeout?: number): object {
  const entries = Object.entries(commands).map((
    [event, command],
  ) => [event, [{ hooks: [{ type: "command", command, timeout }] }]]);
  return { hooks: Object.fromEntries(entries) };
}

/** A zombie is not alive. */
export function isAlive(pid: string): boolean {
  if (!/^\d+$/.test(pid.trim())) throw new Error(`"${pid}" is not a process id`);
  const { stdout } = new Deno.Command("sh", {
    args: ["-c", 'cat "/proc/$0/stat" || ps -o "pid=" -p "$0"', pid.trim()],
  }).outputSync();
  return stdout.length > 0 && !/\) Z /.test(new TextDecoder().decode(stdout));
}

export function sessionFolder(bench: Workbench, sessionId: string): string {
  return join(bench.home, ".local/state/deputy/sessions", sessionId);
}
