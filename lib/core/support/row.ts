// This folder says what becomes of each part of a Claude Code setup. The reader of each part reports as its rows say.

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
  | "sandbox" // The sandbox is on.
  | "bedrock"
  | "proxy"
  | "mcp"
  | "shell"
  | "delegation"
  | "keyless" // No variable gives a key or chooses a cloud.
  | "otherVertexRegion" // The variable names a region other than the one in use.
  | "routingSettings"; // The `env` of settings has a provider's variable.

export interface Row {
  status: Status;
  /** Unless all of these hold, a refused key is only warned about. An honoured key may need `managed`. */
  needs?: Condition[];
  /** The values that ask for what deputy does anyway. */
  harmless?: unknown[];
  /** For a warning or a refusal: what deputy does instead, or what to use. */
  reason?: string;
}

/** The same row for each of `names`: a list, or a text in which white space separates them. */
export function rows(
  status: Status,
  names: string | readonly string[],
  rest: Omit<Row, "status"> = {},
): Record<string, Row> {
  const row = { status, ...rest };
  // An object with no prototype is a hash table from the start, which takes hundreds of keys much faster.
  const table: Record<string, Row> = Object.create(null);
  for (const name of typeof names === "string" ? names.trim().split(/\s+/) : names) table[name] = row;
  return table;
}

export function namesWith(status: Status, table: Record<string, Row>): string[] {
  return Object.entries(table).filter(([, row]) => row.status === status).map(([name]) => name);
}
