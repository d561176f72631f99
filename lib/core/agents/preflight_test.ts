import assert from "node:assert/strict";
import { PROMPT_JOB } from "../../session/prompt_job.ts";
import { makeTestConfig, makeTestDefinition } from "../../testing/core_fixtures.ts";
import { preflight } from "./preflight.ts";

function check(options, config = makeTestConfig(), prompt = "Go.") {
  const plan = { job: { kind: "prompt", prompt }, options: { requireAgents: [], ...options }, config };
  return preflight({ ...plan, earlier: [], sources: {} }, PROMPT_JOB).map(({ model }) => model);
}

const CAP = { maxBudgetUsd: 1 };

Deno.test("a sound run passes, with the route that it will use", () => {
  assert.deepEqual(check({ ...CAP, requireAgents: ["explore", "general-purpose"] }), ["claude-sonnet-5-6"]);
  assert.deepEqual(check({ model: "unpriced" }), ["unpriced"]);
  const config = makeTestConfig({}, [makeTestDefinition("a", "initialPrompt: Go.\nmodel: opus")]);
  assert.deepEqual(check({ agent: "a" }, config, ""), ["claude-opus-5-6"]);
});

Deno.test("a pointless or unbounded run is refused before it costs anything", () => {
  const rows = [
    [[{}, undefined, " "], /no prompt/],
    [[{ agent: "explor" }], /--agent: .*did you mean explore/],
    [[{ requireAgents: ["gone"] }], /--require-agent: there is no agent "gone"/],
    [[{ ...CAP, model: "x" }], /x has no price/],
    [[CAP, makeTestConfig({}, [makeTestDefinition("a", "model: x")])], /a\.md:3: x has no price/],
    [
      [
        { permissionMode: "bypassPermissions" },
        makeTestConfig({ "permissions.disableBypassPermissionsMode": "disable" }),
      ],
      /disabled/,
    ],
  ];
  for (const [args, wanted] of rows) assert.throws(() => check(...args), wanted);
});
