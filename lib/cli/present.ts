import { quote } from "../core/data.ts";
import type { Result, StreamEvent } from "../core/events.ts";
import { isToolUse } from "../core/messages.ts";
import type { ReviewResult } from "../core/review/merge.ts";
import type { Options } from "../core/start.ts";
import type { Surroundings } from "../run/live.ts";
import { attachControls } from "./controls.ts";
import { displayFor } from "./display.ts";
import type { Format } from "./formats/ci_report.ts";
import type { Io } from "./io.ts";
import { loggable, printable, safeJson } from "./text.ts";

/** Shows a run, live or replayed: its result on stdout, all else on stderr. */
export async function present(
  io: Io,
  { format, verbose }: Pick<Options, "format" | "verbose">,
  isLive: boolean,
  run: (around: Surroundings) => Promise<Result>,
): Promise<Result> {
  const display = displayFor(io, isLive);
  const events: StreamEvent[] = [];
  const event = (event: StreamEvent): void => {
    if (format === "stream-json" && event.type !== "result") display.around(() => io.out(safeJson(event)));
    if (!verbose) return;
    if (format === "json") events.push(event);
    if (event.type !== "assistant") return;
    for (const use of event.message.content.filter(isToolUse)) {
      display.log(`${event.agent_id} calls ${use.name} ${quote(use.input, 160)}`);
    }
  };
  const result = await run({
    env: io.env,
    fetchFor: io.fetchFor,
    attach: io.isProcess ? attachControls : undefined,
    listener: {
      event,
      notice(notice) {
        if (notice.kind === "warning") display.log(`warning: ${notice.text}`);
        else if (notice.kind !== "answer") display.update(notice.kind, notice.agent);
      },
    },
  }).finally(() => display.close());

  io.out(events.length ? safeJson(events) : await render(result, format, io));
  const isShown = result.review && format === "text";
  for (const error of isShown ? [] : result.errors ?? []) display.log(`error: ${error}`);
  return result;
}

async function render(result: Result, format: string, { env }: Io): Promise<string> {
  if (format === "json" || format === "stream-json") return safeJson(result);
  if (result.review) {
    return (await import("./formats/review.ts")).renderReview(result as ReviewResult, format as Format);
  }
  if (result.result === undefined) return "";
  if ("structured_output" in result) return safeJson(result.structured_output);
  // An answer that is piped to a file keeps its `::` and `##[`, except where a runner could obey them.
  return `${(env.GITHUB_ACTIONS || env.TF_BUILD ? loggable : printable)(result.result)}\n`;
}
