import { isFields } from "../core/data.ts";
import type { ToolOutcome } from "../core/runs/effects.ts";
import { EXIT } from "../core/runs/events.ts";
import type { Failure } from "../core/runs/history.ts";
import { isWrapped, type JsonSchema, MAX_OUTPUT_ATTEMPTS } from "../core/schemas/output.ts";
import { repairInput } from "../core/schemas/repair.ts";
import { say } from "../core/text/wording.ts";
import type { EffectClient } from "./effect_client.ts";

const MAX_VIOLATIONS_SHOWN = 200;
const MAX_VIOLATIONS_IN_FAILURE = 3;

/** What an answer must meet beyond its schema. */
export interface AnswerRules {
  /** What the agent is told before the last turn that it may take. */
  lastTurnNote?: string;
  /** Returns what is wrong with a value that fits the schema. */
  check?(value: unknown): Promise<string[]>;
  /** A second answer in one response voids both. Without this, the last one stands. */
  onePerResponse?: boolean;
}

/** An agent's attempts at its structured answer. */
export class Answers {
  /** The answer of the latest response, if it was valid. */
  accepted?: { value: unknown };
  /** The latest response answered before every child had reported. */
  wasEarly = false;
  private given = 0;
  private misses = 0;
  private lastMiss = "";

  constructor(
    private readonly schema: JsonSchema,
    private readonly rules: AnswerRules,
    private readonly effects: Pick<EffectClient, "validator">,
  ) {}

  /** An answer stands only for the response that gave it. */
  reset(): void {
    this.accepted = undefined;
    this.wasEarly = false;
    this.given = 0;
  }

  /** The handler of `StructuredOutput`. */
  async take(input: unknown, isEarly: boolean): Promise<ToolOutcome> {
    this.accepted = undefined;
    this.wasEarly = isEarly;
    if (isEarly) return { text: say("outputEarly"), isError: true };
    const given = isWrapped(this.schema) ? (isFields(input) ? input.value : undefined) : input;
    const value = repairInput(this.schema, given);
    const isOneTooMany = ++this.given > 1 && this.rules.onePerResponse;
    const violations = isOneTooMany ? [say("outputTwice")] : await this.listViolations(value);
    if (!violations.length) {
      this.accepted = { value };
      return { text: say("outputAccepted") };
    }
    this.miss(violations.slice(0, MAX_VIOLATIONS_IN_FAILURE).join("; "));
    const list = violations.slice(0, MAX_VIOLATIONS_SHOWN).map((violation) => `- ${violation}`).join("\n");
    return { text: say("outputInvalid", { violations: list }), isError: true };
  }

  miss(cause: string): void {
    this.misses++;
    this.lastMiss = cause;
  }

  /** Set once the attempts are used up. */
  get failure(): Failure | undefined {
    if (this.accepted || this.misses < MAX_OUTPUT_ATTEMPTS) return undefined;
    return {
      subtype: "error_max_structured_output_retries",
      exitCode: EXIT.untrusted,
      terminalReason: "structured_output_retry_exhausted",
      message: say("outputFailed", { attempts: this.misses, last: this.lastMiss }),
    };
  }

  private async listViolations(value: unknown): Promise<string[]> {
    if (value === undefined) return [say("inputMissing", { name: "/value" })];
    const root = isWrapped(this.schema) ? "/value" : "";
    const violations = (await this.effects.validator()).validate(this.schema, value);
    if (violations.length) return violations.map(({ pointer, message }) => `${root + pointer || "/"}: ${message}`);
    return await this.rules.check?.(value) ?? [];
  }
}
