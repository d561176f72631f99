import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { Channel } from "./channel.ts";
import { lock } from "./lock.ts";

Deno.test("each order gets its own answer", async () => {
  using bench = new Workbench();
  lock(bench.work);
  const run = new Channel(bench.work);
  const stop = run.listen(({ ticket, agent }) => run.answer(ticket, { text: agent }));
  const answers = await Promise.all(
    ["0.1", "0.2"].map((agent) => new Channel(bench.work).send({ type: "stop", agent })),
  );
  stop();
  assert.deepEqual(answers, [{ text: "0.1" }, { text: "0.2" }]);
});

Deno.test("an order to a run that ends is withdrawn", async () => {
  using bench = new Workbench();
  const release = lock(bench.work);
  const answer = new Channel(bench.work).send({ type: "stop", agent: "0.1" });
  release();
  assert.equal(await answer, undefined);
  assert.equal(bench.sh("ls -A control"), "");
});
