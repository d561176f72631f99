// The placeholders that Claude Code fills in the parts of a plugin.

import type { Diagnostic } from "../documents/diagnostic.ts";

const UNSUPPORTED = /\$\{?(CLAUDE_PLUGIN_DATA|CLAUDE_PLUGIN_OPTION_\w+|CLAUDE_EFFORT|user_config\.\w+)\b/g;

/** `text`, with the plugin's folder in place of `${CLAUDE_PLUGIN_ROOT}`. Outside a plugin it stays as it is. */
export function withPluginRoot(text: string, pluginDir: string | undefined): string {
  return pluginDir ? text.replaceAll("${CLAUDE_PLUGIN_ROOT}", () => pluginDir) : text;
}

/** Names each placeholder in a file's `text` that deputy has no value for, once. */
export function placeholderWarnings(text: string, path: string): Diagnostic[] {
  const found = new Map<string, Diagnostic>();
  for (const { 1: name, index } of text.matchAll(UNSUPPORTED)) {
    const kind = name!.replace(/(?<=_OPTION_|\.).*/, "*");
    if (found.has(kind)) continue;
    const line = text.slice(0, index).split("\n").length;
    const message = `\${${kind}} is not supported, so deputy gives it no value`;
    found.set(kind, { path, line, severity: "warning", code: "placeholder", message });
  }
  return [...found.values()];
}
