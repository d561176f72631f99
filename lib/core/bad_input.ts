import { describeRuntimeError } from "./runtime_errors.ts";

/** Bad usage, configuration or file. The command line prints the message and exits 2; the library throws it. */
export class BadInput extends Error {
  override name = "BadInput";
}

/** A command lacks its prompt or another operand, which a flag before it may have taken. */
export class MissingOperand extends BadInput {}

/** The message of whatever was thrown, without the runtime's internals. */
export function getErrorMessage(error: unknown): string {
  if (error instanceof BadInput) return error.message;
  return error instanceof Error ? describeRuntimeError(error) : String(error);
}

/** What a `BadInput` about the file at `path` says, without the `PATH:LINE: ` before it. Any other error is thrown on. */
export function problemWith(path: string, error: unknown): string {
  if (!(error instanceof BadInput)) throw error;
  const { message } = error;
  return message.startsWith(`${path}:`) ? message.slice(path.length).replace(/^(:\d+)?: /, "") : message;
}
