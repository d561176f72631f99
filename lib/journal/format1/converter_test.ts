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
  const lines = await convert(textsOf("run"), "run");
  const printed = [...ofType(lines, "event").map(({ event }) => event), lines.at(-1).result];
  assert.equal(jsonLines(printed), read("run.stdout"));
});

Deno.test("a review in JSON has its result and no output", async () => {
  const end = (await convert(textsOf("review"), "review")).at(-1);
  assert.deepEqual(end, { type: "end", result: JSON.parse(read("review.stdout")) });
});

Deno.test("the recorded lines stay in order, and the facts add up to the result", async () => {
  for (const name of ["run", "review"]) {
    const texts = textsOf(name);
    const lines = await convert(texts, name);
    assert.deepEqual(asJson(ofType(lines, "ask", "got", "input", "end")), texts.slice(1).map((t) => JSON.parse(t)));
    lines.slice(1).forEach(({ type }, i) => lines[i].type === "ask" && assert.match(type, /^(ask|got|input|end)$/));

    const agents = fold(lines);
    for (const { agent_id: id, status, turns, cost_usd } of lines.at(-1).result.agents) {
      const cost = ofType(lines, "charge").reduce((sum, { agent, cost }) => sum + (agent === id ? cost : 0), 0);
      const { activation, ending } = agents[id];
      assert.deepEqual([ending.status, agents[id].turns, cost / 1e9, activation], [status, turns, cost_usd, null]);
    }
  }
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
