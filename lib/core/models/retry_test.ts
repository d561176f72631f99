import assert from "node:assert/strict";
import { afterRefusal, afterSuccess, FULL_PACE, isRateLimit } from "./pace.ts";
import { countFailure, newTally, retriesUsed } from "./retry.ts";

const LIMITED = { message: "slow down", status: 429, retryable: true };
const OVERLOADED = { message: "overloaded", status: 529, retryable: true };
const refusedAt = (pace, now) => afterRefusal(pace, { now, waitMs: 6000, othersInFlight: 0, maxRetries: 2 });

Deno.test("a rate limit is a 429 or its like inside a stream, unless it is final", () => {
  const inStream = { message: "throttled", retryable: true, rateLimited: true };
  const failures = [LIMITED, inStream, { ...LIMITED, retryable: false }, OVERLOADED];
  assert.deepEqual(failures.map(isRateLimit), [true, true, false, false]);
});

Deno.test("another agent's success forgives rate limits, and no other failure", () => {
  const blocked = refusedAt(FULL_PACE, 0);
  const tally = [LIMITED, LIMITED, OVERLOADED].reduce(
    (sum, one) => countFailure(sum, one, blocked),
    newTally(FULL_PACE),
  );
  assert.equal(retriesUsed(tally), 3);
  const moving = refusedAt(afterSuccess(blocked, 6000), 6000);
  assert.equal(retriesUsed(countFailure(tally, LIMITED, moving)), 1);
  assert.equal(retriesUsed(countFailure(tally, OVERLOADED, moving)), 2);
});

Deno.test("a lasting blockade is forgotten after a success or a long quiet", () => {
  const lasting = [0, 6000, 12_000].reduce(refusedAt, FULL_PACE);
  assert.ok(refusedAt(lasting, 12_001).isLasting);
  assert.ok(!refusedAt(afterSuccess(lasting, 12_001), 12_002).isLasting);
  assert.ok(!refusedAt(lasting, 60_000).isLasting);
});
