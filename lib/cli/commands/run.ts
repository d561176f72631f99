import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { JsonSchema } from "../../core/output.ts";
import { startRun } from "../../run/start.ts";
import { holdSignals } from "../controls.ts";
import { jsonOrPath, optionsOf, type SharedFlags, sourcesOf } from "../flags.ts";
import type { Io } from "../io.ts";
import { present } from "../present.ts";

interface Flags extends SharedFlags {
  outputFormat: string;
  jsonSchema?: string;
  requireAgent?: string[];
  agent?: string;
  systemPrompt?: string;
  resume?: string;
}

const STDIN_PATIENCE_MS = 3000;
const MOST_PROMPT_CHARS = 16 * 2 ** 20;

export async function run(io: Io, given: string | undefined, flags: Flags): Promise<number> {
  const { agent, systemPrompt, requireAgent: requireAgents = [], sessionId } = flags;
  const sources = sourcesOf(flags, io);
  const schema = flags.jsonSchema === undefined ? undefined : await readSchema(jsonOrPath(flags.jsonSchema, io));
  const options = { ...optionsOf(flags, flags.outputFormat), agent, systemPrompt, requireAgents, schema };
  const after = flags.resume === undefined
    ? undefined
    : (await import("../../run/inspect.ts")).openJournal(flags.resume, io.cwd, io.env);

  const signalled = io.isProcess && given?.trim() ? [holdSignals().then(() => "")] : [];
  const piped = await Promise.race([
    io.readStdin(given?.trim() || agent ? STDIN_PATIENCE_MS : undefined),
    ...signalled,
  ]);
  const prompt = [given ?? "", piped].filter((part) => part.trim()).join("\n\n");
  if (prompt.length > MOST_PROMPT_CHARS) throw new BadInput("the prompt is larger than the limit of 16 MiB");
  const record = flags.record && resolve(io.cwd, flags.record);
  const request = { job: { kind: "prompt", prompt } as const, options, sources, record, sessionId, after };
  return (await present(io, options, true, (around) => startRun(request, around))).exit_code;
}

async function readSchema(value: string): Promise<JsonSchema> {
  const document = (await import("../../host/json_files.ts")).readJsonFlag("--json-schema", value);
  const problem = (await import("../../core/schema.ts")).schemaProblem(document.value);
  if (!problem) return document.value as JsonSchema;
  throw new BadInput(
    `${document.path}:${document.lineOf(problem.at)}: ${problem.at.join(".") || "the schema"} ${problem.message}`,
  );
}
