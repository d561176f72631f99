import { isFields } from "../core/data.ts";
import type { ToolOutcome } from "../core/effects.ts";
import { EXIT } from "../core/events.ts";
import { isWrapped, MAX_OUTPUT_ATTEMPTS } from "../core/output.ts";
import type { Agent, Failure } from "./agent.ts";
import { validator } from "./lazy.ts";
import type { Run } from "./run.ts";

const MOST_VIOLATIONS_SHOWN = 200;

/** An agent's attempts at its structured answer. */
export class Answers {
  /** The answer of the latest response, if it was valid. */
  accepted?: { value: unknown };
  /** The latest response answered before every child had reported. */
  wasEarly = false;
  private given = 0;
  private misses = 0;
  private lastMiss = "";

  constructor(private readonly run: Run, private readonly agent: Agent) {}

  /** An answer stands only for the response that gave it. */
  reset(): void {
    this.accepted = undefined;
    this.wasEarly = false;
    this.given = 0;
  }

  async take(input: unknown, isEarly: boolean): Promise<ToolOutcome> {
    const { say } = this.run;
    this.accepted = undefined;
    this.wasEarly = isEarly;
    if (isEarly) return { text: say("outputEarly"), isError: true };
    const schema = this.agent.profile.schema!;
    const value = isWrapped(schema) ? (isFields(input) ? input.value : undefined) : input;
    // Of several answers the last stands, but a reviewer's second verdict must not erase its first.
    const isSecondVerdict = ++this.given > 1 && this.run.start.job.kind === "review";
    const violations = isSecondVerdict ? [say("outputTwice")] : await this.violationsOf(value);
    if (!violations.length) {
      this.accepted = { value };
      return { text: say("outputAccepted") };
    }
    this.miss(violations.slice(0, 3).join("; "));
    const list = violations.slice(0, MOST_VIOLATIONS_SHOWN).map((violation) => `- ${violation}`).join("\n");
    return { text: say("outputInvalid", { violations: list }), isError: true };
  }

  private async violationsOf(value: unknown): Promise<string[]> {
    const schema = this.agent.profile.schema!;
    if (value === undefined) return [this.run.say("inputMissing", { name: "/value" })];
    const root = isWrapped(schema) ? "/value" : "";
    const violations = (await validator(this.run)).validate(schema, value);
    if (violations.length) return violations.map(({ pointer, message }) => `${root + pointer || "/"}: ${message}`);
    return await this.agent.checkOutput?.(value) ?? [];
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
      message: this.run.say("outputFailed", { attempts: this.misses, last: this.lastMiss }),
    };
  }
}
