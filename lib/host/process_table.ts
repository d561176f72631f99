import { namesIn, readLoosely } from "./files.ts";

/** A process may fork while it is being found. */
const MAX_ROUNDS = 10;

/**
 * Kills the groups that `leaders` lead. Where there is a `/proc`, it also kills their sessions, every process with
 * `mark` in its environment, and all that descends from those.
 */
export function killFamily(leaders: readonly number[], mark: string): void {
  // Searched before any kill, since the children of a dead process get another parent.
  let found = family(leaders, mark);
  for (const pid of leaders) if (!signal(-pid, "SIGKILL")) signal(pid, "SIGKILL");
  const killed = new Set<number>();
  for (let round = 0; found.length && round < MAX_ROUNDS; round++) {
    for (const pid of found) {
      signal(pid, "SIGKILL");
      killed.add(pid);
    }
    found = family(leaders, mark).filter((pid) => !killed.has(pid));
  }
}

/** A negative id asks about a group. */
export function isRunning(pid: number): boolean {
  return signal(pid, "SIGCONT");
}

function family(leaders: readonly number[], mark: string): number[] {
  const table = namesIn("/proc").map(Number).filter((pid) => pid > 0 && pid !== Deno.pid).map((pid) => {
    const [, parent, , session] = read(pid, "stat").replace(/^.*\) /s, "").split(" ").map(Number);
    return { pid, parent, session };
  });
  const found = table.filter(({ pid, session }) =>
    leaders.some((leader) => leader === session) || read(pid, "environ").includes(mark)
  );
  const pids = new Set(found.map(({ pid }) => pid));
  for (const known of pids) for (const { pid, parent } of table) if (parent === known) pids.add(pid);
  return [...pids];
}

function read(pid: number, file: string): string {
  try {
    return readLoosely(`/proc/${pid}/${file}`);
  } catch {
    return "";
  }
}

function signal(pid: number, name: Deno.Signal): boolean {
  try {
    Deno.kill(pid, name);
    return true;
  } catch {
    return false;
  }
}
