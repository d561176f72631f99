/**
 * File names that are not UTF-8, which only Linux allows. Deno cannot open one, and Deno 1.41 leaves it out of a
 * folder's entries, so a shell lists them. Each bad byte becomes U+FFFD.
 */
import { decodeVerbatim } from "../../core/text/decode.ts";
import { exists } from "../files.ts";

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

function listInShell(script: string, args: readonly string[]): string[] {
  if (Deno.build.os !== "linux") return [];
  const { stdout } = new Deno.Command("/bin/sh", { args: ["-c", script, "sh", ...args], clearEnv: true }).outputSync();
  return decodeVerbatim(stdout).split("\0").filter(isUndecoded);
}
