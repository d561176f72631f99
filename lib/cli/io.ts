import type { Env } from "../core/data.ts";
import type { ModelRequest } from "../core/models/provider.ts";

/** A command's input, output and environment. `deputy test` gives each case its own. */
export interface Io {
  env: Env;
  cwd: string;
  out(text: string): void;
  err(text: string): void;
  /** Resolves once there is room for more output. Await it between writes to keep memory bounded. */
  drained(): Promise<void>;
  /** Waits until all output is written, and gives the exit code: `code`, unless a stop cut the output short. */
  finish?(code: number): Promise<number>;
  /** Empty on a terminal, or when input `isOptional` and stdin is a socket that stays silent. */
  readStdin(isOptional?: boolean): Promise<Uint8Array>;
  /** Streams stdin. Absent in tests, whose stdin is a string. */
  streamStdin?(): AsyncIterable<Uint8Array>;
  /** Whether the command may use the process's signals and terminal. */
  isProcess: boolean;
  /** Why stdout could not be written, unless the reader merely left. */
  fault?: string;
  /** For tests: the `fetch` that carries one model request. */
  fetchFor?(request: ModelRequest): typeof fetch;
  /** For tests: the `fetch` that carries requests to GitHub or GitLab. */
  forgeFetch?: typeof fetch;
}
