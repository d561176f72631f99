import { matchShape } from "../../core/documents/shape.ts";
import { valueInJson } from "../../core/schemas/repair.ts";
import { STRING_TABLE } from "../../core/settings/mcp.ts";
import type { Env } from "../../core/settings/merge.ts";
import { type Redactor, secretInHeader } from "../../core/text/redact.ts";
import { type HelperLimits, outputOfHelper } from "../helper_command.ts";
import type { Processes } from "../processes.ts";

const LIMITS: HelperLimits = { timeoutMs: 10_000, stdoutChars: 65_536, stderrChars: 600 };

/** Runs a server's `headersHelper`: a shell line that prints headers as a JSON object. Its credentials become secrets. */
export async function runHeadersHelper(
  command: string,
  dir: string,
  env: Env,
  { processes, redactor, addSecret }: { processes: Processes; redactor: Redactor; addSecret(secret: string): void },
  signal?: AbortSignal,
): Promise<Record<string, string>> {
  const helper = { name: "its headersHelper", command, dir, env, limits: LIMITS };
  const headers = matchShape(STRING_TABLE, valueInJson(await outputOfHelper(helper, { processes, redactor }, signal)));
  // The output is not quoted, as it may hold a credential.
  if (!("value" in headers)) throw new Error("its headersHelper must print a JSON object of strings and nothing else");
  Object.entries(headers.value).flatMap(secretInHeader).forEach((secret) => addSecret(secret));
  return headers.value;
}
