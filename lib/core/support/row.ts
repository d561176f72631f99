// This folder says what becomes of each part of a Claude Code setup. check.ts turns its rows into diagnostics.

/** `inert` changes nothing in an unattended run; `warned` is not supported and is named; `refused` is exit 2. */
export type Status = "honoured" | "inert" | "warned" | "refused";

/** Something that a setup may have, and without which a key has nothing to act on. */
export type Condition =
  | "managed" // The key is in an administrator's file.
  | "flag" // The key is in `--settings`.
  | "sideloading" // `--plugin-dir`, `--agents` or `--mcp-config` is given.
  | "outsideBlock"
  | "budget"
  | "plugins"
  | "skills"
  | "sandbox"
  | "bedrock"
  | "proxy";

export interface Row {
  status: Status;
  /** Unless all of these hold, a refused key is only warned about. An honoured key may need `managed`. */
  needs?: Condition[];
  /** The values that ask for what deputy does anyway. */
  harmless?: unknown[];
}

/** The same row for each of `names`, which white space separates. */
export function rows(status: Status, names: string, rest: Omit<Row, "status"> = {}): Record<string, Row> {
  return Object.fromEntries(names.trim().split(/\s+/).map((name) => [name, { status, ...rest }]));
}
