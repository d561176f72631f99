import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { JsonSchema } from "../../core/schemas/output.ts";
import { startRun } from "../../run/start.ts";
import { jsonOrPath, optionsOf, type SharedFlags, sourcesOf } from "../flags.ts";
import type { Io } from "../io.ts";
import { defusedIn, present } from "../present.ts";
import { pathsIn, Startup } from "../startup.ts";

interface Flags extends SharedFlags {
  outputFormat: string;
  jsonSchema?: string;
  requireAgent?: string[];
  agent?: string;
  systemPrompt?: string;
  resume?: string;
}

const STDIN_PATIENCE_MS = 3000;
const MAX_PROMPT_CHARS = 16 * 2 ** 20;

export async function run(io: Io, given: string | undefined, flags: Flags): Promise<number> {
  const { agent, systemPrompt, requireAgent: requireAgents = [], sessionId } = flags;
  const sources = sourcesOf(flags, io);
  const shown = { ...optionsOf(flags, flags.outputFormat), defused: defusedIn(io.env) };
  const startup = new Startup(io, shown.timeoutSeconds, { session_id: sessionId });
  const result = await present(io, shown, true, async (context) => {
    const schemaSource = flags.jsonSchema && jsonOrPath(flags.jsonSchema, io);
    await startup.readPipes([schemaSource, ...pathsIn(sources)]);
    const schema = schemaSource === undefined ? undefined : await readSchema(schemaSource);
    const options = { ...shown, agent, systemPrompt, requireAgents, schema };
    const after = flags.resume === undefined
      ? undefined
      : (await import("../../run/journals.ts")).openJournal(flags.resume, io.cwd, io.env);

    const piped = await startup.read(io.readStdin(given?.trim() || agent ? STDIN_PATIENCE_MS : undefined));
    const prompt = [given ?? "", piped].filter((part) => part.trim()).join("\n\n");
    if (prompt.length > MAX_PROMPT_CHARS) throw new BadInput("the prompt is larger than the limit of 16 MiB");
    const record = flags.record && resolve(io.cwd, flags.record);
    return startRun(
      { job: { kind: "prompt", prompt }, typed: given, options, sources, record, sessionId, after },
      context,
    );
  }, startup);
  return result.exit_code;
}

async function readSchema(value: string): Promise<JsonSchema> {
  const document = (await import("../../host/json_files.ts")).readJsonFlag("--json-schema", value);
  const problem = (await import("../../core/schemas/schema.ts")).schemaProblem(document.value);
  if (!problem) return document.value as JsonSchema;
  throw new BadInput(
    `${document.path}:${document.lineOf(problem.at)}: ${problem.at.join(".") || "the schema"} ${problem.message}`,
  );
}
