import { dirname, join } from "node:path";
import type { Env } from "../core/data.ts";
import { readLoosely, tryStat } from "./files.ts";
import { spawnDetached } from "./programs.ts";

/** What a process is to the watchdog. An `orphaned` group is one whose leader has exited. */
export type ProcessKind = "group" | "orphaned" | "git";

/**
 * Does for a dead deputy what `killFamily` does for a live one. Each line of stdin lists the processes being watched or
 * names a script to run last, and stdin ends when deputy does. `$1` is the mark. Processes are stopped as they are found
 * and killed at the end, since a death would hide which children a process had.
 */
const SCRIPT = String.raw`
trap '' HUP INT TERM
while IFS= read -r line; do
  case $line in /*) set -- "$@" "$line" ;; *) watched=$line ;; esac
done
for entry in $watched; do
  pid=${"${entry#*:}"}
  case $entry in
    group:*) groups="$groups $pid" ;;
    orphaned:*) kill -0 "$pid" || groups="$groups $pid" ;;
    git:*) kill -TERM "$pid" && gits=yes ;;
  esac
done
# On SIGTERM git removes its lock files.
[ -z "$gits" ] || sleep 0.1
sessions=none parents=none rounds=0
for pid in $groups; do sessions="$sessions|$pid"; done
while [ $((rounds += 1)) -le 100 ]; do
  before=$found
  for file in $(
    grep -lsF "$1=" /proc/[0-9]*/environ
    grep -lsE "\) . (($parents)|[0-9]+ [0-9]+ ($sessions)) [^)]*$" /proc/[0-9]*/stat
  ); do
    pid=${"${file#/proc/}"}
    pid=${"${pid%/*}"}
    case "$found " in *" $pid "*) continue ;; esac
    kill -STOP "$pid"
    found="$found $pid" parents="$parents|$pid"
  done
  [ "$found" != "$before" ] || break
done
for pid in $groups; do kill -KILL "-$pid"; done
kill -KILL $found
shift
[ $# = 0 ] || sleep 0.2
for script; do /bin/sh "$script"; done
`;

const PID_FILE = "watchdog.pid";

const watched = new Map<number, ProcessKind>();
/** The users of the watchdog that have not yet ended their own processes. */
const holders = new Set<unknown>();
const scripts: string[] = [];
let mark: string | undefined;
let watchdog: { child: Deno.ChildProcess; input: WritableStreamDefaultWriter<Uint8Array> } | undefined;

/**
 * Call before starting a process, and add the result to its environment: the process then ends when this one does, even
 * by SIGKILL. The mark is random, so it matches nothing that a later `resume` of the same session starts.
 */
export function holdWatchdog(holder: unknown, path = ""): Env {
  if (!mark) addEventListener("unload", dismissIfIdle);
  mark ??= `DEPUTY_OWNER_${crypto.randomUUID().replaceAll("-", "")}`;
  holders.add(holder);
  if (!watchdog && tryStat("/bin/sh")) startWatchdog(mark, path);
  return { [mark]: "1" };
}

export function releaseWatchdog(holder: unknown): void {
  holders.delete(holder);
}

/** Tells the watchdog of a process by its id, which finds it without the mark. With no `kind`, it is forgotten. */
export function watch(pid: number, kind?: ProcessKind): void {
  if (kind) watched.set(pid, kind);
  else watched.delete(pid);
  send([...watched].map(([pid, kind]) => `${kind}:${pid}`).join(" "));
}

/** If deputy is killed, the shell script at this absolute path runs once the processes are gone, if it still exists. */
export function runAfterKill(script: string): void {
  scripts.push(script);
  handOver(script);
}

/** Whether a live watchdog has a script to run in `folder`. It does so a moment after its deputy has died. */
export function awaitsWatchdog(folder: string): boolean {
  const file = join(folder, PID_FILE);
  try {
    // A zombie process has no working directory.
    return !!tryStat(file)?.isFile && !!tryStat(`/proc/${parseInt(readLoosely(file))}/cwd`);
  } catch {
    return false;
  }
}

function handOver(script: string): void {
  if (watchdog && tryStat(script)) Deno.writeTextFileSync(join(dirname(script), PID_FILE), String(watchdog.child.pid));
  send(script);
}

function send(line: string): void {
  watchdog?.input.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
}

function startWatchdog(mark: string, path: string): void {
  const child = spawnDetached(["/bin/sh", "-c", SCRIPT, "deputy-watchdog", mark], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${path}`, LC_ALL: "C" },
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  });
  watchdog = { child, input: child.stdin.getWriter() };
  scripts.forEach(handOver);
  // If a command kills it, the next process gets a new one.
  child.status.then(() => watchdog = undefined);
  child.unref();
}

/** After an orderly end there is nothing to search for. */
function dismissIfIdle(): void {
  try {
    if (!holders.size) watchdog?.child.kill("SIGKILL");
  } catch {
    // It has ended already.
  }
}
