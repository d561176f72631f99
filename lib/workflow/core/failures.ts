/** Which of a workflow's agents failed, and whether the script made up for it. */
import { tell } from "./wording.ts";
import { isSpendLimit } from "../../core/models/retry.ts";
import type { Ending, Failure } from "../../core/runs/history.ts";
import { oneLine } from "../../core/text/plain.ts";
import { getOrInsert } from "../../core/data.ts";

declare module "../../core/runs/terminal_reason.ts" {
  interface JobTerminalReasons {
    workflow_agent_failed: "workflow";
    workflow_script_failed: "workflow";
  }
}

const MAX_NAMED = 50;

interface FailedCall {
  /** The agent's id and label, as a user knows it. */
  agent: string;
  reason: string;
}

/** A script that drops a dead agent with `.filter(Boolean)` must not pass, so failures are counted outside it. */
export class FailedCalls {
  /** By the key of the call, oldest first. */
  private readonly open = new Map<string, FailedCall[]>();

  /** Takes note of a failure at the moment when the script learns of it. */
  add(key: string, failed: FailedCall): void {
    getOrInsert(this.open, key, () => []).push(failed);
  }

  /** For a call that begins now. Call the result if it succeeds: it then counts as a retry of those that had failed. */
  begin(key: string): () => void {
    const latest = this.open.get(key)?.at(-1);
    return () => {
      const failed = this.open.get(key) ?? [];
      if (latest) failed.splice(0, failed.indexOf(latest) + 1);
    };
  }

  /** A line for each failure that stands. */
  list(path: string): string[] {
    const all = [...this.open.values()].flat();
    const lines = all.slice(0, MAX_NAMED).map(({ agent, reason }) =>
      tell("agentFailed", { path, agent, reason: oneLine(reason) })
    );
    return all.length > MAX_NAMED ? [...lines, tell("moreFailed", { path, count: all.length - MAX_NAMED })] : lines;
  }
}

/** What a script sees of an agent's ending, which is what it would see under Claude Code. */
export function showToScript(
  { text, output, failure, refused }: Ending,
  hasSchema: boolean,
): { value: unknown } | { error: string } {
  if (!failure) return { value: hasSchema ? output?.value : text };
  const isSilent = failure.terminalReason === "empty_response" || failure.terminalReason === "max_turns";
  if (refused || failure.terminalReason === "structured_output_retry_exhausted" || (isSilent && hasSchema)) {
    return { error: failure.message };
  }
  return { value: isSilent ? "" : null };
}

/** Whether the provider refused the key or the account, so that every further agent would fail too. */
export function refusesEveryAgent({ terminalReason, apiStatus = 0, message }: Failure): boolean {
  return terminalReason === "api_error" && ([401, 402, 403].includes(apiStatus) || isSpendLimit(message));
}
