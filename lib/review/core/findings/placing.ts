import { posix } from "node:path";
import { lookUp } from "../../../core/data.ts";
import { within } from "../../../core/permissions/paths.ts";
import type { FileChange } from "../diff/diff.ts";

/** Each renamed file's new name by its old one, unless another file of the change now has that name. */
export function listRenames(files: readonly FileChange[]): Record<string, string> {
  const paths = new Set(files.map(({ path }) => path));
  const renamed = files.filter(({ header, oldPath, version }) =>
    !version && !paths.has(oldPath) && header.some((line) => line.startsWith("rename from "))
  );
  return Object.fromEntries(renamed.map(({ oldPath, path }) => [oldPath, path]));
}

/** A finding's file as a path from `root`, when the model gave it in full or with `./`. */
export function relativeToRoot(file: string, root: string): string {
  return posix.isAbsolute(file) ? within(root, file) || file : posix.normalize(file);
}

/** A path without the `a/` or `b/` that a diff puts before it. */
export function withoutSide(file: string): string {
  return file.replace(/^[ab]\//, "");
}

/** The file that a finding means. A real folder may be called `a`, so a path that `exists` is taken at its word. */
export function repairedPath(file: string, exists: (file: string) => boolean, renames: Record<string, string>): string {
  const real = [file, withoutSide(file)].find(exists) ?? file;
  return lookUp(renames, real) ?? real;
}
