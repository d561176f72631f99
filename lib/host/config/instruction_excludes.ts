// @ts-types="npm:@types/picomatch@4.0.3"
import picomatch from "npm:picomatch@4.0.7";
import { within } from "../../core/permissions/paths.ts";

/** Whether `claudeMdExcludes` names a file, by its absolute path, its path from `root` or its path from `~`. */
export function excluding(patterns: readonly string[], root: string, home: string): (path: string) => boolean {
  const globs = patterns.map((pattern) => pattern.trim()).filter(Boolean);
  const fits = picomatch(globs, { dot: true, nonegate: true });
  return (path) => {
    const inHome = within(home, path);
    return [path, within(root, path), inHome && `~/${inHome}`].some((name) => name && fits(name));
  };
}
