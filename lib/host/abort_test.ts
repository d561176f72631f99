import assert from "node:assert/strict";
import { onAbortDuring, raceAbort, timeLimit, unlessAborted } from "./abort.ts";

Deno.test("work that never ends is not waited for when the signal had aborted before", async () => {
  assert.deepEqual(await unlessAborted(new Promise(() => {}), AbortSignal.abort()), { cancelled: true });
});

Deno.test("a time limit ends at its time or with the outer signal, and a huge one does not end at once", async () => {
  const never = new Promise(() => {});
  assert.equal(await raceAbort(never, timeLimit(0.5), () => "late"), "late");
  assert.equal(await raceAbort(never, timeLimit(60_000, AbortSignal.abort()), () => "stopped"), "stopped");
  const slow = new Promise((resolve) => setTimeout(resolve, 20, "done"));
  assert.equal(await raceAbort(slow, timeLimit(Infinity), () => "late"), "done");
});

Deno.test("an abort after the work has ended calls nothing", async () => {
  const controller = new AbortController();
  let calls = 0;
  await onAbortDuring(Promise.resolve(), controller.signal, () => calls++);
  controller.abort();
  assert.equal(calls, 0);
});
