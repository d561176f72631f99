import type { Result } from "../core/runs/events.ts";
import { safeJson } from "../core/text/plain.ts";
import type { RunContext } from "../run/context.ts";
import { readFrames } from "../run/streamed/frames.ts";
import { Protocol } from "../run/streamed/protocol.ts";
import type { StreamedRequest } from "../run/streamed/streamed_run.ts";
import type { Io } from "./io.ts";
import type { Startup } from "./startup.ts";

/** `--input-format stream-json`: the Agent SDK's protocol, over stdin and stdout. */
export async function runOverStdio(
  io: Io,
  request: StreamedRequest,
  context: RunContext,
  { startup, canAsk }: { startup: Startup; canAsk: boolean },
): Promise<Result> {
  const frames = readFrames(io.streamStdin?.() ?? [await io.readStdin()]);
  const first = await startup.read(frames.next());
  const timed: RunContext = {
    ...context,
    onLoaded(start, loaded): void {
      context.onLoaded?.(start, loaded);
      startup.pauseLimit();
    },
    onFact(line): void {
      context.onFact?.(line);
      if (line.type !== "event") return;
      if (line.event.type === "result") startup.pauseLimit();
      if (line.event.type === "system" && line.event.subtype === "init") startup.resumeLimit();
    },
  };
  const protocol = new Protocol(frames, (frame) => io.out(safeJson(frame)), timed);
  return await protocol.run(first.value, request, canAsk).finally(() => startup.resumeLimit());
}
