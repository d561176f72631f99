import type { Diagnostic } from "../documents/diagnostic.ts";
import type { Layer } from "./layer.ts";

/** A settings file as `--bare` reads it: without its hooks and plugins. A hook may be a guard, so a warning says so. */
export function bareLayer(layer: Layer): Layer {
  const [, path = "", line] = /^(.*):(\d+)$/s.exec(layer.origin(["hooks"])) ?? [];
  const message = "hooks do not run under --bare; pass those that must with --settings";
  const skipped: Diagnostic = { path, line: Number(line), severity: "warning", code: "settings", message };
  return {
    ...layer,
    settings: { ...layer.settings, enabledPlugins: undefined },
    hooks: [],
    warnings: layer.hooks.length ? [...layer.warnings, skipped] : layer.warnings,
  };
}
