// A mount protects only what exists and is no symbolic link. Any other never-writable path has a guard, which puts it
// back as it was. That is done by a shell script, so that the watchdog can do it too.

import { shellQuoted } from "../../core/commands/shell_quoting.ts";
import { foldersAbove } from "../../core/sandbox/mounts.ts";
import type { Move } from "../../core/sandbox/plan.ts";
import { within } from "../../core/permissions/paths.ts";

export interface Guard {
  path: string;
  /** The nearest folder above it that existed. It is pinned, so it is still the same folder. */
  folder: string;
  /** Its target, if it was a symbolic link. Absent if the path did not exist. */
  link?: string;
}

/** What deputy itself has made, by its path. A file has the path of a copy; a worktree has none. */
export type Spared = ReadonlyMap<string, string | undefined>;

/**
 * `set_aside` moves a path into a new folder below `$store`, and prints its old and new place, each with a NUL. If that
 * fails, as on a full disk, the path gets a harmless name in `$pinned`. No step follows a link that a command may have
 * made.
 */
const FUNCTIONS = String.raw`
set_aside() {
  [ -w "${"${1%/*}"}/" ] || chmod u+rwx "${"${1%/*}"}/"
  [ -e "$1" ] || [ -L "$1" ] || return 0
  [ -L "$1" ] || chmod -R u+rwX "$1"
  to=$(umask 077; mkdir -p "$store" && mktemp -d "$store/XXXXXX") && to=$to/${"${1##*/}"} && mv -T "$1" "$to" ||
    { to=$(mktemp -u "$pinned/deputy-moved-XXXXXX") && chmod u+w "$pinned" && mv -T "$1" "$to"; } || return
  printf '%s\0%s\0' "$1" "$to"
}
enter() {
  if [ -L "$1" ] || { [ -f "$1" ] && [ "${"${1##*/}"}" = .git ]; }; then set_aside "$1"; fi
  [ -d "$1" ] && { [ -x "$1" ] || chmod u+rwx "$1"; }
}
relink() { [ "$(readlink "$1")" = "$2" ] || { set_aside "$1"; ln -s -- "$2" "$1"; }; }
recopy() { [ ! -L "$1" ] && [ -f "$1" ] && cmp -s "$1" "$2" || { set_aside "$1"; cp -p "$2" "$1"; }; }
sweep_in() {
  [ ! -L "$1" ] && [ -d "$1" ] || { set_aside "$1"; return; }
  [ -r "$1" ] && [ -x "$1" ] || chmod u+rwx "$1"
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do sweep "$entry"; done
}`;

/** `store` is the folder that takes whatever is in a guard's way. */
export function restoringScript(guards: readonly Guard[], spared: Spared, store: string): string {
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
    const entering = foldersTo(guard).map((folder) => `enter ${shellQuoted(folder)}`);
    return [`pinned=${shellQuoted(guard.folder)}`, ...entering, last].join(" && ");
  });
  const sweep = ['sweep() { case "$1" in', ...kept, ...above, '*) set_aside "$1" ;; esac; }'];
  return [`store=${shellQuoted(store)}`, FUNCTIONS, ...sweep, ...lines, ""].join("\n");
}

/** What the script moved, by its output. */
export function parseMoves(output: string): Move[] {
  const fields = output.split("\0");
  return fields.flatMap((to, i) => i % 2 ? [{ path: fields[i - 1] ?? "", to }] : []);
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
