import type { StreamEvent } from "../core/runs/events.ts";
import { query } from "../library/query.ts";
import type { SdkOptions } from "../library/sdk/types.ts";

/** The events of a query, also of one that fails after its result. Warnings are dropped, unless `stderr` takes them. */
export async function collectEvents(prompt: string, options: SdkOptions): Promise<StreamEvent[]> {
  const events: StreamEvent[] = [];
  try {
    for await (const event of query({ prompt, options: { stderr() {}, ...options } })) events.push(event);
  } catch (error) {
    if (events.at(-1)?.type !== "result") throw error;
  }
  return events;
}
