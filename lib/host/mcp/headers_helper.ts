import type { Env } from "../../core/data.ts";
import { matchShape } from "../../core/documents/shape.ts";
import { valueInJson } from "../../core/schemas/repair.ts";
import type { Secrets } from "../../core/secrets/redactor.ts";
import { findHeaderSecret } from "../../core/secrets/variables.ts";
import { STRING_TABLE } from "../../core/definitions/mcp_servers.ts";
import { type HelperLimits, outputOfHelper } from "../helper_command.ts";
import type { Processes } from "../processes.ts";

const LIMITS: HelperLimits = { timeoutMs: 10_000, stdoutChars: 65_536, stderrChars: 600 };

/** Runs a server's `headersHelper`: a shell line that prints headers as a JSON object. Its credentials become secrets. */
export async function runHeadersHelper(
  command: string,
  dir: string,
  env: Env,
  { processes, secrets }: { processes: Processes; secrets: Secrets },
  signal?: AbortSignal,
): Promise<Record<string, string>> {
  const helper = { name: "its headersHelper", command, dir, env, limits: LIMITS };
  const headers = matchShape(STRING_TABLE, valueInJson(await outputOfHelper(helper, { processes, secrets }, signal)));
  // The output is not quoted, as it may hold a credential.
  if (!("value" in headers)) throw new Error("its headersHelper must print a JSON object of strings and nothing else");
  Object.entries(headers.value).flatMap(findHeaderSecret).forEach(secrets.add);
  return headers.value;
}
