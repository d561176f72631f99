import assert from "node:assert/strict";
import { applyActorContract, strayMarker } from "./actor_contract.ts";

const [START, END] = ["<!-- actor-contract:start -->", "<!-- actor-contract:end -->"];
const BODY = ["a", START, "b", END, "c", `  ${START}d${END}`].join("\n");

Deno.test("blocks stay only for a named model that matches, and markers never do", () => {
  const rows = [
    ["GLM-5", ["glm-*"], "a\nb\nc\n  d"],
    ["claude-opus-5-6", ["x", "*"], "a\nb\nc\n  d"],
    ["claude-opus-5-6", ["glm-*"], "a\nc"],
    ["glm-5", [], "a\nc"],
    [undefined, ["*"], "a\nc"],
  ];
  for (const [model, globs, wanted] of rows) assert.equal(applyActorContract(BODY, model, globs), wanted);
});

Deno.test("a marker without a partner is found by its line", () => {
  const bodies = [BODY, `a\n${START}`, `a\nb\n${END}`, `${START}\n${START}\n${END}`];
  assert.deepEqual(bodies.map(strayMarker), [undefined, 1, 2, 0]);
});
