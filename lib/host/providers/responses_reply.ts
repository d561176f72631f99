/** Builds a reply from the events of a Responses stream, by putting them into the words of a chat stream. */
import { APIError } from "npm:openai@7.79.0/core/error";
import type { ChatCompletionChunk } from "npm:openai@7.79.0/resources/chat/completions";
import type { CompletionUsage } from "npm:openai@7.79.0/resources/completions";
import type {
  Response as ModelResponse,
  ResponseError,
  ResponseErrorEvent,
  ResponseOutputItem,
  ResponseStreamEvent,
  ResponseUsage,
} from "npm:openai@7.79.0/resources/responses/responses";
import type { ModelRequest, Reply, ReplyWatcher } from "../../core/models/provider.ts";
import type { ReportedUsage } from "../../core/models/usage.ts";
import { ChatReplyBuilder } from "./openai_reply.ts";
import { joinMessages, keepItems, MESSAGE_BREAK } from "./responses_state.ts";

type Delta = ChatCompletionChunk.Choice.Delta & { reasoning?: string };

/** Deltas only show and count what is under way. The reply is made from the whole items. */
export class ResponsesReplyBuilder {
  private readonly progress: ChatReplyBuilder;
  private readonly items: ResponseOutputItem[] = [];
  /** The place in the output of the message whose text came last. */
  private speaking?: number;
  private last?: ModelResponse;
  finishReason?: string;

  constructor(private readonly request: ModelRequest, watcher?: ReplyWatcher) {
    this.progress = new ChatReplyBuilder(request, watcher);
  }

  get usage(): ReportedUsage | undefined {
    return this.progress.usage;
  }

  get hasStarted(): boolean {
    return this.progress.hasStarted;
  }

  get receivedBytes(): number {
    return this.progress.receivedBytes;
  }

  /** Throws `APIError` when the event says that the response failed. */
  add(event: ResponseStreamEvent): void {
    if ("response" in event) {
      this.last = event.response;
      this.progress.add(describeResponse(event.response));
    }
    switch (event.type) {
      case "response.output_text.delta": {
        const isNext = (this.speaking ?? event.output_index) !== event.output_index;
        this.speaking = event.output_index;
        return this.progress.add(wrapDelta({ content: isNext ? MESSAGE_BREAK + event.delta : event.delta }));
      }
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        return this.progress.add(wrapDelta({ reasoning: event.delta }));
      case "response.refusal.delta":
        return this.progress.add(wrapDelta({ refusal: event.delta }));
      case "response.function_call_arguments.delta":
        return this.progress.add(wrapDelta({ tool_calls: [{ index: 0, function: { arguments: event.delta } }] }));
      case "response.output_item.done":
        this.items.push(event.item);
        return;
      case "response.completed":
      case "response.incomplete":
        this.finishReason = findFinishReason(event.response, event.type === "response.incomplete");
        return;
      case "response.failed":
        throw describeError(event.response.error);
      case "error":
        throw describeError(event);
    }
  }

  /** Throws unless the provider said how the response ended. */
  finish(): Reply {
    const listed = this.last?.output ?? [];
    // An item that was cut may be only in the last event's list, which some servers leave empty.
    const output = listed.length > this.items.length ? listed : this.items;
    const whole = new ChatReplyBuilder(this.request);
    whole.add({ ...this.last && describeResponse(this.last), ...wrapDelta(joinItems(output)) });
    whole.finishReason = this.finishReason;
    return { ...whole.finish(), state: keepItems(output, this.request.provider) };
  }
}

function wrapDelta(delta: Delta): Partial<ChatCompletionChunk> {
  return { choices: [{ index: 0, delta, finish_reason: null }] };
}

function joinItems(output: readonly ResponseOutputItem[]): Delta {
  const parts = output.flatMap((item) => item.type === "message" ? item.content : []);
  const thoughts = output.flatMap((item) => item.type === "reasoning" ? [item.summary, item.content].flat() : []);
  return {
    reasoning: thoughts.flatMap((part) => part?.text || []).join(MESSAGE_BREAK),
    content: joinMessages(output),
    refusal: parts.map((part) => part.type === "refusal" ? part.refusal : "").join(""),
    tool_calls: output.filter((item) => item.type === "function_call").map((call, index) => (
      { index, id: call.call_id, function: { name: call.name, arguments: call.arguments } }
    )),
  };
}

/** Whatever else left a response incomplete, it is cut, and must not pass for an answer. */
function findFinishReason({ status, incomplete_details }: ModelResponse, isIncomplete: boolean): string {
  if (incomplete_details?.reason === "content_filter") return "content_filter";
  return isIncomplete || status === "incomplete" ? "length" : "stop";
}

function describeResponse({ id, model, usage }: ModelResponse): Partial<ChatCompletionChunk> {
  return { id, model, usage: usage && renameUsage(usage) };
}

function renameUsage(
  { input_tokens, input_tokens_details, output_tokens, total_tokens }: ResponseUsage,
): CompletionUsage {
  return {
    prompt_tokens: input_tokens,
    prompt_tokens_details: input_tokens_details,
    completion_tokens: output_tokens,
    total_tokens,
  };
}

function describeError(error: ResponseError | ResponseErrorEvent | null): APIError {
  return new APIError(undefined, { message: "the response failed", ...error, type: error?.code }, undefined, undefined);
}
