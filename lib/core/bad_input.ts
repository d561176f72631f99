/** Bad usage, configuration or file. The command line prints the message and exits 2; the library throws it. */
export class BadInput extends Error {
  override name = "BadInput";
}

/** The message of whatever was thrown. */
export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What a `BadInput` about the file at `path` says, without the `PATH:LINE: ` before it. Any other error is thrown on. */
export function problemWith(path: string, error: unknown): string {
  if (!(error instanceof BadInput)) throw error;
  const { message } = error;
  return message.startsWith(`${path}:`) ? message.slice(path.length).replace(/^(:\d+)?: /, "") : message;
}
