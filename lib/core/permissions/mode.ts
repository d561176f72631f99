export const MODES = ["default", "dontAsk", "acceptEdits", "plan", "bypassPermissions"] as const;
/** A permission mode, as `--permission-mode` takes it. */
export type Mode = typeof MODES[number];

export const AUTO_WARNING = "is auto, which runs as default: no classifier approves calls, so they need allow rules";

export function isAuto(name: unknown): boolean {
  return typeof name === "string" && name.toLowerCase() === "auto";
}

/** A mode by its name in any case. `manual` and `auto` run as `default`. */
export function parseMode(name: string): Mode | undefined {
  const wanted = name.toLowerCase() === "manual" || isAuto(name) ? "default" : name.toLowerCase();
  return MODES.find((mode) => mode.toLowerCase() === wanted);
}

/** A child's mode. It is never `bypassPermissions` unless its parent's is. */
export function childMode(parent: Mode, wanted: Mode | undefined): Mode {
  if (parent === "acceptEdits" || parent === "bypassPermissions") return parent;
  return wanted === undefined || wanted === "bypassPermissions" ? parent : wanted;
}
