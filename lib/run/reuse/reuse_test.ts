import assert from "node:assert/strict";
import { relative } from "node:path";
import { text } from "../../core/models/messages.ts";
import { query } from "../../library/query.ts";
import { type ModelAnswer, ModelServer, toolUse } from "../../testing/model_server.ts";
import { agentFile, type Scripted, scripted, Workbench } from "../../testing/workbench.ts";

const RECORD = ["--record", "../old.jsonl"];
const REUSE = ["--reuse", "../old.jsonl"];
const DONE = [text("Done.")];
const THOUGHT = { type: "thinking", thinking: "Hm.", signature: "signed" };

/** Runs against a model that gives `answers` in order. Without them, the run has no key. */
async function run(
  bench: Workbench,
  answers: ModelAnswer[] | undefined,
  flags: string[],
  { cwd = ".", command = ["-p", "The task.", "--output-format", "stream-json"] } = {},
): Promise<Scripted & { sent: string[] }> {
  await using server = new ModelServer(() => answers?.shift() ?? 400);
  Object.assign(bench.env, server.env, answers ? {} : { ANTHROPIC_API_KEY: "" });
  const ran = await bench.cli([...command, ...flags], { cwd });
  return { ...scripted(ran), sent: server.requests.map((body) => JSON.stringify(body)) };
}

const read = (file_path: string): ModelAnswer => [THOUGHT, toolUse("Read", { file_path })];
const delegate = (type: string, id = "toolu_1") =>
  toolUse("Agent", { subagent_type: type, description: "Work", prompt: "Work." }, id);

Deno.test("an unchanged run needs no key and no budget, and its journal stands alone", async () => {
  using bench = new Workbench();
  const flags = ["--permission-mode", "acceptEdits"];
  const write = [toolUse("Write", { file_path: "a.txt", content: "made" })];
  const first = await run(bench, [[delegate("general-purpose")], write, DONE, DONE], [...flags, ...RECORD]);
  bench.sh("rm a.txt");
  const tiny = ["--max-budget-usd", "0.000001", "--record", "../new.jsonl"];
  const again = await run(bench, undefined, [...flags, ...REUSE, ...tiny]);
  assert.deepEqual([again.code, again.result.total_cost_usd, bench.read("a.txt")], [0, 0, "made"], again.stderr);
  assert.deepEqual(again.result.reused, { requests: 4, saved_usd: first.result.total_cost_usd });
  assert.equal(again.result.num_turns, first.result.num_turns);

  bench.sh("rm a.txt ../old.jsonl");
  assert.equal((await bench.cli(["replay", "../new.jsonl"])).stdout, again.stdout);
  const plain = await bench.cli(["-p", "The task.", ...flags, "--reuse", "../new.jsonl"]);
  assert.equal(plain.stdout, "Done.\n");
  assert.match(plain.stderr, /4 requests reused, \$0\.\d+ saved/);
});

Deno.test("a changed file goes live where it was read, and the report and a keyless run say why", async () => {
  using bench = new Workbench();
  bench.write({ "a.txt": "alpha", "b.txt": "beta" });
  await run(bench, [read("a.txt"), read("b.txt"), DONE], RECORD);
  bench.write({ "b.txt": "gamma" });
  const keyless = await run(bench, undefined, REUSE);
  assert.equal(keyless.code, 7);
  assert.match(keyless.stderr, /old\.jsonl:\d+: .* at messages\[4\].*\n.*recorded: .*beta.*\n.*now: .*gamma/);

  const again = await run(bench, [read("a.txt"), DONE], [...REUSE, ...RECORD]);
  assert.deepEqual([again.code, again.result.reused?.requests, again.sent.length], [0, 2, 2]);
  assert.match(again.sent.join(), /signed/);
  await bench.cli(["report", "../old.jsonl", "-o", "../run.html"]);
  const marks = bench.read("../run.html").split("Went live here");
  assert.equal(marks.length, 2);
  assert.match(marks.join("HERE"), /gamma[^]*HERE: it differs from the nearest recorded request in its message 5/);
  assert.equal((await run(bench, undefined, [...REUSE, ...RECORD])).result.reused?.requests, 4);
});

Deno.test("in another checkout, paths move but not in a file's text, and thinking is dropped", async () => {
  using bench = new Workbench();
  const { work } = bench;
  const flags = ["--allowedTools", "Bash", "Write"];
  bench.write({ "a.txt": "alpha" });
  const calls = [
    THOUGHT,
    text(`I am in ${work}.`),
    toolUse("Bash", { command: `touch ${work}/c.txt; echo .${work} > d.txt` }),
  ];
  const later = [toolUse("Write", { file_path: `${work}/b.txt`, content: work }), ...read(`${work}/a.txt`)];
  await run(bench, [calls, later, DONE], [...RECORD, ...flags]);
  bench.sh("rm b.txt c.txt; cp -r . '../a b'; cp -r . ../other; echo changed > ../other/a.txt");
  const moved = await run(bench, [DONE], [...REUSE, ...flags], { cwd: "../other" });
  assert.deepEqual([moved.result.reused?.requests, bench.read("../other/b.txt")], [2, work]);
  assert.deepEqual([bench.has("../other/c.txt"), bench.has("b.txt"), bench.has("c.txt")], [true, false, false]);
  assert.equal(bench.read("../other/d.txt"), `.${work}\n`);
  assert.doesNotMatch(moved.sent.join() + moved.stdout, /signed/);
  const spaced = await run(bench, undefined, [...REUSE, ...flags], { cwd: "../a b" });
  assert.deepEqual([spaced.code, /need quoting/.test(spaced.stderr), bench.has("../a")], [7, true, false]);
});

Deno.test("a child in a worktree is reused, with the report of its kept work", async () => {
  using bench = new Workbench();
  bench.write(agentFile("builder", "isolation: worktree"));
  bench.commit();
  const flags = ["--permission-mode", "acceptEdits"];
  const write = [toolUse("Write", { file_path: "a.txt", content: "made" })];
  const naming = {
    get content() {
      return [text(`It is in ${bench.sh("ls -d $PWD/.claude/worktrees/*").trim()}.`)];
    },
  };
  await run(bench, [[delegate("builder")], write, DONE, naming], [...flags, ...RECORD]);
  const again = await run(bench, undefined, [...flags, ...REUSE]);
  assert.equal(again.result.result, `It is in ${again.result.agents[1]?.worktree?.path}.`);
  assert.deepEqual([again.code, again.result.reused?.requests], [0, 4], again.stderr);
  assert.equal(bench.read(`${again.result.agents[1]?.worktree?.path}/a.txt`), "made");
});

Deno.test("failures, broken responses and the rejected answers of a failed agent are asked for again", async () => {
  using bench = new Workbench();
  const schema = ["--json-schema", '{"type":"object","properties":{"n":{"type":"number"}},"required":["n"]}'];
  const [good, bad] = [[toolUse("StructuredOutput", { n: 1 })], [toolUse("StructuredOutput", {})]];
  const broken = [400, { content: DONE, stop: "max_tokens" }, { content: DONE, stop: "refusal" }, [], bad, DONE];
  for (const answer of broken) {
    assert.notEqual((await run(bench, [read("a.txt"), ...Array(9).fill(answer)], [...schema, ...RECORD])).code, 0);
    const again = await run(bench, [good], [...schema, ...REUSE]);
    assert.deepEqual([again.code, again.result.reused?.requests, again.sent.length], [0, 1, 1], JSON.stringify(answer));
  }
  await run(bench, [bad, good], [...schema, ...RECORD]);
  assert.equal((await run(bench, undefined, [...schema, ...REUSE])).result.reused?.requests, 2);
});

Deno.test("a search is live, and neither it nor a prompt hook hides the agent's own requests", async () => {
  using bench = new Workbench();
  const hooks = { PreToolUse: [{ hooks: [{ type: "prompt", prompt: "Is it safe?" }] }] };
  bench.write({ ".claude/settings.json": { hooks, permissions: { allow: ["WebSearch"] } } });
  const search = [toolUse("WebSearch", { query: "deputy" })];
  const result = { type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: [] };
  const asides = [[text('{"ok":true}')], [result, text("Found.")]];
  await run(bench, [search, ...asides, search, ...asides, DONE], RECORD);
  const again = await run(bench, [...asides, ...asides], REUSE);
  assert.deepEqual([again.code, again.result.reused?.requests, again.sent.length], [0, 3, 4], again.stderr);
});

Deno.test("equal requests get their responses once and in order, across a kill too", async () => {
  using bench = new Workbench();
  const vote = (id: string): ModelAnswer => [delegate("general-purpose", id)];
  await run(bench, [vote("toolu_1"), [text("Yes.")], vote("toolu_2"), [text("No.")], DONE], RECORD);
  const again = await run(bench, undefined, [...REUSE, "--record", "../new.jsonl"]);
  assert.match(again.replies().map(({ text }) => text).join(), /Yes\.[^]*No\./);

  const lines = bench.read("../new.jsonl").split("\n");
  const kill = lines.findIndex((line) => line.includes('"key":"0.2:0:reuse"'));
  bench.write({ "../new.jsonl": `${lines.slice(0, kill + 1).join("\n")}\n` });
  const resumed = scripted(await bench.cli(["resume", "../new.jsonl"]));
  assert.deepEqual([resumed.code, resumed.result.reused], [0, again.result.reused], resumed.stderr);
});

Deno.test("a value that has become a secret since is hidden on both sides", async () => {
  using bench = new Workbench();
  bench.write({ "CLAUDE.md": "The token is tok-4f9a8b7c6d5e." });
  await run(bench, [DONE], RECORD);
  bench.env.DEPLOY_TOKEN = "tok-4f9a8b7c6d5e";
  assert.equal((await run(bench, undefined, REUSE)).code, 0);
  bench.write({ "CLAUDE.md": "The key is tok-4f9a8b7c6d5e." });
  const changed = await run(bench, undefined, REUSE);
  assert.deepEqual([changed.code, /4f9a8b/.test(changed.stdout + changed.stderr)], [7, false]);
});

Deno.test("a missing journal is a warning, and a scripted or damaged one is bad input", async () => {
  using bench = new Workbench();
  const full = await run(bench, [DONE], REUSE);
  assert.deepEqual([full.code, full.result.reused], [0, { requests: 0, saved_usd: 0 }]);
  assert.match(full.stderr, /warning: --reuse: there is no journal at/);
  assert.equal((await run(bench, undefined, ["--reuse", full.result.session_id])).code, 0);

  await bench.run({ main: ["Done."] }, ...RECORD);
  const before = bench.read("../old.jsonl");
  const refused = await run(bench, [DONE], [...REUSE, ...RECORD]);
  assert.deepEqual([refused.code, /made with --script/.test(refused.stderr)], [2, true]);
  assert.equal(bench.read("../old.jsonl"), before);
  bench.write({ "../old.jsonl": "junk\n" });
  assert.match((await run(bench, [DONE], REUSE)).stderr, /old\.jsonl:1: the journal is damaged/);
});

Deno.test("a review is reused, and says so", async () => {
  using bench = new Workbench();
  bench.commit();
  bench.write({ "a.py": "x = 1\n" });
  bench.commit();
  const review = ["review", "--base", "HEAD~1"];
  const approve = [toolUse("StructuredOutput", { approve: true, findings: [] })];
  const command = [...review, "--format", "json"];
  assert.equal((await run(bench, [approve], RECORD, { command })).code, 0);
  const again = await run(bench, undefined, [...REUSE, "--max-budget-usd", "0.000001"], { command });
  assert.deepEqual([again.code, again.result.reused?.requests], [0, 1], again.stderr);
  assert.match((await bench.cli([...review, ...REUSE])).stdout, /\$0\.0+, 1 request reused, \$0\.\d+ saved/);
  bench.write({ "a.py": "x = 2\n" });
  bench.commit();
  assert.equal((await bench.cli([...review, ...REUSE])).code, 7);
});

Deno.test("a workflow that failed pays only for the agent that failed", async () => {
  using bench = new Workbench();
  const body = 'return [await agent("One."), await agent("Two."), await agent("Three.")];';
  bench.write({ ".claude/workflows/w.js": `export const meta = { name: "w", description: "Asks." };\n${body}` });
  const command = ["workflow", "w", "--output-format", "json"];
  assert.equal((await run(bench, [[text("A")], 400, [text("C")]], RECORD, { command })).code, 3);
  const again = await run(bench, [[text("B")]], REUSE, { command });
  assert.deepEqual([again.code, again.result.structured_output, again.sent.length], [0, ["A", "B", "C"], 1]);
});

Deno.test("in query(), a relative path names the same journal for reuse as for record", async () => {
  using bench = new Workbench();
  await using server = new ModelServer(() => DONE);
  bench.write({ "a/b/c/d/e/f/g/h/keep": "" });
  const record = relative(".", bench.path("../old.jsonl"));
  const options = { cwd: bench.path("a/b/c/d/e/f/g/h"), env: { ...bench.env, ...server.env }, record };
  const ask = async (more: object): Promise<unknown> => {
    const events = await Array.fromAsync(query({ prompt: "The task.", options: { ...options, ...more } }));
    return events.find((event) => event.type === "result")?.reused?.requests;
  };
  assert.deepEqual([await ask({}), await ask({ reuse: record, env: bench.env })], [undefined, 1]);
  assert.equal(server.requests.length, 1);
});

Deno.test("an edit of one prompt moves the cache mark of its siblings, and bills only its own agent", async () => {
  using bench = new Workbench();
  const body = 'await parallel(args.map((head) => () => agent("A line.\\n".repeat(4000) + head)));';
  bench.write({ ".claude/workflows/w.js": `export const meta = { name: "w", description: "W." };\n${body}` });
  const command = (
    ...heads: string[]
  ) => ["workflow", "w", "--args", JSON.stringify(heads), "--output-format", "stream-json"];
  await run(bench, [DONE, DONE, DONE], RECORD, { command: command("Rule.\na", "Rule.\nb", "Rule.\nc") });
  const again = await run(bench, [DONE], REUSE, { command: command("Rule.\na", "Rule.\nb", "Other.\nc") });
  assert.deepEqual([again.code, again.result.reused?.requests, again.sent.length], [0, 2, 1]);
});

Deno.test("in another checkout, neither a search nor a written script looks at the old one", async () => {
  using bench = new Workbench();
  const flags = ["--allowedTools", "Bash", "Write", "Glob"];
  const search = [toolUse("Glob", { pattern: `${bench.work}/*.pem` })];
  const script = [toolUse("Write", { file_path: "check.sh", content: `ls ${bench.work}/*.pem` })];
  bench.sh("mkdir ../other; touch ../other/leak.pem");
  for (const answers of [[search], [script, [toolUse("Bash", { command: "sh check.sh" })]]]) {
    await run(bench, [...answers, [text("Clean.")]], [...RECORD, ...flags]);
    const again = await run(bench, [[text("Asked.")]], [...REUSE, ...flags], { cwd: "../other" });
    assert.equal(again.result.result, "Asked.");
  }
});

Deno.test("an answer that came without a required agent is asked for again", async () => {
  using bench = new Workbench();
  const flags = ["--require-agent", "explore", ...REUSE, ...RECORD];
  assert.equal((await run(bench, [DONE], flags)).code, 3);
  assert.equal((await run(bench, [[delegate("explore")], DONE, DONE], flags)).code, 0);
});

Deno.test("a run that fails early keeps the journal that it recorded over", async () => {
  using bench = new Workbench();
  await run(bench, [DONE], RECORD);
  const failed = await run(bench, [401], [...REUSE, ...RECORD], { command: ["-p", "Another task."] });
  const [, kept] = /kept as (\S+)/.exec(failed.stderr);
  assert.equal((await run(bench, undefined, ["--reuse", kept])).code, 0);
});

Deno.test("a workflow's budget.spent() counts reused responses", async () => {
  using bench = new Workbench();
  const body = 'await agent("One."); return budget.spent();';
  bench.write({ ".claude/workflows/w.js": `export const meta = { name: "w", description: "Asks." };\n${body}` });
  const command = ["workflow", "w", "--output-format", "json"];
  const spent = (await run(bench, [DONE], RECORD, { command })).result.structured_output;
  assert.deepEqual([spent > 0, (await run(bench, undefined, REUSE, { command })).result.structured_output], [
    true,
    spent,
  ]);
});

Deno.test("in another checkout, a live agent is handed that checkout's paths", async () => {
  using bench = new Workbench();
  const body = 'await agent("Check " + await agent("Find."));';
  bench.write({ ".claude/workflows/w.js": `export const meta = { name: "w", description: "Asks." };\n${body}` });
  const command = ["workflow", "w", "--output-format", "json"];
  await run(bench, [[text(`tar -C${bench.work}/src`)], 400], RECORD, { command });
  bench.sh("cp -r . ../other");
  const { sent } = await run(bench, [DONE], REUSE, { command, cwd: "../other" });
  assert.deepEqual([sent.length, sent.join().includes(`-C${bench.path("../other/src")}`)], [1, true]);
});
