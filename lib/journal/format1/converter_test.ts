import assert from "node:assert/strict";
import { convert } from "./converter.js";

const read = (name) => Deno.readTextFileSync(new URL(`../../../testdata/format1/${name}`, import.meta.url));
const textsOf = (name) => read(`${name}.jsonl`).trimEnd().split("\n");
const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const ofType = (lines, ...types) => lines.filter(({ type }) => types.includes(type));
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** Each agent's state, messages and open results, as the facts leave them. */
function fold(lines) {
  const agents = {};
  for (const line of ofType(lines, "agent", "message", "result")) {
    const agent = agents[line.agent] ??= { messages: [], results: [] };
    if (line.type === "agent") Object.assign(agent, line.state);
    if (line.type === "result") agent.results.push(line.result);
    if (line.type === "message") Object.assign(agent, { messages: [...agent.messages, line.message], results: [] });
  }
  return agents;
}

Deno.test("a run gives back the events and the result that the release printed", async () => {
  for (const name of ["run", "run-second"]) {
    const lines = await convert(textsOf(name), name);
    const printed = [...ofType(lines, "event").map(({ event }) => event), lines.at(-1).result];
    assert.equal(jsonLines(printed), read(`${name}.stdout`));
  }
});

Deno.test("a review in JSON has its result and no output", async () => {
  const end = (await convert(textsOf("review"), "review")).at(-1);
  assert.deepEqual(end, { type: "end", result: JSON.parse(read("review.stdout")) });
});

Deno.test("the recorded lines stay in order, and the facts add up to the result", async () => {
  for (const name of ["run", "run-second", "review", "review-sarif"]) {
    const texts = textsOf(name);
    const lines = await convert(texts, name);
    const recorded = ofType(lines, "ask", "got", "input", "end").map(({ output: _, ...line }) => asJson(line));
    assert.deepEqual(recorded, texts.slice(1).map((text) => JSON.parse(text)));
    lines.slice(1).forEach(({ type }, i) => lines[i].type === "ask" && assert.match(type, /^(ask|got|input|end)$/));

    const agents = fold(lines);
    for (const { agent_id: id, status, turns, cost_usd } of lines.at(-1).result.agents) {
      const cost = ofType(lines, "charge").reduce((sum, { agent, cost }) => sum + (agent === id ? cost : 0), 0);
      const { activation, ending } = agents[id];
      assert.deepEqual([ending.status, agents[id].turns, cost / 1e9, activation], [status, turns, cost_usd, null]);
    }
  }
});

Deno.test("a review in another format has the output that the release printed", async () => {
  assert.equal((await convert(textsOf("review-sarif"), "j")).at(-1).output, read("review-sarif.stdout"));
});

Deno.test("a killed run has the result of the child that ended, and the other still active", async () => {
  const { "0": main, "0.1": quick, "0.2": slow } = fold(await convert(textsOf("run-killed"), "j"));
  const [first, second] = main.messages.at(-1).content;
  assert.deepEqual(main.results.map(({ tool_use_id }) => tool_use_id), [first.id]);
  assert.deepEqual([main.activation.admitted, main.ending, main.backgroundCommands], [true, null, ["sleep 3"]]);
  assert.deepEqual([quick.activation, quick.ending.text], [null, "The total is fine."]);
  assert.deepEqual(slow.activation, {
    waiter: "0",
    callId: second.id,
    background: false,
    admitted: true,
    turnsBefore: 0,
  });
  assert.deepEqual(slow.messages.map(({ role }) => role), ["user", "assistant", "user"]);
  assert.deepEqual([slow.ending, slow.requests, slow.offered, slow.releaseAt], [null, 2, ["Read"], null]);
});

Deno.test("a killed review keeps the verdict of the reviewer that finished", async () => {
  const { "0": root, "0.1": quick, "0.2": slow } = fold(await convert(textsOf("review-killed"), "j"));
  assert.deepEqual([root.activation.admitted, root.spawned, "system" in root], [true, 2, false]);
  assert.deepEqual([quick.activation, quick.ending.output], [null, { value: { approve: true, findings: [] } }]);
  assert.deepEqual([slow.activation.admitted, slow.ending], [true, null]);
});

Deno.test("a second run reports only what changed since the first", async () => {
  const lines = await convert(textsOf("run-second"), "j");
  const agents = fold(lines);
  assert.deepEqual(Object.keys(agents), ["0", "0.2"]);
  assert.deepEqual(["profile", "system", "tools"].filter((key) => key in agents["0.2"]), []);
  const messages = ofType(lines, "message").filter(({ agent }) => agent === "0.2");
  assert.deepEqual(messages.map(({ message, stop }) => [message.role, stop]), [
    ["user", undefined],
    ["assistant", "end_turn"],
  ]);
});

Deno.test("a journal that is cut short converts to the start of the whole", async () => {
  const texts = textsOf("run");
  const whole = jsonLines(await convert(texts, "run"));
  for (let kept = 1; kept < texts.length; kept++) {
    const lines = await convert(texts.slice(0, kept), "run");
    assert.equal(ofType(lines, "ask", "got", "input").length, kept - 1);
    assert.ok(whole.startsWith(jsonLines(lines)), `after ${kept} lines`);
  }
});

Deno.test("damage is bad input, with its line", async () => {
  const texts = textsOf("run");
  const got = texts.findIndex((text) => /^{"type":"got","key":"0:1:model"/.test(text));
  const ask = texts.findIndex((text) => /^{"type":"ask","key":"0:1:model"/.test(text));
  const header = (changes) => texts.with(0, JSON.stringify({ ...JSON.parse(texts[0]), ...changes }));
  for (
    const [damaged, line, cause] of [
      [[], 1, "it has no header"],
      [texts.slice(1), 1, "the header must be the first line"],
      [header({ sessionId: "../x" }), 1, "its session id is not a UUID"],
      [header({ earlier: [null] }), 1, "the session cannot use this line"],
      [texts.with(4, "{"), 5, "this line is not JSON"],
      [texts.toSpliced(got, 1), ask + 1, "0:1:model never got its outcome"],
      [texts.toSpliced(ask, 1), got, "nothing was asked under the key 0:1:model"],
      [texts.toSpliced(ask, 0, texts[ask]), ask + 2, "0:1:model is asked twice"],
      [
        texts.with(got, '{"type":"got","key":"0:1:model","at":1,"outcome":{"reply":{}}}'),
        got + 1,
        "the session cannot",
      ],
      [[...texts, texts[1]], texts.length + 1, "lines follow its end"],
    ]
  ) {
    const message = new RegExp(`^j:${line}: the journal is damaged: ${cause}`);
    await assert.rejects(convert(damaged, "j"), { name: "BadInput", message });
  }
});

Deno.test("a recording that the released session does not follow is a divergence", async () => {
  const texts = textsOf("run");
  const header = JSON.parse(texts[0]);
  header.job.prompt = "Another task.";
  await assert.rejects(convert(texts.with(0, JSON.stringify(header)), "j"), {
    name: "Divergence",
    message: /^j:\d+: the replay diverged in agent /,
  });
});

Deno.test("a failure to read the file is not damage", async () => {
  const failure = new Error("the disk is gone");
  function* texts() {
    yield* textsOf("run").slice(0, 3);
    throw failure;
  }
  await assert.rejects(convert(texts(), "j"), (error) => error === failure);
});
