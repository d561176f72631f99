/** Runs the real session, recorder and reader in a world that a seed makes up, and checks what must always hold. */
import assert from "node:assert/strict";
import type { StreamEvent } from "../../core/runs/events.ts";
import type { Line, ResumableHistory } from "../../core/runs/history.ts";
import { planContinuation, savedAgents } from "../../core/runs/next_run.ts";
import { LineEncoder } from "../../journal/encoder.ts";
import { encodeHeader } from "../../journal/format.ts";
import { keepNothing, readResumableHistory } from "../../journal/history.ts";
import { record, reopenEffects } from "../../journal/record.ts";
import { verify } from "../../journal/verify.ts";
import type { PromptJob } from "../../session/prompt_job.ts";
import { checkFullContexts } from "./full_context.ts";
import {
  checkBudget,
  checkCleanUp,
  checkContinuation,
  checkHistory,
  checkLimits,
  checkOutcome,
  checkPolicy,
  checkRequest,
  type Trace,
} from "./invariants.ts";
import { openMemoryJournal, openPort } from "./memory_journal.ts";
import { drawScenario, type Scenario } from "./scenario.ts";
import { checkPace } from "./storm.ts";
import { checkWorkflows } from "./workflows.ts";
import { type Performed, SeededWorld } from "./world.ts";

const NEXT_JOB: PromptJob = { kind: "prompt", prompt: "Go on." };

export interface Simulated extends Trace {
  journal: string;
}

/** Runs a scenario: from the start, or on from what a kill `left` of its journal. */
export async function play(scenario: Scenario, left?: string): Promise<Simulated> {
  let journal = left ?? `${encodeHeader(scenario.start)}\n`;
  const before = openMemoryJournal(journal);
  const { start } = before;
  const events: StreamEvent[] = [];
  const onFact = (line: Line): void => void (line.type === "event" && events.push(line.event));
  const [port, encoder] = [await openPort(start), new LineEncoder(start)];
  encoder.skip(before.headerText);
  await verify(before, port, {
    onEntry({ line, text }) {
      encoder.skip(text!);
      encoder.remember(line);
      onFact(line);
    },
  });
  const world = new SeededWorld(scenario, port.now(), checkRequest);
  const append = (text: string): void => void (journal += text);
  const result = await record(port, left ? reopenEffects(port, world) : world, { encoder, append, onFact });
  assert.notEqual(result.terminal_reason, "fault", result.errors?.[0] ?? "");

  const replayed: StreamEvent[] = [];
  await verify(openMemoryJournal(journal), await openPort(openMemoryJournal(journal).start), {
    onEntry: ({ line }) => void (line.type === "event" && replayed.push(line.event)),
  });
  const history = await readResumableHistory(openMemoryJournal(journal), (message) => message);
  assert.equal(JSON.stringify([replayed, history.result]), JSON.stringify([events, result]), "the run replays exactly");
  const run = { start, result, events, journal, history, performed: world.performed, saved: savedAgents(history) };
  checkFullContexts(run);
  return run;
}

/** Runs one seed, and throws if any invariant breaks. */
export async function simulate(seed: number, draw = drawScenario): Promise<Simulated> {
  const run = await play(draw(seed));
  for (const check of [checkBudget, checkLimits, checkPolicy, checkCleanUp, checkOutcome, checkHistory]) check(run);
  checkPace(run);
  checkWorkflows(run);
  return run;
}

/**
 * Kills a seed's run after every `step`th line of its journal, and in the middle of the next. It is then resumed twice:
 * by running the session again, and from the stored history alone, as another engine would. Returns how often.
 */
export async function simulateCrashes(seed: number, step = 1, draw = drawScenario): Promise<number> {
  const scenario = draw(seed);
  const { journal, performed } = await play(scenario);
  const lines = journal.split(/(?<=\n)/);
  let crashes = 0;
  for (const [kept, next] of lines.entries()) {
    if (!kept || (kept - 1) % step) continue;
    crashes++;
    const whole = lines.slice(0, kept).join("");
    const torn = next.slice(0, next.length >> 1);
    const history = await readResumableHistory(openMemoryJournal(whole + torn), keepNothing, isSignal);
    assert.deepEqual(
      history,
      await readResumableHistory(openMemoryJournal(whole), keepNothing, isSignal),
      "a torn line counts as unwritten",
    );
    const left = lines.slice(1, kept).map((text): Line => JSON.parse(text));
    const signalAt = left.findIndex(isSignal);
    checkBudget(await resumeInPlace(scenario, whole), begunIn(left, performed));
    checkBudget(
      await resumeFromHistory(scenario, history),
      begunIn(signalAt < 0 ? left : left.slice(0, signalAt), performed),
    );
  }
  return crashes;
}

/** The keys of the effects that a journal's lines ask for, or that they have an outcome of. */
function keysIn(lines: Line[], type: "ask" | "got"): Set<string> {
  return new Set(lines.flatMap((line) => line.type === type ? line.key : []));
}

/** The effects that a killed run had begun. One that it left open may have gone on for any time. */
function begunIn(lines: Line[], performed: Performed[]): Performed[] {
  const asked = keysIn(lines, "ask");
  const answered = keysIn(lines, "got");
  return performed.filter(({ key }) => asked.has(key))
    .map((effect) => answered.has(effect.key) ? effect : { ...effect, wasCut: true, to: Infinity });
}

function isSignal(line: Line): boolean {
  return line.type === "input" && line.input.type === "signal";
}

async function resumeInPlace(scenario: Scenario, left: string): Promise<Simulated> {
  const lines = left.trimEnd().split("\n").map((text): Line => JSON.parse(text));
  const asked = keysIn(lines, "ask");
  const answered = keysIn(lines, "got");
  const run = await play(scenario, left);
  for (const { key, request } of run.performed) {
    assert.ok(!answered.has(key), `${key} was paid for twice`);
    assert.ok(request.kind !== "tool" || request.readOnly || !asked.has(key), `${key} ran twice`);
  }
  for (const check of [checkLimits, checkOutcome, checkHistory]) check(run);
  return run;
}

async function resumeFromHistory(scenario: Scenario, history: ResumableHistory): Promise<Simulated> {
  const run = await play({ ...scenario, start: planContinuation(history) });
  checkHistory(run);
  checkContinuation(run, history);
  return run;
}

/** Goes on with a seed's session in a second run, from the agents that the first one saved. */
export async function simulateNextRun(seed: number): Promise<Simulated> {
  const first = drawScenario(seed);
  const earlier = (await play(first)).saved;
  const next = drawScenario(seed + 1);
  const run = await play({
    ...next,
    start: { ...first.start, job: NEXT_JOB, run: 2, earlier },
  });
  for (const check of [checkBudget, checkHistory]) check(run);
  return run;
}
