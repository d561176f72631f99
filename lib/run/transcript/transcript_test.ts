import assert from "node:assert/strict";
import { exchange, jsonl, response, result, row, use } from "../../testing/transcripts.ts";
import { Workbench } from "../../testing/workbench.ts";

async function list(bench) {
  const { stdout, stderr } = await bench.cli(["tasks", "s.jsonl", "--json"]);
  assert.equal(stderr, "");
  return JSON.parse(stdout).agents.map((a) => [a.agent_id, a.agent_type, a.status, a.turns, a.cost_usd].join(" "));
}

Deno.test("a response is charged once, with its final usage, however its rows are spread or repeated", async () => {
  using bench = new Workbench();
  const first = response(use("a", "Read", {}), {}, { id: "m", usage: { input_tokens: 500, output_tokens: 1 } });
  const text = jsonl(
    { type: "file-history-snapshot" },
    row("user", "Go."),
    first,
    result("a"),
    response(use("b", "Read", {}), {}, { id: "m" }),
    result("b"),
    first,
    row("user", "So far.", { isCompactSummary: true }),
    response("<b>Done</b>\x1b[2J"),
    row("user", "<command-name>/exit</command-name>"),
    response("Nothing to say.", {}, { model: "<synthetic>" }),
  );
  bench.write({ "s.jsonl": `\ufeff${text.replaceAll("\n", "\r\n")}{"type":"us` });
  assert.deepEqual(await list(bench), ["0 main completed 2 0.006"]);
  const replayed = await bench.cli(["replay", "s.jsonl"]);
  assert.deepEqual([replayed.code, replayed.stdout], [0, "<b>Done</b>\\u001b[2J\n"]);
  assert.match(replayed.stderr, /not verified/);
  assert.equal((await bench.cli(["tasks", "show", "s.jsonl", "0"])).stdout.match(/calls:/g).length, 2);
  const { stdout: page } = await bench.cli(["report", "s.jsonl"]);
  assert.ok(page.includes("Claude Code") && page.includes("Done") && !page.includes("<b>Done"));
});

Deno.test("children are found by their meta file, their result or their prompt", async () => {
  using bench = new Workbench();
  const spawn = (id, type, more) => use(id, "Task", { prompt: `Do ${id}.`, subagent_type: type, ...more });
  const side = (uuid, parentUuid) => ({ isSidechain: true, uuid, parentUuid });
  bench.write({
    "s.jsonl": jsonl(
      row("user", "Go."),
      response([...spawn("a", "lead"), ...spawn("b", "old"), ...spawn("c", "older")]),
      row("user", "Do c.", side("c1", null)),
      row("user", "Do b.", side("b1", null)),
      { type: "system", ...side("c2", "c1") },
      response("C.", side("c3", "c2")),
      result("a"),
      result("b"),
      result("c"),
      response(spawn("e", "late", { run_in_background: true })),
      result("e", "Started.", { toolUseResult: { agentId: "z" } }),
      response("Done."),
    ),
    "s/subagents/agent-x.jsonl": jsonl(row("user", "Do a."), response(spawn("d", "leaf")), result("d"), response("A.")),
    "s/subagents/agent-x.meta.json": { agentType: "lead", toolUseId: "a" },
    "s/subagents/agent-y.jsonl": jsonl(row("user", "Do d."), response("D.", {}, { model: "unheard-of" })),
    "s/subagents/agent-y.meta.json": { agentType: "leaf", toolUseId: "d" },
    "s/subagents/agent-z.jsonl": jsonl(row("user", "Do e."), response("E.")),
  });
  assert.deepEqual(await list(bench), [
    "0 main completed 3 0.009",
    "0.1 lead completed 2 0.006",
    "0.1.1 leaf completed 1 0.006",
    "0.2 older completed 1 0.003",
    "0.3 old stopped 0 0",
    "0.4 late completed 1 0.003",
  ]);
});

Deno.test("a session that broke off or failed does not replay as a success", async () => {
  using bench = new Workbench();
  for (
    const ending of [
      [row("user", "And more.")],
      exchange("Bash", { command: "ls" }),
      [response(use("a", "Bash", {}))],
      [response("I will", {}, { stop_reason: "tool_use" })],
      [response("Half", {}, { stop_reason: "max_tokens" })],
      [response("Overloaded.", { isApiErrorMessage: true }, { model: "<synthetic>" })],
    ]
  ) {
    bench.write({ "s.jsonl": jsonl(row("user", "Go."), response("Done."), ...ending) });
    const { code, stdout } = await bench.cli(["replay", "s.jsonl"]);
    assert.deepEqual([code, stdout], [3, ""], JSON.stringify(ending));
  }
});

Deno.test("a session has not finished while a child works in the background, unless that was stopped", async () => {
  using bench = new Workbench();
  const launch = [
    response(use("a", "Agent", { prompt: "Do." })),
    result("a", "", { toolUseResult: { isAsync: true, agentId: "x1" } }),
  ];
  bench.write({ "s/subagents/agent-x1.jsonl": jsonl(row("user", "Do.")) });
  for (const [more, code] of [[[], 3], [exchange("TaskStop", { task_id: "x1" }), 0]]) {
    bench.write({ "s.jsonl": jsonl(row("user", "Go."), ...launch, ...more, response("Waiting.")) });
    assert.equal((await bench.cli(["replay", "s.jsonl"])).code, code);
  }
});

Deno.test("damage is named by file and line, and what needs a journal says so", async () => {
  using bench = new Workbench();
  const [go, done] = [jsonl(row("user", "Go.")), jsonl(response("Done."))];
  for (const bad of ["{oops\n", jsonl(response(7)), jsonl(response([{ type: "text" }]))]) {
    bench.write({ "s.jsonl": go + bad + done });
    const { code, stderr } = await bench.cli(["tasks", "s.jsonl"]);
    assert.equal(code, 2);
    assert.match(stderr, /s\.jsonl:2: the transcript is damaged/);
  }
  bench.write({ "s.jsonl": go + done });
  const lines = ["resume F", "-p Hi --resume F", "tasks send F 0 Hi", "tasks stop F 0", "tasks release F 0"];
  for (const line of [...lines, "tasks attach F 0", "test --from F", "replay F --current", "replay F --live-tools"]) {
    const { code, stderr } = await bench.cli(line.replace("F", "s.jsonl").split(" "));
    assert.equal(code, 2, line);
    assert.match(stderr, /is a Claude Code transcript.*report, tasks/, line);
  }
});
