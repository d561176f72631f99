import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { Channel } from "./channel.ts";
import { lockSession } from "./sessions.ts";

Deno.test("each order gets its own answer", async () => {
  using bench = new Workbench();
  await lockSession(bench.work);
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
  const release = await lockSession(bench.work);
  const answer = new Channel(bench.work).send({ type: "stop", agent: "0.1" });
  release();
  assert.equal(await answer, undefined);
  assert.equal(bench.sh("ls -A control"), "");
});

Deno.test("a malformed order is dropped, and a good one keeps only its own fields", async () => {
  using bench = new Workbench();
  await lockSession(bench.work);
  const [run, inputs] = [new Channel(bench.work), []];
  const stop = run.listen(({ ticket, ...input }) => {
    inputs.push(input);
    run.answer(ticket, { text: "" });
  });
  bench.write({
    "control/0a.order": { type: ["stop"], agent: "0.1" },
    "control/0b.order": { type: "send", agent: "0.1", message: null },
    "control/0c.order": { type: "stop" },
  });
  await new Channel(bench.work).send({ type: "send", agent: "0.1", message: "hello", extra: true });
  stop();
  assert.deepEqual(inputs, [{ type: "send", agent: "0.1", message: "hello" }]);
});
