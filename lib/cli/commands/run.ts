import { resolve } from "node:path";
import { BadInput } from "../../core/bad_input.ts";
import type { Result } from "../../core/runs/events.ts";
import { MAX_PROMPT_CHARS } from "../../core/runs/start.ts";
import type { JsonSchema } from "../../core/schemas/output.ts";
import { isOn } from "../../core/settings/variables.ts";
import { requireText } from "../../host/files.ts";
import type { RunContext } from "../../run/context.ts";
import { type RunRequest, startPrompt } from "../../run/start.ts";
import { jsonOrPath, readOptionFlags, readSourceFlags, type SharedFlags } from "../flags.ts";
import type { Io } from "../io.ts";
import { defusedIn, present } from "../present.ts";
import { listSourcePaths, Startup } from "../startup.ts";
import { openDebugOutput } from "../../run/debug_output.ts";
import { readSystemPrompts } from "../system_prompts.ts";
import type { Journal } from "../../run/journals.ts";

export interface RunFlags extends SharedFlags {
  outputFormat: string;
  inputFormat?: string;
  permissionPromptTool?: string;
}

export function run(io: Io, given: string | undefined, flags: RunFlags): Promise<number> {
  checkInputFormat(flags, given);
  return runWithFlags(io, flags, async (request, context, startup) => {
    if (request.options.speaksSdk) {
      const canAsk = !!flags.permissionPromptTool && flags.permissionPrompts !== "none";
      return await (await import("../protocol.ts")).runOverStdio(io, request, context, { startup, canAsk });
    }
    const prompt = await addPipedText(given, !!(given?.trim() || flags.agent), io, startup);
    return startPrompt({ ...request, prompt, typed: given }, context);
  });
}

/** Reads the flags of a run, has `start` do its job, and shows the result. Returns the exit code. */
export async function runWithFlags(
  io: Io,
  flags: RunFlags,
  start: (request: Omit<RunRequest, "kind" | "job">, context: RunContext, startup: Startup) => Promise<Result>,
): Promise<number> {
  const { sessionId } = flags;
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
      // Only a program that drives the run may switch it to bypassPermissions.
      ...!speaksSdk && { mayBypass: undefined },
    };
    const after = await earlierSession(flags, sources.cwd, io);
    const session = { sessionId, after, forks: flags.forkSession, persists: flags.sessionPersistence };
    const record = flags.record && resolve(io.cwd, flags.record);
    const live = { ...context, debug: openDebugOutput(flags, io) };
    return await start({ options, sources, record, ...session }, live, startup);
  }, startup);
  return result.exit_code;
}

/** The argument, then what is piped to stdin. `isOptional` says that the run can do without the latter. */
export async function addPipedText(
  given: string | undefined,
  isOptional: boolean,
  io: Io,
  startup: Startup,
): Promise<string> {
  const piped = requireText(await startup.read(io.readStdin(isOptional)), "stdin");
  const text = [given ?? "", piped].filter((part) => part.trim()).join("\n\n");
  if (text.length > MAX_PROMPT_CHARS) throw new BadInput("the prompt is larger than the limit of 16 MiB");
  return text;
}

function checkInputFormat({ inputFormat, outputFormat, permissionPromptTool }: RunFlags, prompt?: string): void {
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

async function earlierSession(flags: RunFlags, cwd: string, io: Io): Promise<Journal | undefined> {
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
