import type { Arrival, Input, Outcome, Request, World } from "../../core/runs/effects.ts";
import type { HookOutcome } from "../../core/hooks/verdict.ts";
import { scriptedOutcome } from "../../core/models/script.ts";
import { TOKENS_PER_SECOND } from "../../core/models/unreported.ts";
import type { ReportedUsage } from "../../core/models/usage.ts";
import type { ReviewEffectRequest, ReviewEffects } from "../../review/core/effects.ts";
import { Dice } from "./dice.ts";
import { simulateOverflow } from "./full_context.ts";
import { answer } from "./model.ts";
import type { Scenario } from "./scenario.ts";
import { refusalIn } from "./storm.ts";

/** One effect as the world saw it. */
export interface Performed {
  key: string;
  request: Request;
  outcome: Outcome;
  from: number;
  to: number;
  /** It was under way when it was cancelled. */
  wasCut: boolean;
  /** What a response really used, when its own usage hides that. */
  hiddenUsage?: ReportedUsage;
}

/** A run that has only its distant time limit left to wait for is stuck. */
const STUCK_AT_MS = 10 ** 9;

/** A world on virtual time, in which each effect's duration and outcome come from the seed and its key. */
export class SeededWorld implements World {
  readonly performed: Performed[] = [];
  private due: ({ at: number; input: Input } | Performed)[];

  constructor(
    private readonly scenario: Scenario,
    private now = 0,
    private readonly inspect?: (request: Request) => void,
  ) {
    this.due = scenario.inputs.filter(({ at }) => at > now || !now);
  }

  start(key: string, asked: Request, signal?: AbortSignal): void {
    // The session goes on appending to the same list of messages.
    const request = asked.kind === "model" ? { ...asked, messages: [...asked.messages] } : asked;
    const dice = new Dice(`${this.scenario.seed} ${key}`);
    const wasAborted = !!signal?.aborted;
    const { outcome, delayMs } = wasAborted
      ? { outcome: { cancelled: true } as const, delayMs: 0 }
      : this.plan(key, request, dice);
    const effect: Performed = { key, request, outcome, from: this.now, to: this.now + delayMs, wasCut: false };
    if (request.kind === "model" && dice.chance(this.scenario.faultRate)) hideUsage(effect, dice);
    this.due.push(effect);
    if (wasAborted) return;
    this.performed.push(effect);
    this.inspect?.(request);
    signal?.addEventListener("abort", () => {
      // An effect that was about to finish sometimes does.
      if (!this.due.includes(effect) || (effect.to - this.now < 50 && dice.chance(0.5))) return;
      Object.assign(effect, { outcome: { cancelled: true }, to: this.now, wasCut: true });
    });
  }

  inject(input: Input): void {
    this.due.push({ at: this.now, input });
  }

  next(): Promise<Arrival> {
    const getDueTime = (item: SeededWorld["due"][number]): number => "input" in item ? item.at : item.to;
    const first = this.due.reduce((a, b) => getDueTime(b) < getDueTime(a) ? b : a);
    this.due = this.due.filter((item) => item !== first);
    this.now = Math.max(this.now, getDueTime(first));
    if (this.now >= STUCK_AT_MS) throw new Error("the run is deadlocked");
    return Promise.resolve(
      "input" in first
        ? { at: this.now, input: first.input }
        : { at: this.now, key: first.key, outcome: first.outcome },
    );
  }

  private plan(key: string, request: Request, dice: Dice): { outcome: Outcome; delayMs: number } {
    const { script, storm, faults } = this.scenario;
    const fault = faults?.[request.kind];
    if (fault) return { outcome: { fault }, delayMs: 0 };
    if (request.kind === "timer") return { outcome: {}, delayMs: Math.max(0, request.at - this.now) };
    const refusal = request.kind === "model" && storm && refusalIn(storm, this.now, this.performed);
    if (refusal) return { outcome: { failure: refusal }, delayMs: script ? 0 : dice.pick(0, 1, 30) };
    if (request.kind === "model" && script) return scriptedOutcome(script, request);
    return {
      outcome: this.drawOutcome(key, request, dice) as Outcome,
      delayMs: script ? 0 : dice.pick(0, 1, 1, dice.between(0, 2500)),
    };
  }

  private drawOutcome(
    key: string,
    request: Exclude<Request, { kind: "timer" }> | ReviewEffectRequest,
    dice: Dice,
  ): Outcome | ReviewEffects[keyof ReviewEffects]["outcome"] {
    const { faultRate } = this.scenario;
    if (request.kind === "model") {
      return simulateOverflow(this.scenario.seed, request) ?? answer(key, request, dice, faultRate);
    }
    if (request.kind === "hook") return dice.chance(faultRate) ? brokenHook(dice) : { code: 0, stdout: "", stderr: "" };
    if (dice.chance(faultRate)) return { fault: "the disk is on fire" };
    switch (request.kind) {
      case "tool":
        return { text: "output ".repeat(dice.pick(1, 1, 300)), isError: dice.chance(0.1) };
      case "locate":
        return { files: request.probes.map(({ path }) => [{ path, real: path }]) };
      case "approval":
        return { allowed: dice.chance(0.5) };
      case "mount": {
        const shout = { name: "mcp__kit__shout", description: "", inputSchema: {}, readOnly: false };
        return { tools: request.servers.map((server) => ({ ...shout, mcp: { server, tool: "shout" } })), failed: [] };
      }
      case "relist":
        return { changes: [] };
      case "openWorktree":
        return {
          path: `/work/.claude/worktrees/${request.name}`,
          branch: request.name,
          base: "abc",
          mainRoot: "/work",
        };
      case "closeWorktree":
        return { kept: dice.chance(0.5) };
      case "countLines":
        return { lines: request.files.map(() => 10) };
      case "anchorLines":
        return { anchors: request.places.map(({ line }) => ({ digest: "same", occurrence: line })), outlines: [] };
      case "instructions":
        return { guidelines: [], problems: [] };
      case "command":
        throw new Error("no scenario has commands");
      case "refusedHosts":
        return { hosts: [] };
      case "reserve":
      case "release":
        throw new Error("no scenario shares its budget");
      case "reuse":
        return { live: {} };
      case "manual":
        return { text: "The manual." };
      case "unmount":
        return {};
    }
  }
}

/** A gateway drops some or all of a response's counts, or a stream breaks after long hidden thinking. */
function hideUsage(effect: Performed, dice: Dice): void {
  const { outcome } = effect;
  if (!("reply" in outcome)) return;
  const { output_tokens, ...input } = outcome.reply.usage;
  effect.to += Math.ceil(output_tokens! * 1000 / TOKENS_PER_SECOND);
  effect.hiddenUsage = outcome.reply.usage;
  const usage = dice.pick<ReportedUsage>({}, { input_tokens: 0, output_tokens: 0 }, input, { output_tokens });
  effect.outcome = dice.chance(0.7)
    ? { reply: { ...outcome.reply, usage } }
    : { failure: { message: "cut while thinking", retryable: true, usage: input, receivedBytes: 0 } };
}

function brokenHook(dice: Dice): HookOutcome {
  return dice.pick<HookOutcome>(
    { timedOut: true },
    { code: 127, stdout: "", stderr: "not found" },
    { code: 2, stdout: "", stderr: "no" },
    { code: 0, stdout: "{", stderr: "" },
    { code: 0, stdout: '{"continue": false}', stderr: "" },
  );
}
