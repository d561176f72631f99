import assert from "node:assert/strict";
import { fc } from "../../../testing/mod.ts";
import { parseJson } from "../../../core/documents/json.ts";
import { mergeShards } from "./merge.ts";

const finding = (severity) => ({ file: "a", line: 1, severity, note: "Wrong." });

function shard(index, review = {}, rest = {}) {
  const result = {
    type: "result",
    is_error: false,
    total_cost_usd: index / 10,
    structured_output: { approve: true },
    review: {
      reviewers: ["a", "b"],
      fail_on: "important",
      digest: "d",
      shard: { index, total: 3 },
      parts: [index],
      total_parts: 3,
      skipped: [],
      rejected_by: [],
      findings: [],
      ...review,
    },
    ...rest,
  };
  return parseJson(JSON.stringify(result), `${index}.json`);
}
const withThird = (third, failOn) => mergeShards([shard(1), shard(2), third], [], failOn);

Deno.test("whole shards pass, and their costs add up", () => {
  const { exit_code, total_cost_usd, structured_output, review } = withThird(shard(3));
  assert.deepEqual([exit_code, total_cost_usd, review.parts], [0, 0.6, [1, 2, 3]]);
  assert.deepEqual(structured_output, { approve: true, findings: [] });
});

Deno.test("what the shards reused adds up", () => {
  const reusing = (index) => shard(index, {}, { reused: { requests: index, saved_usd: index / 10 } });
  assert.deepEqual(mergeShards([reusing(1), reusing(2), shard(3)], []).reused, { requests: 3, saved_usd: 0.3 });
  assert.equal(withThird(shard(3)).reused, undefined);
});

Deno.test("one shard's finding or rejection blocks the whole", () => {
  assert.equal(withThird(shard(3, { findings: [finding("important")] })).exit_code, 1);
  assert.equal(withThird(shard(3, { rejected_by: ["a"] })).exit_code, 1);
  const minor = shard(3, { findings: [finding("minor")] });
  assert.deepEqual([withThird(minor).exit_code, withThird(minor, "minor").exit_code], [0, 1]);
});

Deno.test("a gap of any kind is exit 3, with no verdict", () => {
  for (
    const [result, error] of [
      [withThird(shard(2)), "shard 3/3 is missing"],
      [withThird(shard(3, {}, { is_error: true, errors: ["timeout"] })), "3.json did not complete: timeout"],
      [withThird(shard(3, { parts: [] })), "the shards do not cover every part of the diff"],
      [mergeShards([shard(1), shard(2), shard(3)], ["4.json is empty"]), "4.json is empty"],
      [mergeShards([], []), "no shard has a result"],
    ]
  ) assert.deepEqual([result.exit_code, result.errors, result.structured_output], [3, [error], undefined]);
});

Deno.test("a shard of another review is refused by name", () => {
  for (
    const other of [{ digest: "e" }, { fail_on: "critical" }, { reviewers: ["a"] }, { shard: { index: 3, total: 4 } }]
  ) assert.throws(() => withThird(shard(3, other)), { name: "BadInput", message: /^3\.json .* than 1\.json/ });
  assert.throws(() => withThird(shard(3, {}, { review: undefined })), { message: "3.json:1: review is missing" });
});

Deno.test("the events of a verbose shard stand for its result", () => {
  const events = parseJson(JSON.stringify([{ type: "system" }, shard(3).value]), "3.json");
  assert.deepEqual(withThird(events), withThird(shard(3)));
});

Deno.test("the order of the files makes no difference", async () => {
  const shards = [
    shard(1, { findings: [finding("minor")], rejected_by: ["b"] }, { is_error: true, errors: ["x"] }),
    shard(2, { findings: [finding("critical")], reviewers: ["b", "a"] }, { is_error: true, errors: ["y"] }),
    shard(3, { rejected_by: ["a"] }),
  ];
  await fc.assert(
    fc.property(fc.shuffledSubarray(shards), (some) => {
      assert.deepEqual(mergeShards(some, []), mergeShards(shards.filter((one) => some.includes(one)), []));
    }),
    { seed: 4 },
  );
});

Deno.test("heads and ways of splitting are not mixed, and results that name neither join each other", () => {
  const named = { base: "b1", head: "h1", split: "s1" };
  const merged = (third) => mergeShards([shard(1, named), shard(2, named), shard(3, third)], []);
  const { base, head, split } = merged(named).review;
  assert.deepEqual({ base, head, split }, named);
  for (const head of ["h2", undefined]) assert.throws(() => merged({ ...named, head }), /3\.json has another head/);
  for (const other of [{ split: "s2" }, { split: undefined }, { total_parts: 4 }]) {
    assert.throws(() => merged({ ...named, ...other }), /split another way/);
  }
  assert.deepEqual(Object.keys(withThird(shard(3)).review).sort(), Object.keys(shard(3).value.review).sort());
});

Deno.test("with none, only a gap fails", () => {
  const blocked = { findings: [finding("critical")], rejected_by: ["a"] };
  const { exit_code, structured_output } = withThird(shard(3, blocked), "none");
  assert.deepEqual([exit_code, structured_output], [0, { approve: true, findings: blocked.findings }]);
  assert.equal(withThird(shard(2), "none").exit_code, 3);
  const advisory = [1, 2, 3].map((index) => shard(index, { fail_on: "none", ...blocked }));
  assert.deepEqual([undefined, "critical"].map((failOn) => mergeShards(advisory, [], failOn).exit_code), [0, 1]);
});

Deno.test("findings keep their fields, and what one shard holds open is not set aside", () => {
  const full = { ...finding("minor"), id: "f1", title: "T", end_line: 2, suggestion: "s", in_diff: true };
  const waived = { ...full, id: "f2", line: 9, reviewers: ["a"], status: "waived", by: "team", reason: "r" };
  const { review, structured_output } = mergeShards([
    shard(1, { findings: [{ ...full, id: "fb", reviewers: ["b"] }], set_aside: [waived], not_needed: ["c"] }),
    shard(2, { findings: [{ ...full, reviewers: ["a"] }], set_aside: [waived], not_needed: ["c"] }),
    shard(3, { set_aside: [{ ...full, status: "refuted" }, { ...full, line: 5, status: "fixed" }], not_needed: ["c"] }),
  ], []);
  assert.deepEqual(review.findings, [{ ...full, reviewers: ["a", "b"] }]);
  assert.deepEqual([review.set_aside, review.not_needed], [[waived], ["c"]]);
  assert.deepEqual(structured_output.findings, [finding("minor")]);
});

Deno.test("the bare rejection in a stored result becomes a finding", () => {
  const { exit_code, review } = withThird(shard(3, { rejected_by: ["a"] }), "minor");
  assert.deepEqual([exit_code, review.findings.map((one) => [one.severity, one.reviewers])], [1, [["important", [
    "a",
  ]]]]);
});

Deno.test("a retry is advised only if it could mend every gap, and nothing blocks", () => {
  const failed = (index, retryable) => shard(index, { retryable, unreviewed: [`f${index}`] }, { is_error: true });
  const reviewOf = (...shards) => mergeShards([failed(1, true), ...shards], []).review;
  assert.deepEqual(reviewOf(failed(2, true), shard(3)).unreviewed, ["f1", "f2"]);
  assert.deepEqual(
    [
      reviewOf(failed(2, true), shard(3)),
      reviewOf(failed(2, false), shard(3)),
      reviewOf(shard(2), shard(3, { rejected_by: ["a"] })),
      reviewOf(shard(2)),
    ].map(({ retryable }) => retryable),
    [true, false, false, false],
  );
});

Deno.test("a shard that was stopped before it read the change is a gap, not another review", () => {
  const stopped = shard(1, { digest: "", parts: [], total_parts: 0 }, { is_error: true, errors: ["timed out"] });
  const { exit_code, errors, review } = mergeShards([stopped, shard(2, { head: "h" }), shard(3, { head: "h" })], []);
  assert.deepEqual([exit_code, review.head], [3, "h"]);
  assert.deepEqual(errors, ["shard 1/3 is missing", "1.json did not complete: timed out"]);
  assert.equal(mergeShards([stopped], []).exit_code, 3);
});

Deno.test("an override passes its commit, though a shard blocks or is missing", () => {
  const override = { by: "lead", reason: "The provider is down." };
  const { exit_code, review } = mergeShards([shard(1, { override, findings: [finding("critical")] })], []);
  assert.deepEqual([exit_code, review.override], [0, override]);
});
