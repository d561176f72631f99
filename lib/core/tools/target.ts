import { isAbsolute } from "node:path";
import type { Fields } from "../data.ts";
import { builtInTool } from "./table.ts";

/** `path` as seen from `dir`. `..` is left in place, since a symlink before it changes what it means. */
export function absolute(path: string, dir: string, home: string): string {
  if (path === "~" || path.startsWith("~/")) return home + path.slice(1);
  return isAbsolute(path) ? path : `${dir}/${path}`;
}

/** Splits a Glob pattern that points outside its folder (`/etc/*`, `../x/*`) into that folder and the rest. */
export function splitGlob(pattern: string): { folder?: string; pattern: string } {
  const folder = /^(?:[/~]|\.\.\/)/.test(pattern) && /^[^*?[{]*\//.exec(pattern)?.[0];
  return folder ? { folder, pattern: pattern.slice(folder.length) } : { pattern };
}

/** The file or folder that a call of a file tool is about. */
export function resolveToolTarget(tool: string, input: Fields, dir: string, home: string): string {
  const given = input[builtInTool(tool)!.pathParameter!];
  const path = given ? absolute(String(given), dir, home) : dir;
  const { folder } = tool === "Glob" ? splitGlob(String(input.pattern)) : {};
  return folder ? absolute(folder, path, home) : path;
}
