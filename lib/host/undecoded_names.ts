/** File names that are not UTF-8, which only Linux allows. Deno lists each bad byte as U+FFFD, and cannot open the file. */
import { BadInput } from "../core/bad_input.ts";
import { entriesIn, exists } from "./files.ts";

function isUndecoded(path: string): boolean {
  return path.includes("\uFFFD") && !exists(path);
}

/** Throws at such a name, since nothing can tell what lies below it or where it leads. */
export function refuseUndecoded(path: string): void {
  if (!isUndecoded(path)) return;
  throw new Error(`the name ${path} is not UTF-8, so rules cannot be checked; rename it, or name other files`);
}

/** Throws `BadInput`, which starts with `shown`, at such a name of a file that must be read. */
export function requireUtf8Name(path: string, shown = path): void {
  if (isUndecoded(path)) throw new BadInput(`${shown}: its name is not UTF-8, so it cannot be read; rename it`);
}

/**
 * The entries of a folder of configuration, sorted by name. Throws `BadInput` if one would be skipped for its name: a
 * file that ends in `extension`, or a folder or a link, which may lead to one.
 */
export function listConfigFolder(dir: string, extension: string, shown = dir): Deno.DirEntry[] {
  const entries = entriesIn(dir, shown);
  for (const { name, isFile } of entries) {
    if (!isFile || name.toLowerCase().endsWith(extension)) requireUtf8Name(`${dir}/${name}`, `${shown}/${name}`);
  }
  return entries;
}
