/**
 * This folder lets a program drive a run: several prompts in one conversation, and controls between and during them.
 * `StreamedRun` knows no transport. `protocol.ts` speaks for it in the Agent SDK's frames.
 */
import type { Fields } from "../../core/data.ts";
import type { Input } from "../../core/runs/effects.ts";
import type { Result } from "../../core/runs/events.ts";
import type { Line } from "../../core/runs/history.ts";
import type { Start } from "../../core/runs/start.ts";
import type { LoadedConfig } from "../../host/config/load.ts";
import { PROMPT_JOB } from "../../session/prompt_job.ts";
import type { RunContext } from "../context.ts";
import { type RunRequest, startRun } from "../start.ts";
import { parseControl, parseUserPrompt } from "./messages.ts";
import { buildOffer, type Offer } from "./offer.ts";

export type StreamedRequest = Omit<RunRequest, "kind" | "job">;

/** What parsing a prompt needs from the run, such as its slash commands. */
export interface StartedRun {
  start: Start;
  loaded: LoadedConfig;
  context: RunContext;
}

/** A run whose prompts come while it runs. Its methods may be called before `run`, and keep their order. */
export class StreamedRun {
  private readonly offered = Promise.withResolvers<Offer>();
  private readonly unanswered = new Map<string, PromiseWithResolvers<Fields>>();
  private readonly early: ((setup: StartedRun) => Input)[] = [];
  private deliver?: (inputOf: (setup: StartedRun) => Input) => void;
  private tickets = 0;
  private ended?: Error;

  /** The commands, agents and models of the run, once it is known that it can start. */
  readonly offer: Promise<Offer> = this.offered.promise;

  constructor() {
    // `run` reports a failure to start, whether or not anyone waits for the offer.
    this.offer.catch(() => {});
  }

  /** Queues a prompt, given as the SDK's `SDKUserMessage`. One that is malformed gets a result that says why. */
  send(message: unknown): void {
    this.enter((setup) => ({ type: "prompt", ...parseUserPrompt(message, setup) }));
  }

  /** Takes a `ControlRequest`. Rejects one that is unknown, malformed or not allowed. */
  async control(given: unknown): Promise<Fields> {
    const request = parseControl(given);
    if (this.ended) throw this.ended;
    const [ticket, answer] = [String(++this.tickets), Promise.withResolvers<Fields>()];
    this.unanswered.set(ticket, answer);
    this.enter(() => ({ type: "control", ticket, request }));
    return await answer.promise;
  }

  /** The run ends once the queued prompts have their results; with `problem`, as bad input. */
  close(problem?: string): void {
    this.enter(() => ({ type: "close", problem }));
  }

  /** The listener gets each prompt's result as an event. This resolves to one for the whole run, which it does not get. */
  async run(request: StreamedRequest, context: RunContext): Promise<Result> {
    let setup: StartedRun;
    try {
      const job = { kind: "prompt", prompt: "", streamed: true } as const;
      return await startRun({ ...request, kind: PROMPT_JOB, job, withNamedJobs: true }, {
        ...context,
        onLoaded: (start, loaded) => {
          context.onLoaded?.(start, loaded);
          setup = { start, loaded, context };
        },
        attach: (inject) => {
          const detach = context.attach?.(inject);
          this.offered.resolve(buildOffer(setup.start));
          this.deliver = (inputOf) => inject(inputOf(setup));
          this.early.splice(0).forEach(this.deliver);
          return () => detach?.();
        },
        onFact: (line) => {
          context.onFact?.(line);
          this.takeAnswer(line);
        },
      });
    } catch (error) {
      if (error instanceof Error) this.ended = error;
      throw error;
    } finally {
      this.ended ??= new Error("the run has ended");
      for (const { reject } of [this.offered, ...this.unanswered.values()]) reject(this.ended);
    }
  }

  private enter(inputOf: (setup: StartedRun) => Input): void {
    if (this.ended) return;
    if (this.deliver) this.deliver(inputOf);
    else this.early.push(inputOf);
  }

  private takeAnswer(line: Line): void {
    if (line.type !== "notice" || line.notice.kind !== "control") return;
    const { ticket, value = {}, error } = line.notice;
    const answer = this.unanswered.get(ticket);
    this.unanswered.delete(ticket);
    if (error === undefined) answer?.resolve(structuredClone(value));
    else answer?.reject(new Error(error));
  }
}
