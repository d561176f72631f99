import process from "node:process";
import { BadInput, messageOf } from "../../core/bad_input.ts";
import type { Fields } from "../../core/data.ts";
import { EXIT, type Result, type StreamEvent } from "../../core/runs/events.ts";
import { loggable, oneLine } from "../../core/text/plain.ts";
import type { RunContext } from "../../run/context.ts";
import { debugOf } from "../../run/debug_output.ts";
import { eventStream } from "../event_stream.ts";
import { queryRunOf } from "../query_run.ts";
import { initialized } from "../../run/streamed/initialize.ts";
import { type StreamedRequest, StreamedRun } from "../../run/streamed/streamed_run.ts";
import { checkArguments } from "./check_options.ts";
import { LocalProgram } from "./local_program.ts";
import { flatOptionsOf, initializeOf } from "./split_options.ts";
import type { McpServerStatus, Query, SdkOptions, SdkQueryArguments } from "./types.ts";

type Emit = (event: StreamEvent) => void;

/** `query()` in the SDK's shape. As there, the run starts at once. */
export function sdkQuery(given: SdkQueryArguments): Query {
  checkArguments(given);
  const driver = new Driver(given.options ?? {});
  const events = eventStream((emit, left) => driver.drive(given.prompt, emit, left));
  return Object.assign(events, driver.controls(), { close: () => void events.return().catch(() => {}) });
}

/** Feeds a streamed run its prompts and controls. */
class Driver {
  private readonly run = new StreamedRun();
  /** Settles once the options have been read, so that no control waits on a run that will not start. */
  private ready?: Promise<unknown>;
  private sent = 0;
  private answered = 0;
  private isOver = false;
  private promptFailure?: { error: unknown };

  constructor(private readonly options: SdkOptions) {}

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
    const { request, context } = await (this.ready = setUp(this.options, counting, stop.signal));
    this.sendAll(prompt);
    const result = await this.run.run(request, context).finally(() => this.isOver = true);
    if (left.aborted) return;
    if (this.promptFailure) throw this.promptFailure.error;
    throwUnlessSuccess(result, this.options);
  }

  controls(): Omit<Query, keyof AsyncGenerator | "close"> {
    const control = (request: Fields): Promise<Fields> => this.ready!.then(() => this.run.control(request));
    const offer = (): StreamedRun["offer"] => this.ready!.then(() => this.run.offer);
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
      this.run.close(`the prompts could not be read: ${messageOf(error)}`);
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
  const flat = queryRunOf({ ...flatOptionsOf(options), prompt: "", onWarning: warn }, emit, stop);
  flat.request.options.mayBypass = options.allowDangerouslySkipPermissions;
  const program = new LocalProgram(options);
  const canAsk = !!options.canUseTool && options.permissionPrompts !== "none";
  const initialize = { ...initializeOf(options), hooks: program.hooks };
  const { request, callbacks } = await initialized(flat.request, initialize, { program, canAsk, warn });
  const debug = debugOf(options, { cwd: request.sources.cwd, err });
  return { request, context: { ...flat.context, callbacks, debug } };
}

/** As in the SDK, a run that fails throws after its last event, so that no program takes it for a success. */
function throwUnlessSuccess({ exit_code, errors, subtype }: Result, { abortController }: SdkOptions): void {
  if (abortController?.signal.aborted) throw new DOMException("the query was aborted", "AbortError");
  const message = errors?.join("; ") || subtype;
  if (exit_code === EXIT.badInput) throw new BadInput(message);
  if (exit_code !== EXIT.success) throw new Error(`the run ended with exit code ${exit_code}: ${message}`);
}
