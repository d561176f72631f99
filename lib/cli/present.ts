import { type Env, quote } from "../core/data.ts";
import { isStreamed, type Result, type StreamEvent } from "../core/runs/events.ts";
import { isToolUse } from "../core/models/messages.ts";
import { type Options, printsEvents } from "../core/runs/options.ts";
import { isReviewResult } from "../review/core/result.ts";
import { JOB_KINDS } from "../job_kinds.ts";
import { describeReused, loggable, printable, safeJson } from "../core/text/plain.ts";
import type { RunContext } from "../run/context.ts";
import { showsColour } from "./colour.ts";
import { attachControls } from "./controls.ts";
import { displayFor } from "./display.ts";
import type { Format } from "../review/formats/ci_report.ts";
import type { Io } from "./io.ts";
import { Startup } from "./startup.ts";

/** Shows a run, live or replayed: its result on stdout, all else on stderr. */
export async function present(
  io: Io,
  options: Options,
  isLive: boolean,
  run: (context: RunContext) => Promise<Result>,
  startup = isLive ? new Startup(io, options.timeoutSeconds) : undefined,
): Promise<Result> {
  const { format, speaksSdk } = options;
  // A program takes whatever is on stderr for trouble, and the SDK always passes `--verbose`.
  const verbose = options.verbose && !speaksSdk;
  const display = displayFor(io, isLive && !speaksSdk);
  if (!printsEvents(options) && (options.includePartialMessages || options.includeHookEvents)) {
    display.log("warning: --include-partial-messages and --include-hook-events need --output-format stream-json");
  }
  const events: StreamEvent[] = [];
  const event = (event: StreamEvent): void => {
    const isFinal = event.type === "result" && !isStreamed(event);
    if (format === "stream-json" && !isFinal) display.around(() => io.out(safeJson(event)));
    if (!verbose) return;
    if (format === "json") events.push(event);
    if (event.type !== "assistant") return;
    for (const use of event.message.content.filter(isToolUse)) {
      display.log(`${event.agent_id} calls ${use.name} ${quote(use.input, 160)}`);
    }
  };
  const attach: RunContext["attach"] = (inject) => {
    startup?.end();
    return attachControls(inject);
  };
  let stored: string | undefined;
  const running = run({
    env: io.env,
    jobKinds: JOB_KINDS,
    fetchFor: io.fetchFor,
    attach: io.isProcess ? attach : undefined,
    spentMs: () => startup?.spentMs() ?? 0,
    drained: io.drained,
    render: async (result) =>
      needsStoring(result, options, io.env) ? await renderResult(result, options, io.env) : undefined,
    onStoredOutput: (output) =>
      stored = defusedIn(io.env) && format !== "github" ? loggable(output) : printable(output),
    listener: {
      event,
      notice(notice) {
        if (notice.kind === "warning") display.log(`warning: ${notice.text}`);
        else if (notice.kind === "phase" || notice.kind === "log") display.note(`${notice.kind}: ${notice.text}`);
        else if ("agent" in notice) display.update(notice.kind, notice.agent);
      },
    },
  });
  const result = await (startup?.guard(running) ?? running).finally(() => display.close());

  if (!isStreamed(result)) {
    io.out(events.length ? safeJson(events) : stored ?? await renderResult(result, options, io.env, showsColour(io)));
  }
  const isShown = isReviewResult(result) && format === "text";
  if (result.reused && format === "text" && !isShown) display.log(describeReused(result.reused));
  for (const error of isShown ? [] : result.errors ?? []) display.log(`error: ${error}`);
  return result;
}

/** Whether the journal must keep the printed text, because a later release or another machine would print it otherwise. */
function needsStoring(result: Result, { format, defused }: Options, env: Env): boolean {
  return format !== "json" && format !== "stream-json" && (isReviewResult(result) || (!!defusedIn(env) && !defused));
}

/** `Options.defused` for a run that starts in `env`. */
export function defusedIn(env: Env): true | undefined {
  return env.GITHUB_ACTIONS || env.TF_BUILD ? true : undefined;
}

/** A result as stdout carries it. Only a text answer depends on `env`. */
async function renderResult(
  result: Result,
  { format, defused }: Pick<Options, "format" | "defused">,
  env: Env,
  hasColour = false,
): Promise<string> {
  if (format === "json" || format === "stream-json") return safeJson(result);
  if (isReviewResult(result)) {
    return (await import("../review/formats/review.ts")).renderReview(result, format as Format, hasColour);
  }
  if (result.result === undefined) return "";
  // A workflow's value may be a text, which is then its answer too.
  if ("structured_output" in result && result.structured_output !== result.result) {
    return safeJson(result.structured_output);
  }
  // An answer that is piped to a file keeps its `::` and `##[`, except where a runner could obey them.
  return `${(defused || defusedIn(env) ? loggable : printable)(result.result)}\n`;
}
