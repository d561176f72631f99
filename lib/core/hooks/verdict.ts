import { type Fields, isFields } from "../data.ts";
import { say } from "../text/wording.ts";
import { GUARD_EVENTS, type Hook, isAboutCall } from "./config.ts";

/** A hook's raw exit code and output, or why it has none. */
export type HookOutcome =
  | { code: number; stdout: string; stderr: string }
  | { timedOut: true }
  | { cancelled: true };

/** What the hooks of one event decided between them. */
export interface HookVerdict {
  /** Why the call, spawn, prompt or ending is refused. */
  block?: string;
  /** Every refusal is a `defer`. Where a call cannot be put off, `block` stands. */
  defers?: true;
  /** Why the agent must stop altogether. */
  halt?: string;
  /** Why the agent fails: a `Stop` or `SubagentStop` hook is broken, and more turns would not fix that. */
  failure?: string;
  permission?: { behavior: "allow" | "ask"; reason: string };
  updatedInput?: Fields;
  /** Replaces what the model gets from a tool. */
  updatedOutput?: unknown;
  /** Text for the model. */
  context: string[];
  /** Failures of hooks that do not guard anything. */
  warnings: string[];
}

/** Finds JSON, or a verdict's key amid other text, in output that did not parse. */
const GARBLED_VERDICT =
  /^[ \t]*("?\{|\[\s*[{"])|(permissionDecision|hookSpecificOutput|[{,]\s*["']?(decision|continue))["']?\s*:/m;

const REFUSALS: readonly unknown[] = ["deny", "block", "defer"];
const OTHER_DECISIONS: readonly unknown[] = ["allow", "approve", "ask"];

const NOTHING: HookVerdict = { context: [], warnings: [] };

/** Reads one outcome. A guard that cannot start, or gives no clear answer, denies, unless `failOpen`. */
export function readHook(hook: Hook, outcome: HookOutcome | { fault: string }, failOpen: boolean): HookVerdict {
  const name = { event: hook.event, origin: hook.origin };
  const blocked = (reason: unknown): HookVerdict => (
    { ...NOTHING, block: say("hookBlocked", { ...name, reason: formatReason(reason) || say("hookNoReason") }) }
  );
  const broken = (cause: string): HookVerdict => {
    const message = say("hookBroken", { ...name, cause });
    if (!failsClosed(hook, failOpen)) return { ...NOTHING, warnings: [message] };
    // At SessionStart there is no call to block, so the run stops.
    if (hook.event === "SessionStart") return { ...NOTHING, halt: message };
    // The model reads this message, so it must not say how to turn the guard off.
    if (isAboutCall(hook.event) || hook.event === "SubagentStart") return { ...NOTHING, block: message };
    return { ...NOTHING, [hook.event.endsWith("Stop") ? "failure" : "block"]: say("hookIsGuard", { message }) };
  };
  if ("cancelled" in outcome) return NOTHING;
  if ("fault" in outcome) return broken(outcome.fault);
  if ("timedOut" in outcome) return broken(say("hookTimedOut", { seconds: hook.timeoutMs / 1000 }));

  const stdout = outcome.stdout.trim();
  const output = jsonIn(stdout);
  const specific = isFields(output?.hookSpecificOutput) ? output.hookSpecificOutput : {};
  // This is how a PermissionRequest hook answers.
  const answer = isFields(specific.decision) ? specific.decision : { behavior: specific.decision };
  const decisions = [answer.behavior, specific.permissionDecision, output?.permissionDecision, output?.decision]
    .filter((decision) => decision != null);
  const reason = answer.message ?? specific.permissionDecisionReason ?? output?.permissionDecisionReason ??
    output?.reason;
  const halt = output?.continue === false || answer.interrupt === true
    ? { halt: blocked(output?.stopReason ?? reason).block }
    : {};
  if (outcome.code === 2) return { ...blocked(outcome.stderr.trim() || reason), ...halt };
  const refusals = decisions.filter((decision) => REFUSALS.includes(decision));
  if (refusals.length) {
    const defers = outcome.code === 0 && refusals.every((decision) => decision === "defer");
    return { ...blocked(reason), ...halt, ...defers && { defers } };
  }
  if (outcome.code !== 0) {
    return broken(say("hookExited", { code: outcome.code, stderr: outcome.stderr.trim() }).trim());
  }
  if (!output) {
    if (GARBLED_VERDICT.test(stdout)) return broken(say("hookBadJson"));
    const isContext = stdout && (hook.event === "SessionStart" || hook.event === "UserPromptSubmit");
    return isContext ? { ...NOTHING, context: [stdout] } : NOTHING;
  }
  const isRequest = hook.event === "PermissionRequest";
  const updatedInput = answer.updatedInput ?? specific.updatedInput;
  const { additionalContext } = specific;
  const hasDecided = isRequest ? answer.behavior != null : decisions.length > 0 && answer.behavior == null;
  const isWellFormed = decisions.every((decision) => OTHER_DECISIONS.includes(decision)) &&
    typeof (output.continue ?? true) === "boolean" &&
    (updatedInput == null || isFields(updatedInput)) && isFields(output.hookSpecificOutput ?? {});
  if (!isWellFormed) return broken(say("hookBadJson"));
  const updatedOutput = specific.updatedToolOutput ?? specific.updatedMCPToolOutput;
  const behavior = decisions.includes("ask") ? "ask" : "allow";
  const permission = {
    behavior,
    reason: say("hookDecided", { ...name, behavior, reason: formatReason(reason) }).trim(),
  } as const;
  const hasUpdates = Array.isArray(answer.updatedPermissions) && answer.updatedPermissions.length > 0;
  return {
    ...halt,
    ...hasDecided && { permission },
    ...updatedOutput != null && { updatedOutput },
    ...isFields(updatedInput) && { updatedInput },
    context: typeof additionalContext === "string" && additionalContext.trim() ? [additionalContext] : [],
    warnings: [
      ...typeof output.systemMessage === "string" ? [output.systemMessage] : [],
      ...hasUpdates ? [say("hookUpdatesIgnored", name)] : [],
    ],
  };
}

/** Whether a broken hook blocks the action that it was asked about. */
export function failsClosed({ event, onFailure }: Hook, failOpen: boolean): boolean {
  if (onFailure) return onFailure === "block" && event !== "SessionEnd";
  return GUARD_EVENTS.includes(event) && !failOpen;
}

function formatReason(reason: unknown): string {
  return typeof reason === "string" ? reason.trim() : reason == null ? "" : JSON.stringify(reason);
}

export function jsonIn(stdout: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(stdout);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Any refusal stands, and beats a `defer`; a question beats an approval; the last rewrite of the input wins. */
export function joinVerdicts(verdicts: readonly HookVerdict[]): HookVerdict {
  const updatedOutput = verdicts.findLast((verdict) => "updatedOutput" in verdict)?.updatedOutput;
  const failure = verdicts.find((verdict) => verdict.failure)?.failure;
  const refusals = verdicts.filter(({ block, halt }) => block ?? halt);
  const defers = refusals.length > 0 && refusals.every(({ defers, halt }) => defers && !halt);
  const permissions = verdicts.flatMap((verdict) => verdict.permission ?? []);
  return {
    block: verdicts.flatMap((verdict) => verdict.block ?? []).join("\n") || undefined,
    halt: verdicts.find((verdict) => verdict.halt)?.halt,
    ...defers && { defers },
    ...failure && { failure },
    permission: permissions.find(({ behavior }) => behavior === "ask") ?? permissions[0],
    updatedInput: verdicts.findLast((verdict) => verdict.updatedInput)?.updatedInput,
    ...updatedOutput !== undefined && { updatedOutput },
    context: verdicts.flatMap((verdict) => verdict.context),
    warnings: verdicts.flatMap((verdict) => verdict.warnings),
  };
}
