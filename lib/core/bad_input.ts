/** Bad usage, configuration or file. The command line prints the message and exits 2; the library throws it. */
export class BadInput extends Error {
  override name = "BadInput";
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
