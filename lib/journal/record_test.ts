import assert from "node:assert/strict";
import { openPort } from "../testing/simulation/memory_journal.ts";
import { quietScenario } from "../testing/simulation/scenario.ts";
import { SeededWorld } from "../testing/simulation/world.ts";
import { call } from "../testing/workbench.ts";
import { LineEncoder } from "./encoder.ts";
import { record } from "./record.ts";

Deno.test("whichever write to the journal fails, the run is no success and nothing unrecorded starts", async () => {
  const scenario = quietScenario({
    main: [call("Read", { file_path: "a" }), call("Read", { file_path: "b" }), "Done."],
  });
  const codes = [];
  for (let room = 0; codes.at(-1) !== 0; room++) {
    const world = new SeededWorld(scenario);
    const written = [];
    const result = await record(await openPort(scenario.start), world, {
      encoder: new LineEncoder(scenario.start),
      append(text) {
        if (written.length === room) throw new Error("no space left on device");
        written.push(text);
      },
    });
    codes.push(result.exit_code);
    if (result.exit_code) assert.match(result.errors[0], /journal could not be written: no space/);
    const started = world.performed.filter(({ request }) => request.kind === "model" || request.kind === "tool");
    assert.ok(started.every(({ key }) => written.join("").includes(`"key":"${key}"`)));
  }
  assert.deepEqual(new Set(codes), new Set([3, 0]));
  assert.ok(codes.length > 6);
});
