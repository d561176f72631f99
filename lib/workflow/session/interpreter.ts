/** Runs a workflow script. All that it does follows from its source, its arguments and what its host delivers. */
import { asFields, type Fields, isTooDeep, MAX_MESSAGE_NESTING, quote, TOO_DEEP } from "../../core/data.ts";
import type { WorkflowScript } from "../core/script.ts";
import { wrapScript } from "./wrap_script.ts";
import { installGlobals } from "./guest/globals.js";
import { removeNondeterminism } from "./guest/determinism.js";
import { watchErrors } from "./guest/errors.js";
import { Halt, type HostFunction, Machine } from "./machine.ts";
import { findLostRestriction } from "../core/agent_call.ts";

export interface ScriptHost {
  /** `options` is a JSON copy. Resolves to what the script sees: a value, or an error to throw. Never rejects. */
  agent(prompt: string, options: Fields): Promise<{ value: unknown } | { error: string }>;
  phase(title: string): void;
  /** Gets what the script writes to its console too. */
  log(text: string): void;
  /** Waits in logical time. False if it was aborted. */
  sleep(ms: number, signal: AbortSignal): Promise<boolean>;
  countOutputTokens(): number;
  findScript(reference: string | { scriptPath: string }): (WorkflowScript & { problem?: string }) | undefined;
  /** The only way to await anything else. */
  load<T>(importer: () => Promise<T>): Promise<T>;
}

/** `value` is JSON, or undefined. `error` starts with `PATH:LINE: ` or `PATH: `. */
export type ScriptEnding = { value: unknown } | { error: string } | { stopped: true };

/** Waiting for a timer while no agent works counts as this many steps, so that an endless chain of timers ends. */
const STEPS_PER_IDLE_TIMER = 25_000;
const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_ERROR_CHARACTERS = 2000;
const UNAWAITED = "the script ended before an async function that it called; await that call";

/**
 * Resolves when the script has failed, or has returned and got the reply of each agent. Code that it did not await runs
 * on until then, so that what goes wrong there is seen.
 */
export async function runScript(
  script: WorkflowScript,
  args: unknown,
  host: ScriptHost,
  signal: AbortSignal,
): Promise<ScriptEnding> {
  const machine = await host.load(() => Machine.create());
  if (signal.aborted) return { stopped: true };
  const run = new ScriptRun(machine, script, host);
  const stop = (): void => run.end({ stopped: true });
  signal.addEventListener("abort", stop);
  try {
    run.start(args);
    return await run.ending.promise;
  } finally {
    signal.removeEventListener("abort", stop);
  }
}

type Handle = ReturnType<Machine["compile"]>;

class ScriptRun {
  readonly ending = Promise.withResolvers<ScriptEnding>();
  private hasEnded = false;
  /** The path of each script that was started. In a stack trace, a script's file is `script` and its index here. */
  private readonly paths: string[] = [];
  private readonly timers = new Map<unknown, AbortController>();
  private agentsUnderWay = 0;
  /** Gives the guest a reply to the request with an id. */
  private reply?: Handle;
  /** Scripts that `workflow()` asked for. They start once the machine is idle. */
  private readonly starts: (() => void)[] = [];
  private returned?: { value: unknown };
  /** An async function that nothing awaits has not ended, though the script has returned. */
  private hasAbandonedCode = false;
  /** It was one of the script's own, and agents were at work, as after `forEach(async …)`. The value lacks their answers. */
  private hasOutrunFunction = false;
  /** The errors that would fail the script if it returned now, by the guest's ids. */
  private readonly lostErrors = new Map<unknown, string>();

  constructor(
    private readonly machine: Machine,
    private readonly script: WorkflowScript,
    private readonly host: ScriptHost,
  ) {}

  start(args: unknown): void {
    this.advance(() => {
      this.machine.define("host", this.listHostFunctions());
      const setUp = `(${removeNondeterminism})(); (${installGlobals})(${watchErrors})`;
      this.reply = this.machine.compile(`"use strict"; ${setUp}`, "deputy");
      this.startScript(0, this.script, args);
    });
  }

  end(ending: ScriptEnding): void {
    this.hasEnded = true;
    this.ending.resolve(ending);
    for (const timer of this.timers.values()) timer.abort();
  }

  /** Does `act`, lets the script run as far as it can, and sees whether it has ended. */
  private advance(act: () => void): void {
    if (this.hasEnded) return;
    try {
      for (let next: typeof act | undefined = act; next; next = this.starts.shift()) {
        next();
        this.machine.runJobs();
      }
      if (this.returned) this.send("abandoned", {});
    } catch (error) {
      if (error instanceof Halt) return this.end({ error: this.locate(error.message, error.trace) });
      this.ending.reject(error);
      return this.end({ stopped: true });
    }
    // As in `main();`, whose verdict would be lost.
    if (this.hasAbandonedCode && this.returned?.value === undefined) return this.end({ error: this.locate(UNAWAITED) });
    if (this.agentsUnderWay || (this.timers.size && (!this.returned || this.hasAbandonedCode))) return;
    const [error] = this.lostErrors.values();
    if (error) return this.end({ error });
    if (this.hasOutrunFunction) return this.end({ error: this.locate(UNAWAITED) });
    this.end(this.returned ?? { error: this.locate("the script waits, but no agent or timer is under way") });
  }

  private send(id: unknown, reply: Fields, ...code: Handle[]): void {
    if (this.reply) this.machine.call(this.reply, JSON.stringify({ id, ...reply }), ...code);
  }

  private startScript(id: unknown, { source, path }: WorkflowScript, args: unknown): void {
    const file = `script${this.paths.push(path) - 1}`;
    this.machine.spendSteps(source.length);
    this.send(id, { value: args }, this.machine.compile(wrapScript(source), file));
  }

  /** Starts a message with the innermost place in a script that `trace` shows. */
  private locate(message: string, trace: unknown = ""): string {
    const [, index = 0, line] = /\bscript(\d+):(\d+)/.exec(String(trace)) ?? [];
    const text = message.length > MAX_ERROR_CHARACTERS ? `${message.slice(0, MAX_ERROR_CHARACTERS)}…` : message;
    return `${this.paths[Number(index)] ?? this.script.path}${line ? `:${line}` : ""}: ${text}`;
  }

  /** What `guest/` calls. */
  private listHostFunctions(): Record<string, HostFunction> {
    const functions: Record<string, HostFunction> = {
      findLostRestriction: (options) => findLostRestriction(asFields(options)),
      startAgent: (id, prompt, options) => this.startAgent(id, String(prompt), asFields(options)),
      startWorkflow: (id, reference, args) => this.startWorkflow(id, reference, args),
      startTimer: (id, ms) => this.startTimer(id, Math.min(Math.ceil(Math.max(Number(ms), 0)), MAX_TIMER_MS)),
      cancelTimer: (id) => {
        this.timers.get(id)?.abort();
        this.timers.delete(id);
      },
      phase: (title) => void this.host.phase(this.chargeText(title)),
      log: (text) => void this.host.log(this.chargeText(text)),
      countOutputTokens: () => this.host.countOutputTokens(),
      noteLost: (id, message, trace) => void this.lostErrors.set(id, this.locate(String(message), trace)),
      noteFound: (id) => void this.lostErrors.delete(id),
      fail: (message, trace) => this.end({ error: this.locate(String(message), trace) }),
      noteAbandoned: (functions, globals) => {
        this.hasAbandonedCode = !!functions || !!globals;
        this.hasOutrunFunction ||= !!functions && this.agentsUnderWay > 0;
      },
      finish: (value) => void (this.returned = { value }),
    };
    const guard = (perform: HostFunction): HostFunction => (...values) => {
      if (values.some((value) => isTooDeep(value, MAX_MESSAGE_NESTING))) throw new Halt(`a value is ${TOO_DEEP}`);
      return this.hasEnded ? undefined : perform(...values);
    };
    return Object.fromEntries(Object.entries(functions).map(([name, perform]) => [name, guard(perform)]));
  }

  /** Progress is kept in the journal, so each character of it counts as a step. */
  private chargeText(value: unknown): string {
    const text = String(value);
    this.machine.spendSteps(text.length);
    return text;
  }

  private startAgent(id: unknown, prompt: string, options: Fields): void {
    this.agentsUnderWay++;
    this.host.agent(prompt, options).then((reply) => {
      this.agentsUnderWay--;
      this.advance(() => this.send(id, reply));
    }, this.ending.reject);
  }

  private startWorkflow(id: unknown, reference: unknown, args: unknown): void {
    const { scriptPath } = asFields(reference);
    const wanted = typeof reference === "string" ? reference : typeof scriptPath === "string" && { scriptPath };
    const script = wanted ? this.host.findScript(wanted) : undefined;
    const error = script?.problem ?? `there is no workflow ${quote(scriptPath ?? reference)}`;
    this.starts.push(() => script && !script.problem ? this.startScript(id, script, args) : this.send(id, { error }));
  }

  private startTimer(id: unknown, ms: number): void {
    const timer = new AbortController();
    this.timers.set(id, timer);
    // Abandoned code is run only to see where it leads, so an endless loop of it must soon reach the step limit.
    this.host.sleep(this.returned && !this.agentsUnderWay ? 0 : ms, timer.signal).then((hasElapsed) => {
      if (!this.timers.delete(id)) return;
      if (!hasElapsed) return this.end({ stopped: true });
      this.advance(() => {
        if (!this.agentsUnderWay && !this.timers.size) this.machine.spendSteps(STEPS_PER_IDLE_TIMER);
        this.send(id, {});
      });
    }, this.ending.reject);
  }
}
