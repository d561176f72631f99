import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import { MAX_PROMPT_CHARS } from "../../core/runs/start.ts";
import type { JsonSchema } from "../../core/schemas/output.ts";
import { isOn } from "../../core/settings/variables.ts";
import { requireText } from "../../host/files.ts";
import { startPrompt } from "../../run/start.ts";
import { jsonOrPath, readOptionFlags, readSourceFlags, type SharedFlags } from "../flags.ts";
import type { Io } from "../io.ts";
import { defusedIn, present } from "../present.ts";
import { listSourcePaths, Startup } from "../startup.ts";
import { openDebugOutput } from "../../run/debug_output.ts";
import { readSystemPrompts } from "../system_prompts.ts";
import type { Journal } from "../../run/journals.ts";

interface Flags extends SharedFlags {
  outputFormat: string;
  inputFormat?: string;
  permissionPromptTool?: string;
}

export async function run(io: Io, given: string | undefined, flags: Flags): Promise<number> {
  const { agent, sessionId } = flags;
  checkInputFormat(flags, given);
  const sources = readSourceFlags(flags, io);
  const speaksSdk = flags.inputFormat === "stream-json" || undefined;
  const shown = { ...readOptionFlags(flags, flags.outputFormat), defused: defusedIn(io.env), speaksSdk };
  const startup = new Startup(io, shown.timeoutSeconds, { session_id: sessionId });
  const result = await present(io, shown, true, async (context) => {
    const schemaSource = flags.jsonSchema && jsonOrPath(flags.jsonSchema, io);
    await startup.readPipes([schemaSource, ...listSourcePaths(sources)]);
    const schema = schemaSource === undefined ? undefined : await readSchema(schemaSource);
    const options = {
      ...shown,
      ...await readSystemPrompts(flags, io, startup),
      schema,
      ...isOn(io.env.CLAUDE_CODE_FORWARD_SUBAGENT_TEXT) && { forwardSubagentText: true },
    };
    const after = await earlierSession(flags, sources.cwd, io);
    const session = { sessionId, after, forks: flags.forkSession, persists: flags.sessionPersistence };
    const record = flags.record && resolve(io.cwd, flags.record);
    const request = { options, sources, record, ...session };
    const live = { ...context, debug: openDebugOutput(flags, io) };

    if (speaksSdk) {
      const canAsk = !!flags.permissionPromptTool && flags.permissionPrompts !== "none";
      return await (await import("../protocol.ts")).runOverStdio(io, request, live, { startup, canAsk });
    }
    const piped = requireText(await startup.read(io.readStdin(!!(given?.trim() || agent))), "stdin");
    const prompt = [given ?? "", piped].filter((part) => part.trim()).join("\n\n");
    if (prompt.length > MAX_PROMPT_CHARS) throw new BadInput("the prompt is larger than the limit of 16 MiB");
    // Only a program that drives the run may switch it to bypassPermissions.
    return startPrompt({ ...request, options: { ...options, mayBypass: undefined }, prompt, typed: given }, live);
  }, startup);
  return result.exit_code;
}

function checkInputFormat({ inputFormat, outputFormat, permissionPromptTool }: Flags, prompt?: string): void {
  const isStreamed = inputFormat === "stream-json";
  if (permissionPromptTool !== undefined && (permissionPromptTool !== "stdio" || !isStreamed)) {
    throw new BadInput(
      "--permission-prompt-tool is not supported, except stdio with --input-format stream-json: use a PermissionRequest hook",
    );
  }
  if (!isStreamed) return;
  if (outputFormat !== "stream-json") {
    throw new BadInput("--input-format stream-json needs --output-format stream-json");
  }
  if (prompt?.trim()) {
    throw new BadInput("--input-format stream-json takes its prompts from stdin, not from an argument");
  }
}

async function earlierSession(flags: Flags, cwd: string, io: Io): Promise<Journal | undefined> {
  if (!flags.resume && !flags.continue) {
    if (flags.forkSession) throw new BadInput("--fork-session needs --resume or --continue");
    return undefined;
  }
  if (flags.sessionId !== undefined && !flags.forkSession) {
    throw new BadInput("--session-id cannot be used with --resume or --continue, unless with --fork-session");
  }
  const { sessionToContinue, sessionToResume } = await import("../../run/earlier_session.ts");
  return flags.resume ? sessionToResume(flags.resume, io.cwd, cwd, io.env) : sessionToContinue(cwd, io.env);
}

async function readSchema(value: string): Promise<JsonSchema> {
  const document = (await import("../../host/json_files.ts")).readJsonFlag("--json-schema", value);
  const problem = (await import("../../core/schemas/schema.ts")).schemaProblem(document.value);
  if (!problem) return document.value as JsonSchema;
  throw new BadInput(
    `${document.path}:${document.lineOf(problem.at)}: ${problem.at.join(".") || "the schema"} ${problem.message}`,
  );
}
