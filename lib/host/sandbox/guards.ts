// A mount protects only what exists and is no symbolic link. Any other never-writable path has a guard, which puts it
// back as it was. That is done by a shell script, so that the watchdog can do it too.

import { shellQuoted } from "../../core/commands/shell_quoting.ts";
import { foldersAbove } from "../../core/sandbox/mounts.ts";
import { within } from "../../core/permissions/paths.ts";

export interface Guard {
  path: string;
  /** The nearest folder above it that existed. It is pinned, so it is still the same folder. */
  folder: string;
  /** What it said, if it was a symbolic link. Otherwise it was missing. */
  link?: string;
}

/** What deputy itself has made, by its path. A file has the path of a copy; a worktree has none. */
export type Spared = ReadonlyMap<string, string | undefined>;

/** `drop` prints each path that it removes, and a NUL. No step follows a link that a command may have made. */
const FUNCTIONS = String.raw`
drop() {
  [ -w "${"${1%/*}"}/" ] || chmod u+rwx "${"${1%/*}"}/"
  [ -e "$1" ] || [ -L "$1" ] || return 0
  rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; }
  printf '%s\0' "$1"
}
enter() {
  if [ -L "$1" ] || { [ -f "$1" ] && [ "${"${1##*/}"}" = .git ]; }; then drop "$1"; fi
  [ -d "$1" ] && { [ -x "$1" ] || chmod u+rwx "$1"; }
}
relink() { [ "$(readlink "$1")" = "$2" ] || { drop "$1"; ln -s -- "$2" "$1"; }; }
recopy() { [ ! -L "$1" ] && [ -f "$1" ] && cmp -s "$1" "$2" || { drop "$1"; cp -p "$2" "$1"; }; }
sweep_in() {
  [ ! -L "$1" ] && [ -d "$1" ] || { drop "$1"; return; }
  [ -r "$1" ] && [ -x "$1" ] || chmod u+rwx "$1"
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do sweep "$entry"; done
}`;

export function restoringScript(guards: readonly Guard[], spared: Spared): string {
  const kept = [...spared].map(([path, copy]) =>
    `${shellQuoted(path)}) ${copy ? `recopy "$1" ${shellQuoted(copy)}` : ":"} ;;`
  );
  const above = [...new Set([...spared.keys()].flatMap(foldersAbove))].map((path) =>
    `${shellQuoted(path)}) sweep_in "$1" ;;`
  );
  const lines = guards.map((guard) => {
    const last = guard.link
      ? `relink ${shellQuoted(guard.path)} ${shellQuoted(guard.link)}`
      : `sweep ${shellQuoted(guard.path)}`;
    return [...foldersTo(guard).map((folder) => `enter ${shellQuoted(folder)}`), last].join(" && ");
  });
  return [FUNCTIONS, 'sweep() { case "$1" in', ...kept, ...above, '*) drop "$1" ;; esac; }', ...lines, ""].join("\n");
}

/** Whether the script may have something to do. It saves starting a shell after most commands. */
export function isDisturbed(guard: Guard): boolean {
  try {
    if (guard.link) return Deno.readLinkSync(guard.path) !== guard.link;
    return foldersTo(guard).some((folder) => !Deno.lstatSync(folder).isDirectory) || !!Deno.lstatSync(guard.path);
  } catch (error) {
    return !!guard.link || !(error instanceof Deno.errors.NotFound);
  }
}

/** From the pinned folder down to the one that holds the path. */
function foldersTo({ path, folder }: Guard): string[] {
  return foldersAbove(path).filter((above) => within(folder, above) !== undefined).reverse();
}
