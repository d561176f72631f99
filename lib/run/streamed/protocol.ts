import { BadInput, getErrorMessage } from "../../core/bad_input.ts";
import type { Fields } from "../../core/data.ts";
import type { Result, StreamEvent } from "../../core/runs/events.ts";
import { isOn } from "../../core/settings/variables.ts";
import { type RunContext, warn } from "../context.ts";
import type { Frame } from "./frames.ts";
import { APPLIED, applyInitialize } from "./initialize.ts";
import { Program } from "./program.ts";
import { type StreamedRequest, StreamedRun } from "./streamed_run.ts";

/** Drives a streamed run by the Agent SDK's frames. The run's events go to the context's listener. */
export class Protocol {
  private readonly streamed = new StreamedRun();
  private readonly program: Program;
  /** How many prompts have no result yet. */
  private open = 0;

  constructor(
    private readonly frames: AsyncIterable<Frame>,
    private readonly write: (frame: Fields) => void,
    private readonly context: RunContext,
  ) {
    this.program = new Program(write);
  }

  /** `first` is the frame before `frames`, which may be `initialize`. `canAsk` is `--permission-prompt-tool=stdio`. */
  async run(first: Frame | void, flagged: StreamedRequest, canAsk: boolean): Promise<Result> {
    const { streamed, program, context } = this;
    if (!first) throw new BadInput("there is no prompt: stdin ended before its first frame");
    const opening = first.type === "control_request" && first.request.subtype === "initialize" ? first : undefined;
    const setUp = applyInitialize(flagged, opening?.request ?? {}, {
      program,
      canAsk,
      warn: (text) => warn(context, text),
    });
    if (opening) this.answer(opening.id, setUp.then(async () => ({ ...await streamed.offer, ...APPLIED })));
    const { request, callbacks } = await setUp;
    this.takeAll(opening ? [] : [first], !opening);
    const event = (event: StreamEvent): void => {
      context.listener.event?.(event);
      if (event.type === "result" && --this.open === 0) this.tellState("idle");
    };
    return await streamed.run(request, { ...context, callbacks, listener: { ...context.listener, event } });
  }

  /** Stdin that ends with no prompt is an error, unless a program connected only to list the agents, commands and models. */
  private async takeAll(earlier: Frame[], needsPrompt: boolean): Promise<void> {
    let problem = needsPrompt ? "there is no prompt: stdin had no frame of the type user" : undefined;
    try {
      for (const frames of [earlier, this.frames]) {
        for await (const frame of frames) {
          if (frame.type === "user") problem = undefined;
          this.take(frame);
        }
      }
    } catch (error) {
      problem = getErrorMessage(error);
    }
    this.program.close();
    this.streamed.close(problem);
  }

  private take(frame: Frame): void {
    switch (frame.type) {
      case "user":
        if (this.open++ === 0) this.tellState("running");
        return this.streamed.send(frame.message);
      case "control_request":
        return void this.answer(frame.id, this.control(frame.request));
      case "control_response":
        return this.program.takeAnswer(frame.response);
      case "unknown":
        return warn(this.context, frame.warning);
    }
  }

  private async control(request: Fields): Promise<Fields> {
    if (request.subtype === "initialize") throw new BadInput("initialize can only be the first frame");
    if (request.subtype !== "mcp_message") return await this.streamed.control(request);
    this.program.takeServerMessage(request);
    return {};
  }

  private async answer(request_id: string, answer: Promise<Fields>): Promise<void> {
    const response = await answer.then(
      (response) => ({ subtype: "success", request_id, response }),
      (error) => ({ subtype: "error", request_id, error: getErrorMessage(error) }),
    );
    this.write({ type: "control_response", response });
  }

  /** Without this, the SDK closes stdin at the first result, and the callbacks of queued prompts cannot answer. */
  private tellState(state: "running" | "idle"): void {
    if (!isOn(this.context.env.CLAUDE_CODE_SDK_READS_SESSION_STATE)) return;
    this.write({ type: "system", subtype: "session_state_changed", state, sdk_host_only: true });
  }
}
