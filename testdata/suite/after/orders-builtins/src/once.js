import { createHash } from "node:crypto";
import { refusal } from "./body.js";

/** Clients repeat a request, for up to a week, until they see its answer. */
export function once(store, request, input, run) {
  if (!request.key) return run();
  const slot = `seen/${request.user}/${request.key}`;
  const digest = createHash("sha256").update(request.action + JSON.stringify(input)).digest("hex");
  const earlier = store.get(slot);
  if (earlier && earlier.digest !== digest) throw refusal(409);
  if (earlier) return earlier.result;
  const result = run();
  store.set(slot, { digest, result });
  return result;
}
