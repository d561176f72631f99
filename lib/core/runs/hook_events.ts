import type { Fields } from "../data.ts";
import type { Outcome } from "./effects.ts";

/** What a `hook_response` event says of how a hook ended. */
export function describeHookResponse(outcome: Outcome<"hook">): Fields {
  if ("code" in outcome) {
    const { code, stdout, stderr } = outcome;
    return { output: stdout + stderr, stdout, stderr, exit_code: code, outcome: code === 0 ? "success" : "error" };
  }
  const silent = { stdout: "", stderr: "" };
  if ("cancelled" in outcome) return { output: "", ...silent, outcome: "cancelled" };
  return { output: "fault" in outcome ? outcome.fault : "the hook timed out", ...silent, outcome: "error" };
}
