import { matchShape } from "../../core/documents/shape.ts";
import { valueInJson } from "../../core/schemas/repair.ts";
import { STRING_TABLE } from "../../core/settings/mcp.ts";
import type { Env } from "../../core/settings/merge.ts";
import { createRedactor, type Redactor, secretInHeader } from "../../core/text/redact.ts";
import { Capture } from "../capture.ts";
import { awaitExit, type Processes } from "../processes.ts";

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_CHARS = 65_536;
const MAX_STDERR_CHARS = 600;

/** Runs a server's `headersHelper`: a shell line that prints headers as a JSON object. Its credentials become secrets. */
export async function runHeadersHelper(
  command: string,
  dir: string,
  env: Env,
  { processes, redactor, addSecret }: { processes: Processes; redactor: Redactor; addSecret(secret: string): void },
  signal?: AbortSignal,
): Promise<Record<string, string>> {
  const started = processes.start(processes.shell(command), dir, "null", env);
  const stdout = new Capture(started.child.stdout, MAX_OUTPUT_CHARS, createRedactor([], []));
  const stderr = new Capture(started.child.stderr, MAX_STDERR_CHARS, redactor);
  const code = await awaitExit(started, TIMEOUT_MS, signal);
  await Promise.all([stdout.drain(), stderr.drain()]);
  if (typeof code !== "number") throw new Error(`its headersHelper did not finish in ${TIMEOUT_MS / 1000} s`);
  if (code !== 0) throw new Error(`its headersHelper exited with ${code}: ${stderr.text().trim()}`);
  const headers = matchShape(STRING_TABLE, valueInJson(stdout.text().trim()));
  // The output is not quoted, as it may hold a credential.
  if (!("value" in headers)) throw new Error("its headersHelper must print a JSON object of strings and nothing else");
  Object.entries(headers.value).flatMap(secretInHeader).forEach((secret) => addSecret(secret));
  return headers.value;
}
