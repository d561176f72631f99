import { BadInput, getErrorMessage } from "../bad_input.ts";

/** Something wrong or surprising in a user's file. */
export interface Diagnostic {
  path: string;
  line: number;
  severity: "error" | "warning";
  code: string;
  message: string;
  fix?: string;
}

/** A compiler-style line: `PATH:LINE: severity: message`, then the fix. */
export function formatDiagnostic({ path, line, severity, message, fix }: Diagnostic): string {
  return `${path}:${line}: ${severity}: ${message}${fix ? `; ${fix}` : ""}`;
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === "error";
}

/** Throws `BadInput` with a line for each error among `diagnostics`, if there is one. */
export function throwErrors(diagnostics: readonly Diagnostic[]): void {
  const errors = diagnostics.filter(isError);
  if (errors.length) throw new BadInput(errors.map(formatDiagnostic).join("\n"));
}

/** A `BadInput` that names a place in a file, as a diagnostic. Any other error is thrown on. */
export function toDiagnostic(error: unknown, code: string): Diagnostic {
  const [place, path, line] = error instanceof BadInput && /^([^:\n]+):(\d+): (?:error: )?/.exec(error.message) || [];
  if (!place || !path) throw error;
  return { path, line: Number(line), severity: "error", code, message: getErrorMessage(error).slice(place.length) };
}
