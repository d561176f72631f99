import assert from "node:assert/strict";
import { toSse } from "../../testing/handlers.ts";
import { call, until, Workbench } from "../../testing/workbench.ts";

const VERDICT = { approve: true, findings: [] };
const PASS = call("StructuredOutput", VERDICT);
const LOOK = call("Read", { file_path: "rate.py" });

/** A suite of `count` cases. The one numbered N sets the rate to N. */
function rates(count) {
  const w = new Workbench();
  w.write({ "rate.py": "rate = 0\n", "same.py": "same = 1\n" });
  w.commit();
  const numbers = Array.from({ length: count }, (_, i) => i + 1);
  w.sh(
    `git tag v0; ${numbers.map((n) => `echo 'rate = ${n}' > rate.py; git commit -qam Raise; git tag v${n}`).join(";")}`,
  );
  w.write({ "../suite.yaml": { cases: numbers.map((n) => ({ name: `c${n}`, base: `v${n - 1}`, head: `v${n}` })) } });
  return w;
}

/** Runs the suite against an API. `answer` gets a request's case and turn, and gives its tool call and what it costs. */
async function evaluate(w, answer, ...flags) {
  let [open, peak] = [0, 0];
  await using api = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { messages, max_tokens, model } = await request.json();
    peak = Math.max(peak, ++open);
    const number = Math.max(...JSON.stringify(messages[0]).match(/(?<=rate = )\d+/g));
    const { name = "StructuredOutput", input = VERDICT, tokens = 10 } = await answer(
      number,
      messages.length >> 1,
      () => peak,
    );
    open--;
    const content = [{ type: "tool_use", id: `t${messages.length}`, name, input }];
    const usage = { input_tokens: 1, output_tokens: Math.min(tokens, max_tokens) };
    const reply = toSse({ id: "m", model, content, stop_reason: "tool_use", usage });
    return new Response(reply, { headers: { "content-type": "text/event-stream" } });
  });
  const env = {
    ...w.env,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${api.addr.port}`,
    ANTHROPIC_API_KEY: "dummy-key-of-a-test",
  };
  const ran = await w.spawn(["eval", "../suite.yaml", "--format", "json", "--model", "sonnet", ...flags], { env }).done;
  assert.ok(ran.stdout, ran.stderr);
  return { ...ran, json: JSON.parse(ran.stdout), peak };
}

const reading = (file_path, tokens) => ({ name: "Read", input: { file_path }, tokens });

Deno.test("eight cases are reviewed at once, and results and output keep the suite's order", async () => {
  using w = rates(10);
  let hasLastAsked = false;
  const { code, json, stderr, peak } = await evaluate(w, async (number, turn, getPeak) => {
    hasLastAsked ||= number === 10;
    await until(() => getPeak() >= 8 && (number > 1 || hasLastAsked));
    return turn ? {} : reading(`of-c${number}`);
  }, "--verbose");
  const names = Array.from({ length: 10 }, (_, i) => `c${i + 1}`);
  assert.deepEqual([code, peak, json.cases.map(({ name }) => name)], [0, 8, names]);
  assert.deepEqual(stderr.match(/(reviewing |of-)c\d+/g), names.flatMap((name) => [`reviewing ${name}`, `of-${name}`]));
});

Deno.test("cases that each fit the cap do not pass it together", async () => {
  using w = rates(9);
  // The first is cheap, so the others start together. Each of those would cost more than half the cap.
  const { code, json, peak } = await evaluate(
    w,
    async (number, turn, getPeak) => {
      if (number > 1) await until(() => getPeak() >= 4);
      return number === 1 || turn === 8 ? {} : reading("rate.py", 10_000);
    },
    "--max-budget-usd",
    "1.5",
  );
  assert.ok(peak >= 4 && json.cost_usd > 1.3 && json.cost_usd <= 1.5, `${peak} at once cost ${json.cost_usd}`);
  assert.equal(code, 3);
  const stopped = json.cases.flatMap(({ runs }) => runs).find(({ status }) => status === "unfinished");
  assert.match(stopped.error, /budget/i);
  const replayed = await w.cli(["replay", stopped.journal]);
  assert.match(replayed.stdout + replayed.stderr, /budget/i);
  assert.doesNotMatch(replayed.stderr, /diverge/);
});

Deno.test("a case may spend far more than an equal share of the cap", async () => {
  using w = rates(9);
  const { code, json } = await evaluate(
    w,
    (number, turn) => number === 2 && turn < 8 ? reading("rate.py", 10_000) : {},
    "--max-budget-usd",
    "1.5",
  );
  assert.deepEqual([code, json.unfinished, json.cases[1].runs[0].cost_usd > 0.75], [0, 0, true]);
  assert.equal((await w.cli(["replay", json.cases[1].runs[0].journal])).code, 0);
});

Deno.test("a cap that is too small for all buys finished cases", async () => {
  using w = rates(9);
  const { json } = await evaluate(w, (_, turn) => turn < 3 ? reading("rate.py", 10_000) : {}, "--max-budget-usd", "2");
  const unfinished = json.cases.flatMap(({ runs }) => runs).filter(({ status }) => status === "unfinished");
  assert.ok(unfinished.length && unfinished.filter(({ requests }) => requests).length <= 1, JSON.stringify(unfinished));
});

Deno.test("a reviewer can read neither another case's export nor a journal that is not stored", async () => {
  using w = rates(2);
  w.sh("mkdir ../tmp");
  w.env.TMPDIR = w.path("../tmp");
  let targets;
  const { json } = await evaluate(
    w,
    async (number, turn, getPeak) => {
      await until(() => getPeak() === 2);
      if (number === 2) return await until(() => targets?.length === 0).then(() => ({}));
      if (!turn) {
        targets = w.sh(`grep -l 'rate = 2' ${w.env.TMPDIR}/*/rate.py; find ${w.env.TMPDIR}/deputy-session-* -type f`)
          .trim().split("\n");
        assert.ok(targets.length >= 3, targets.join());
      }
      return targets.length ? reading(targets.pop()) : {};
    },
    "--allowedTools",
    "Read",
    "--no-session-persistence",
    "--record",
    "../journals",
  );
  const { result } = JSON.parse(Deno.readTextFileSync(json.cases[0].runs[0].journal).trim().split("\n").at(-1));
  assert.deepEqual([json.unfinished, result.permission_denials.length], [0, json.cases[0].runs[0].requests - 1]);
  assert.equal(w.sh("ls ../tmp"), "");
});

Deno.test("a signal ends every running case, starts no other, and leaves no folder", async () => {
  using w = rates(10);
  w.sh("mkdir ../tmp");
  const script = w.script({ "diff-reviewer": [LOOK, { ...PASS, delayMs: 60_000 }] });
  const args = [
    "eval",
    "../suite.yaml",
    "--format",
    "json",
    "--record",
    "../journals",
    "--max-budget-usd",
    "50",
    ...script,
  ];
  const { child, done } = w.spawn(args, { env: { ...w.env, TMPDIR: w.path("../tmp") } });
  await until(() => w.has("../journals/3-c3-1.jsonl"));
  child.kill("SIGINT");
  const { code, stdout } = await done;
  assert.deepEqual([code, JSON.parse(stdout).unfinished, w.sh("ls ../tmp")], [130, 10, ""]);
  assert.equal(w.has("../journals/9-c9-1.jsonl"), false);
  assert.match(w.sh("for f in ../journals/*; do tail -1 $f | cut -c1-13; done"), /^(\{"type":"end"\n)+$/);
});
