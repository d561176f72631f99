/**
 * File names that are not UTF-8, which only Linux allows. Deno cannot open one, and Deno 1.41 leaves it out of a
 * folder's entries, so a shell lists them. Each bad byte becomes U+FFFD.
 */
import { resolve } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { decodeVerbatim } from "../core/text/decode.ts";
import { exists, tryStat } from "./files.ts";
import { createCommand } from "./programs.ts";

const FOLDERS_AT_ONCE = 500;

function isUndecoded(path: string): boolean {
  return path.includes("\uFFFD") && !exists(path);
}

/** Throws at such a name, since nothing can tell what lies below it or where it leads. */
export function refuseUndecoded(path: string): void {
  if (!isUndecoded(path)) return;
  throw new Error(`the name ${path} is not UTF-8, so rules cannot be checked; rename it, or name other files`);
}

export function findUndecodedMatches(pattern: string): string[] {
  return listInShell(String.raw`IFS=; printf '%s\0' $1`, [pattern]);
}

/** The entries of `folders` that have such a name. One that is a folder is listed again with a slash at its end. */
export function findUndecodedEntries(folders: readonly string[]): string[] {
  const script = String.raw`n='*[![:print:]]*'; for d; do printf '%s\0' "$d"/$n "$d"/.$n "$d"/$n/ "$d"/.$n/; done`;
  const found: string[][] = [];
  for (let at = 0; at < folders.length; at += FOLDERS_AT_ONCE) {
    found.push(listInShell(script, folders.slice(at, at + FOLDERS_AT_ONCE)));
  }
  return found.flat();
}

/** Folders of configuration, by the files that are read from them. */
interface ConfigFolders {
  /** Markdown files at any depth. */
  markdown?: readonly string[];
  /** The `SKILL.md` of each folder inside. */
  skills?: readonly string[];
  /** The JSON files directly inside. */
  json?: readonly string[];
}

/** Its arguments are a kind and a folder, in pairs, and then the folders for `find`, which takes over the process. */
const LIST_CONFIG_FILES = String.raw`
list() { for f; do [ ! -e "$f" ] || printf '%s\0' "$f"; done; }
s='[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]'
while :; do
  case $1 in skills) list "$2"/*/$s "$2"/.[!.]*/$s ;; json) list "$2"/*.json ;; *) break ;; esac
  shift 2
done
export LC_ALL=C
[ $# = 0 ] || exec find -L "$@" -maxdepth 12 \( -name .git -o -name node_modules \) -prune -o -iname '*.md' -print0`;

/** Throws `BadInput` at a file of configuration that would be skipped because of its name. Starts one process at most. */
export function requireUtf8Names({ markdown = [], skills = [], json = [] }: ConfigFolders): void {
  const isFolder = (dir: string): boolean => !!tryStat(dir)?.isDirectory;
  const args = [
    ...skills.filter(isFolder).flatMap((dir) => ["skills", resolve(dir)]),
    ...json.filter(isFolder).flatMap((dir) => ["json", resolve(dir)]),
    ...markdown.filter(isFolder).map((dir) => resolve(dir)),
  ];
  const [path] = args.length ? listInShell(LIST_CONFIG_FILES, args) : [];
  if (path) throw new BadInput(`${path}: its name is not UTF-8, so it cannot be read; rename it`);
}

function listInShell(script: string, args: readonly string[]): string[] {
  if (Deno.build.os !== "linux") return [];
  const { stdout } = createCommand("/bin/sh", { args: ["-c", script, "sh", ...args] }).outputSync();
  return decodeVerbatim(stdout).split("\0").filter(isUndecoded);
}
