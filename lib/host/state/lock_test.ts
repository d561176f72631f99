import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { hasLockHolder, tryLock, unlockAndClose } from "./lock.ts";

Deno.test("a file has one holder at a time", async () => {
  using bench = new Workbench();
  bench.write({ lock: "" });
  const path = bench.path("lock");
  const [first, second] = [Deno.openSync(path), Deno.openSync(path)];
  assert.deepEqual([await tryLock(first), hasLockHolder(path), await tryLock(second)], [true, true, false]);
  unlockAndClose(first);
  assert.deepEqual([hasLockHolder(path), await tryLock(second)], [false, true]);
  unlockAndClose(second);
});

Deno.test("a missing file has no holder, and asking does not make it", () => {
  using bench = new Workbench();
  assert.deepEqual([hasLockHolder(bench.path("lock")), bench.has("lock")], [false, false]);
});
