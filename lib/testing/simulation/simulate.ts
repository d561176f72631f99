import assert from "node:assert/strict";
import type { StreamEvent } from "../../core/events.ts";
import { encodeHeader, isWhole, parseJournal, resultOf } from "../../journal/format.ts";
import { SerialGate } from "../../journal/gate.ts";
import { record, reopen } from "../../journal/record.ts";
import { Inspection, replayerFor } from "../../run/inspect.ts";
import { Session } from "../../session/session.ts";
import {
  checkBudget,
  checkCleanUp,
  checkLimits,
  checkOutcome,
  checkPolicy,
  checkRequest,
  type Trace,
} from "./invariants.ts";
import { type Scenario, scenarioOf } from "./scenario.ts";
import { SeededWorld } from "./world.ts";

export interface Simulated extends Trace {
  journal: string;
}

/** Runs the real session and driver in a seeded world: from the start, or on from what a crash left of a journal. */
export async function play(scenario: Scenario, left?: string): Promise<Simulated> {
  let journal = left ?? encodeHeader(scenario.start);
  const { start, lines } = parseJournal(journal, "simulation");
  const events: StreamEvent[] = [];
  const session = new Session(start, { event: (event) => events.push(event) });
  const gate = new SerialGate((gate) => session.play(gate));
  if (left) await replayerFor("simulation", gate, session).feed(lines);
  const world = new SeededWorld(scenario, gate.now(), checkRequest);
  const append = (text: string): void => void (journal += text);
  const result = await record(gate, left ? reopen(gate, world, append) : world, append);

  const replayed: StreamEvent[] = [];
  const again = await new Inspection(parseJournal(journal, "simulation"), { event: (event) => replayed.push(event) })
    .toEnd();
  assert.equal(
    JSON.stringify([replayed, resultOf(again.journal)]),
    JSON.stringify([events, result]),
    "the run replays exactly",
  );
  assert.notEqual(result.terminal_reason, "fault", result.errors?.[0] ?? "");
  return { start, result, events, journal, performed: world.performed, saved: session.save() };
}

/** Runs one seed, and throws if any invariant breaks. */
export async function simulate(seed: number): Promise<Simulated> {
  const run = await play(scenarioOf(seed));
  for (const check of [checkBudget, checkLimits, checkPolicy, checkCleanUp, checkOutcome]) check(run);
  return run;
}

/** Kills a seed's run after every line of its journal and in the middle of each, and resumes it. Returns how often. */
export async function simulateCrashes(seed: number): Promise<number> {
  const scenario = scenarioOf(seed);
  const lines = (await play(scenario)).journal.split(/(?<=\n)/);
  let crashes = 0;
  for (let kept = 1; kept < lines.length; kept++) {
    const whole = lines.slice(0, kept).join("");
    const torn = lines[kept]!.slice(0, lines[kept]!.length >> 1);
    assert.ok(!isWhole(torn));
    assert.equal(parseJournal(whole + torn, "simulation").lines.length, kept - 1, "a torn line counts as unwritten");

    const before = parseJournal(whole, "simulation").lines;
    const asked = new Set(before.flatMap((line) => line.type === "ask" ? line.key : []));
    const answered = new Set(before.flatMap((line) => line.type === "got" ? line.key : []));
    const run = await play(scenario, whole);
    for (const { key, request } of run.performed) {
      assert.ok(!answered.has(key), `${key} was paid for twice`);
      const isUnsafe = request.kind === "hook" || (request.kind === "tool" && !request.readOnly);
      assert.ok(!isUnsafe || !asked.has(key), `${key} ran twice`);
    }
    for (const check of [checkLimits, checkOutcome]) check(run);
    crashes++;
  }
  return crashes;
}

/** Goes on with a seed's session in a second run, from the agents that the first one saved. */
export async function simulateNextRun(seed: number): Promise<Simulated> {
  const first = scenarioOf(seed);
  const earlier = (await play(first)).saved;
  const next = scenarioOf(seed + 1);
  const run = await play({
    ...next,
    start: { ...first.start, job: { kind: "prompt", prompt: "Go on." }, run: 2, earlier },
  });
  checkBudget(run);
  return run;
}
