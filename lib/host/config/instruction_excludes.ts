import { within } from "../../core/permissions/paths.ts";
import { compileGlob } from "../../core/text/glob.ts";

/** Whether `claudeMdExcludes` names a file, by its absolute path, its path from `root` or its path from `~`. */
export function compileExcludes(patterns: readonly string[], root: string, home: string): (path: string) => boolean {
  const globs = patterns.map((pattern) => pattern.trim()).filter(Boolean).map(compileGlob);
  return (path) => {
    const inHome = within(home, path);
    return [path, within(root, path), inHome && `~/${inHome}`].some((name) => name && globs.some((fits) => fits(name)));
  };
}
