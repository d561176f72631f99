/** The library's front end: `query()` runs a session in the calling program, which steers it and reads its events. */
import { resolve } from "node:path";
import process from "node:process";
import { BadInput, getErrorMessage } from "../core/bad_input.ts";
import type { Env, Fields } from "../core/data.ts";
import { EXIT, type Result, type StreamEvent } from "../core/runs/events.ts";
import { loggable, oneLine } from "../core/text/plain.ts";
import type { RunContext } from "../run/context.ts";
import { openDebugOutput } from "../run/debug_output.ts";
import { eventStream } from "./event_stream.ts";
import { parseScript } from "../core/models/script_file.ts";
import { AUTO_WARNING, isAuto } from "../core/permissions/mode.ts";
import { JOB_KINDS } from "../job_kinds.ts";
import { sessionToContinue, sessionToResume } from "../run/earlier_session.ts";
import { splitCustomTools } from "./custom_tools.ts";
import type { Journal } from "../run/journals.ts";
import { applyInitialize } from "../run/streamed/initialize.ts";
import { type StreamedRequest, StreamedRun } from "../run/streamed/streamed_run.ts";
import { checkArguments } from "./sdk/check_options.ts";
import { LocalProgram } from "./sdk/local_program.ts";
import { buildInitialize, readOptions } from "./sdk/read_options.ts";
import type { McpServerStatus, Query, SdkOptions, SdkQueryArguments } from "./sdk/types.ts";

type Emit = (event: StreamEvent) => void;

/**
 * Runs a main agent and yields its `stream-json` events. As in the Agent SDK, the run starts at once, and one that fails
 * throws after its last event. Throws `BadInput` where the command line would exit 2.
 */
export function query(given: SdkQueryArguments): Query {
  checkArguments(given);
  const driver = new Driver(given.options ?? {});
  const events = eventStream((emit, left) => driver.drive(given.prompt, emit, left));
  return Object.assign(events, driver.controls(), { close: () => void events.return().catch(() => {}) });
}

/** Feeds a streamed run its prompts and controls. */
class Driver {
  private readonly run = new StreamedRun();
  /** Settles once the options have been read, so that no control waits on a run that will not start. */
  private readonly ready = Promise.withResolvers<unknown>();
  private sent = 0;
  private answered = 0;
  private isOver = false;
  private promptFailure?: { error: unknown };

  constructor(private readonly options: SdkOptions) {
    // The loop over the events reports a failure to start, whether or not a control waits.
    this.ready.promise.catch(() => {});
  }

  async drive(prompt: SdkQueryArguments["prompt"], emit: Emit, left: AbortSignal): Promise<void> {
    const stop = new AbortController();
    // A program that leaves after its last result has interrupted nothing, and the journal should say so.
    left.addEventListener(
      "abort",
      () => this.answered && this.answered === this.sent ? this.run.close() : stop.abort(),
    );
    const counting: Emit = (event) => {
      if (event.type === "result") this.answered++;
      emit(event);
    };
    const settingUp = setUp(this.options, counting, stop.signal);
    this.ready.resolve(settingUp);
    const { request, context } = await settingUp;
    this.sendAll(prompt);
    const result = await this.run.run(request, context).finally(() => this.isOver = true);
    if (left.aborted) return;
    if (this.promptFailure) throw this.promptFailure.error;
    throwUnlessSuccess(result, this.options);
  }

  controls(): Omit<Query, keyof AsyncGenerator | "close"> {
    const control = (request: Fields): Promise<Fields> => this.ready.promise.then(() => this.run.control(request));
    const offer = (): StreamedRun["offer"] => this.ready.promise.then(() => this.run.offer);
    return {
      interrupt: () => control({ subtype: "interrupt" }),
      setModel: async (model) => void await control({ subtype: "set_model", model }),
      setPermissionMode: (mode) => control({ subtype: "set_permission_mode", mode }),
      stopTask: async (task_id) => void await control({ subtype: "stop_task", task_id }),
      mcpServerStatus: async () => (await control({ subtype: "mcp_status" })).mcpServers as McpServerStatus[],
      supportedAgents: async () => (await offer()).agents,
      supportedCommands: async () => (await offer()).commands,
      supportedModels: async () => (await offer()).models,
    };
  }

  private async sendAll(prompt: SdkQueryArguments["prompt"]): Promise<void> {
    try {
      for await (const message of typeof prompt === "string" ? [{ message: { content: prompt } }] : prompt) {
        if (this.isOver) return;
        this.sent++;
        this.run.send(this.options.verbatimPrompts ? { ...message, client_composed: true } : message);
      }
      this.run.close();
    } catch (error) {
      this.promptFailure = { error };
      this.run.close(`the prompts could not be read: ${getErrorMessage(error)}`);
    }
  }
}

async function setUp(
  options: SdkOptions,
  emit: Emit,
  stop: AbortSignal,
): Promise<{ request: StreamedRequest; context: RunContext }> {
  const err = options.stderr ?? ((text: string): void => void process.stderr.write(text));
  const warn = (text: string): void => err(`deputy: warning: ${loggable(oneLine(text))}\n`);
  if (isAuto(options.permissionMode)) warn(`permissionMode ${AUTO_WARNING}`);
  const { env, ...read } = readOptions(options);
  const { cwd } = read.sources;
  const asFlagged: StreamedRequest = {
    ...read,
    record: options.record && resolve(options.record),
    sessionId: options.sessionId,
    after: findEarlierSession(options, cwd, env),
    forks: options.forkSession,
    persists: options.persistSession,
  };
  const custom = splitCustomTools(options.customTools);
  const program = new LocalProgram(options);
  const canAsk = !!options.canUseTool && options.permissionPrompts !== "none";
  const initialize = { ...buildInitialize(options), hooks: program.hooks };
  const { request, callbacks } = await applyInitialize(asFlagged, initialize, {
    program,
    canAsk,
    warn,
    tools: custom.described,
  });
  const signals = [stop, options.abortController?.signal];
  const context: RunContext = {
    env,
    callbacks: { ...callbacks, tools: custom.run },
    debug: openDebugOutput(options, { cwd, err }),
    fetch: options.fetch,
    script: options.script && parseScript({ path: "script", value: options.script, lineOf: () => 1 }),
    jobKinds: JOB_KINDS,
    listener: { event: emit, notice: (notice) => notice.kind === "warning" && warn(notice.text) },
    attach(inject): () => void {
      const interrupt = (): void => inject({ type: "signal", signal: "SIGINT" });
      for (const signal of signals) signal?.addEventListener("abort", interrupt);
      if (signals.some((signal) => signal?.aborted)) interrupt();
      return () => signals.forEach((signal) => signal?.removeEventListener("abort", interrupt));
    },
  };
  return { request, context };
}

/** The session that `resume` or `continue` names. */
function findEarlierSession(options: SdkOptions, cwd: string, env: Env): Journal | undefined {
  const { resume, sessionId, forkSession } = options;
  if (!resume && !options.continue) {
    if (forkSession) throw new BadInput("forkSession needs resume or continue");
    return undefined;
  }
  if (resume && options.continue) throw new BadInput("resume and continue exclude each other");
  if (sessionId && !forkSession) {
    throw new BadInput(`${resume ? "resume" : "continue"} and sessionId exclude each other`);
  }
  return resume ? sessionToResume(resume, resolve("."), cwd, env) : sessionToContinue(cwd, env);
}

/** As in the SDK, a run that fails throws after its last event, so that no program takes it for a success. */
function throwUnlessSuccess({ exit_code, errors, subtype }: Result, { abortController }: SdkOptions): void {
  if (abortController?.signal.aborted) throw new DOMException("the query was aborted", "AbortError");
  const message = errors?.join("; ") || (subtype === "success" ? "its verdict does not approve" : subtype);
  if (exit_code === EXIT.badInput) throw new BadInput(message);
  if (exit_code !== EXIT.success) throw new Error(`the run ended with exit code ${exit_code}: ${message}`);
}
