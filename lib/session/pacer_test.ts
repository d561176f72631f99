import assert from "node:assert/strict";
import { migrateJob } from "../review/core/migrate_job.ts";
import { quietScenario } from "../testing/simulation/scenario.ts";
import { play } from "../testing/simulation/simulate.ts";
import { checkPace, isRefused } from "../testing/simulation/storm.ts";

const APPROVAL = { tools: [{ StructuredOutput: { approve: true, findings: [] } }], delayMs: 1000 };
const ALWAYS = { from: 0, until: Infinity };

/** A review of `count` parts, each of which takes one second, under a storm. */
function review(count, storm, { timeoutSeconds = 3600, retries = 6, inputs = [] } = {}) {
  const scenario = quietScenario({ "diff-reviewer": Array(200).fill(APPROVAL) }, inputs);
  const parts = Array.from({ length: count }, (_, i) => ({ index: i + 1, diff: `+line ${i}\n` }));
  const whole = { totalParts: count, shard: { index: 1, total: 1 }, digest: "", skipped: [], extents: {} };
  const job = migrateJob({ kind: "review", reviewers: ["diff-reviewer"], failOn: "important", parts, ...whole });
  const { options, config } = scenario.start;
  const start = {
    ...scenario.start,
    job,
    options: { ...options, timeoutSeconds },
    config: { ...config, limits: { ...config.limits, retries } },
  };
  return play({ ...scenario, start, storm });
}

const requestsOf = ({ performed }) => performed.filter(({ request }) => request.kind === "model");

Deno.test("a provider that takes three requests at once fails nobody, and is seldom asked for more", async () => {
  const run = await review(100, { ...ALWAYS, capacity: 3, retryAfterMs: 500 }, { retries: 0 });
  assert.equal(run.result.exit_code, 0);
  checkPace(run);
  assert.ok(run.performed.filter(isRefused).length < 30);
  assert.ok(run.result.duration_ms < 40_000, "the best possible is 34 s");
});

Deno.test("concurrency falls with a rate limit, and recovers once it lifts", async () => {
  const run = await review(100, { from: 0, until: 1000, capacity: 0, retryAfterMs: 1000 });
  const sentAt = (seconds) => requestsOf(run).filter(({ from }) => from === seconds * 1000).length;
  assert.deepEqual([0, 1, 2, 3, 4, 5, 6].map(sentAt), [20, 1, 2, 4, 8, 16, 20]);
  assert.equal(run.result.exit_code, 0);
});

Deno.test("a limit that never lifts ends a wide run in the time of one request's retries", async () => {
  const { result } = await review(100, { ...ALWAYS, capacity: 0, retryAfterMs: 60_000 });
  assert.deepEqual([result.exit_code, result.duration_ms], [6, 6 * 60_000]);
});

Deno.test("a tiny retry-after does not fail a wide run in a short blockade", async () => {
  const { result } = await review(20, { from: 0, until: 5000, capacity: 0, retryAfterMs: 100 });
  assert.equal(result.exit_code, 0);
});

Deno.test("an agent that is alone has just its retries", async () => {
  const run = await review(1, { ...ALWAYS, capacity: 0, retryAfterMs: 10 });
  assert.deepEqual([run.result.exit_code, requestsOf(run).length], [6, 7]);
});

Deno.test("a retry-after longer than the run has left is exit 6 at once", async () => {
  const { result } = await review(30, { ...ALWAYS, capacity: 0, retryAfterMs: 61_000 }, { timeoutSeconds: 60 });
  assert.deepEqual([result.exit_code, result.duration_ms], [6, 0]);
  assert.match(result.errors[0], /retry-after of 61 s is longer than the run has left/);
});

Deno.test("a signal ends a pause", async () => {
  const inputs = [{ at: 5000, input: { type: "signal", signal: "SIGTERM" } }];
  const { result } = await review(30, { from: 500, until: Infinity, capacity: 0, retryAfterMs: 60_000 }, { inputs });
  assert.deepEqual([result.terminal_reason, result.duration_ms], ["signal", 5000]);
});
