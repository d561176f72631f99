/** When an agent gives up on its model, and which of the models that the user listed takes over. */
import type { ModelFailure } from "./provider.ts";

/** With a fallback at hand, a request is not sent to a failing model more often than this. */
export const ATTEMPTS_BEFORE_FALLBACK = 3;

export type FallbackTrigger = "overloaded" | "server_error" | "model_not_found";

/** Why another model might succeed. A rate limit, a bad key or a bad request would fail there too. */
export function fallbackTrigger(
  { status, message }: Pick<ModelFailure, "status" | "message">,
): FallbackTrigger | undefined {
  // An error inside a stream has no status.
  if (status === undefined) return /\boverloaded_error\b/.test(message) ? "overloaded" : undefined;
  if (status === 529) return "overloaded";
  if (status === 404) return "model_not_found";
  return status >= 500 ? "server_error" : undefined;
}

/** The names in `a,b`, or in a list of such. */
export function modelNames(lists: string | readonly string[]): string[] {
  return [lists].flat().flatMap((list) => list.split(",")).map((name) => name.trim()).filter(Boolean);
}
