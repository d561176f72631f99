import assert from "node:assert/strict";
import { clipped, excerpted } from "./compaction.ts";
import { elide } from "./elide.ts";
import { countPromptBytes, refusesImages, withinImageLimits } from "./images.ts";
import { resultImages, toolResult } from "./messages.ts";

const image = (chars) => ({
  type: "image",
  source: { type: "base64", media_type: "image/png", data: "A".repeat(chars) },
});
const showing = (...sizes) => ({
  role: "user",
  content: sizes.map((size) => toolResult("t", "note", false, [image(size)])),
});
const counts = (messages) => messages.map(({ content }) => content.flatMap(resultImages).length);
const times = (count, value) => Array(count).fill(value);

Deno.test("an image counts for the same whatever its bytes", () => {
  assert.equal(countPromptBytes(showing(4)), countPromptBytes(showing(4_000_000)));
  assert.ok(countPromptBytes(showing(4)) > 4800 && countPromptBytes(showing(4)) < 6000);
});

Deno.test("past a request's limits the oldest images go, and the latest stay", () => {
  assert.equal(withinImageLimits(times(20, showing(4))), undefined);
  assert.deepEqual(counts(withinImageLimits(times(21, showing(4)))), [...times(11, 0), ...times(10, 1)]);
  assert.deepEqual(counts(withinImageLimits([showing(4), showing(...times(25, 4))])), [0, 20]);
  assert.deepEqual(counts(withinImageLimits(times(4, showing(5_000_000)))), [0, 0, 0, 1]);
});

Deno.test("eliding and the last resorts of compaction take images out", () => {
  const messages = [showing(), showing(4), showing(4)];
  assert.deepEqual(counts(elide(messages, 5000, "gone", 0)), [0, 0, 1]);
  assert.deepEqual(counts(clipped(messages, 200)), [0, 0, 0]);
  assert.doesNotMatch(JSON.stringify(excerpted(messages, 10_000)), /AAAA/);
});

Deno.test("only a refusal that is about images costs them", () => {
  assert.ok(refusesImages({ status: 400, message: "Could not process image" }));
  assert.ok(!refusesImages({ status: 429, message: "llama-vision is busy" }));
  assert.ok(!refusesImages({ status: 400, message: "no provisioned throughput" }));
});
