import { resolve } from "node:path";
import { loggable } from "../core/text/plain.ts";
import { writeOutput } from "../host/files.ts";
import type { Debug } from "./debug_log.ts";

interface DebugFlags {
  debug?: boolean | string;
  debugFile?: string;
  debugToStderr?: boolean;
}

/** Where the debug log goes, if a flag asks for one. The filter `api,hooks` keeps those, and `!api` all but that. */
export function openDebugOutput(
  { debug, debugFile, debugToStderr }: DebugFlags,
  io: { cwd: string; err(text: string): void },
): Debug | undefined {
  if (!debug && !debugFile && !debugToStderr) return undefined;
  const filter = typeof debug === "string" ? debug.toLowerCase().split(",").map((name) => name.trim()) : [];
  const keepsAll = filter.every((name) => name.startsWith("!"));
  const path = debugFile && resolve(io.cwd, debugFile);
  if (path) writeOutput(path, "");
  return (category, text) => {
    if (filter.includes(`!${category}`) || !(keepsAll || filter.includes(category))) return;
    const line = `deputy: debug: [${category}] ${loggable(text)}\n`;
    if (path) writeOutput(path, line, { append: true });
    if (!path || debugToStderr) io.err(line);
  };
}
