import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { parseJson } from "../documents/json.ts";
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
