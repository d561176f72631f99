import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { isLocked, lock } from "./lock.ts";

Deno.test("a folder has one holder at a time", () => {
  using bench = new Workbench();
  const release = lock(bench.work);
  assert.deepEqual([isLocked(bench.work), lock(bench.work)], [true, undefined]);
  release();
  assert.ok(!isLocked(bench.work) && lock(bench.work));
});

Deno.test("a lock is dead once its process id has gone to another", () => {
  using bench = new Workbench();
  bench.write({ "lock.1": `${Deno.pid} 1` });
  assert.ok(lock(bench.work));
});

Deno.test("a live lock holds, even below a dead one", () => {
  using bench = new Workbench();
  lock(bench.work);
  bench.write({ "lock.2": `${Deno.pid} 1` });
  assert.equal(lock(bench.work), undefined);
});

Deno.test("an empty lock holds only while it may still be being written", () => {
  using bench = new Workbench();
  bench.write({ "lock.1": "" });
  assert.ok(isLocked(bench.work));
  Deno.utimeSync(bench.path("lock.1"), 1000, 1000);
  assert.ok(lock(bench.work));
});
