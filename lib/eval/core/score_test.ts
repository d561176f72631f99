import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { compare } from "./baseline.ts";
import { shareInterval, totalInterval } from "./intervals.ts";
import { buildEvalResult } from "./result.ts";
import { joinShards } from "./shards.ts";
import { isNear, scoreCase, scoreSuite, SHARES } from "./score.ts";

const defect = (line) => ({ file: "a.py", lines: [line, line + 1], note: "" });
const run = (status, ...caught) => ({ status, caught, findings: [], requests: 1, cost_usd: 0.1 });
const bug = (name, ...runs) => ({ name, expect: [defect(10)], runs });
const clean = (name, ...runs) => ({ name, expect: [], runs });
const [CAUGHT, MISSED, UNFINISHED] = [run("blocked", true), run("passed", false), run("unfinished")];
const rounded = (interval) => interval.map((end) => Number(end.toFixed(3)));
const holds = (...args) => fc.assert(fc.property(...args), { seed: 13 });

const suites = fc.array(
  fc.nat(3).chain((defects) =>
    fc.record({
      expect: fc.constant(Array.from({ length: defects }, (_, i) => defect(20 * i))),
      runs: fc.array(
        fc.tuple(
          fc.constantFrom("passed", "blocked", "unfinished"),
          fc.array(fc.boolean(), { minLength: defects, maxLength: defects }),
        ).map(([status, caught]) => status === "unfinished" ? UNFINISHED : run(status, ...caught)),
        { minLength: 1, maxLength: 4 },
      ),
    })
  ),
).map((cases) => cases.map((one, i) => ({ name: `case ${i}`, ...one })));

Deno.test("a finding is near a defect within five lines of either end, in its file", () => {
  const near = (line, more = {}) => isNear({ file: "a.py", line, ...more }, defect(10));
  assert.deepEqual([4, 5, 16, 17].map((line) => near(line)), [false, true, true, false]);
  assert.deepEqual([near(1, { end_line: 5 }), near(10, { file: "b.py" })], [true, false]);
  assert.ok(isNear({ file: "b.py", line: 3 }, { ...defect(10), also: [{ file: "b.py", lines: [1, 1] }] }));
});

Deno.test("intervals match the published values", () => {
  const samples = (hits, size) => Array.from({ length: size }, (_, i) => ({ share: Number(i < hits), weight: 1 }));
  // Newcombe (1998), "Two-sided confidence intervals for the single proportion", the score method.
  assert.deepEqual(rounded(shareInterval(samples(81, 263))), [0.255, 0.366]);
  assert.deepEqual(rounded(shareInterval(samples(0, 20))), [0, 0.161]);
  // A standard deviation of 1, and t = 4.303.
  assert.deepEqual(rounded(totalInterval([9, 10, 11])), [22.547, 37.453]);
  assert.deepEqual([shareInterval([]), totalInterval([3])], [null, null]);
});

Deno.test("recall counts defects, false blocks count clean changes, and flips count cases", () => {
  const two = { name: "two", expect: [defect(1), defect(30)], runs: [run("blocked", true, true), UNFINISHED] };
  const scores = scoreSuite([
    bug("a", CAUGHT, MISSED),
    two,
    clean("b", run("blocked"), run("blocked")),
    clean("c", run("passed")),
  ]);
  const { recall, false_blocks, flips, requests, cost_usd, unfinished } = scores;
  assert.deepEqual([recall, false_blocks, flips, requests, cost_usd, unfinished], [2.5 / 3, 0.5, 0.5, 7, 0.7, 1]);
  assert.deepEqual(SHARES.map((key) => scoreCase(bug("a", UNFINISHED))[key]), [null, null, null]);
});

Deno.test("each share lies in its interval, and that between 0 and 1", () =>
  holds(suites, (cases) => {
    const scores = scoreSuite(cases);
    for (const key of SHARES) {
      const [share, interval] = [scores[key], scores.intervals[key]];
      if (share === null) assert.equal(interval, null);
      else assert.ok(0 <= interval[0] && interval[0] <= share && share <= interval[1] && interval[1] <= 1);
    }
  }));

Deno.test("the same runs again do not narrow the suite's intervals", () =>
  holds(suites, (cases) => {
    const again = scoreSuite(cases.map((one) => ({ ...one, runs: [...one.runs, ...one.runs] })));
    for (const key of ["recall", "false_blocks"]) {
      assert.deepEqual(rounded(again.intervals[key] ?? []), rounded(scoreSuite(cases).intervals[key] ?? []));
    }
  }));

Deno.test("an unfinished review changes no share", () =>
  holds(suites, (cases) => {
    const [before, after] = [cases, cases.map((one) => ({ ...one, runs: [UNFINISHED, ...one.runs] }))].map(scoreSuite);
    for (const key of SHARES) assert.equal(after[key], before[key]);
    assert.equal(after.unfinished, before.unfinished + cases.length);
  }));

Deno.test("no share of a result is worse than that result", () =>
  holds(suites, fc.nat(), (cases, start) => {
    const { regressed, changed, dropped } = compare(cases, cases.slice(start % 4), cases.map(({ name }) => name), 0);
    assert.deepEqual([regressed, changed, dropped], [[], [], []]);
  }));

Deno.test("joined shards give the result of one job", () =>
  holds(suites, fc.integer({ min: 1, max: 4 }), (cases, total) => {
    const names = cases.map(({ name }) => name);
    const whole = { suite: { digest: "d", names, selected: names }, shard: { index: 1, total: 1 }, repeat: 1, cases };
    const stored = (measurement) => JSON.parse(JSON.stringify(buildEvalResult(measurement)));
    const shards = Array.from({ length: total }, (_, index) => ({
      path: `${index}`,
      value: stored({
        ...whole,
        shard: { index: index + 1, total },
        cases: cases.filter((_, i) => i % total === index),
      }),
    }));
    assert.deepEqual(stored(joinShards(shards.reverse(), [])), stored(whole));
  }));

Deno.test("a baseline is compared on like cases only, and a loss of just the tolerance passes", () => {
  const earlier = ["a", "b", "gone", "moved", "cut"].map((name) => bug(name, CAUGHT));
  const now = [
    bug("a", CAUGHT),
    bug("b", MISSED),
    bug("new", MISSED),
    { ...bug("moved", MISSED), head: "f" },
    bug("cut", UNFINISHED),
  ];
  const at = (tolerance) => compare(earlier, now, now.map(({ name }) => name), tolerance);
  assert.deepEqual(at(0.49), {
    tolerance: 0.49,
    regressed: ["recall"],
    compared: 2,
    recall: { before: 1, after: 0.5 },
    false_blocks: { before: null, after: null },
    changed: [{ name: "b", measure: "recall", before: 1, after: 0, worse: true }],
    added: ["new"],
    dropped: ["gone"],
    redefined: ["moved"],
    unfinished: ["cut"],
  });
  assert.deepEqual(at(0.5).regressed, []);
  assert.deepEqual(compare([clean("c", run("passed"))], [clean("c", run("blocked"))], ["c"], 0).regressed, [
    "false_blocks",
  ]);
});
