/** File names that are not UTF-8, which only Linux allows. Deno lists each bad byte as U+FFFD, and cannot open the file. */
import { basename, dirname } from "node:path";
import { BadInput } from "../core/bad_input.ts";
import { entriesIn, entriesOrNone, exists } from "./files.ts";

/** A name may really hold U+FFFD. If it is listed twice, though, one of the two only looks like it. */
export function isUndecoded(path: string): boolean {
  if (!path.includes("\uFFFD")) return false;
  const folder = dirname(path);
  const alike = (): Deno.DirEntry[] => entriesOrNone(folder).filter(({ name }) => name === basename(path));
  return !exists(path) || alike().length > 1 || isUndecoded(folder);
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

/** For a folder whose Markdown files are read at any depth. A link may lead to one. */
export function mayHoldMarkdown({ name, isFile }: Deno.DirEntry): boolean {
  return !isFile || /\.md$/i.test(name);
}

/** The entries of a folder of configuration that `isRead`, sorted by name. Throws `BadInput` at such a name among them. */
export function listConfigFolder(dir: string, isRead: (entry: Deno.DirEntry) => boolean, shown = dir): Deno.DirEntry[] {
  const entries = entriesIn(dir, shown).filter(isRead);
  for (const { name } of entries) requireUtf8Name(`${dir}/${name}`, `${shown}/${name}`);
  return entries;
}
