import assert from "node:assert/strict";
import { agentFile, call, scripted, until, Workbench } from "../../testing/workbench.ts";

const DONE = { main: ["Done."] };
const WRITE = { main: [call("Write", { file_path: "made", content: "x" }), "Done."] };
const promptIn = (bench) => JSON.parse(bench.read("r.jsonl").split("\n")[0]).job.prompt;

Deno.test("stdout has the result in the chosen format, and progress goes to stderr", async () => {
  using bench = new Workbench();
  const script = bench.script({ main: [call("Agent", { description: "d", prompt: "p" }), "Done."], "0.1": ["Found."] });
  const run = (...flags) => bench.cli(["-p", "hi", ...script, ...flags]);
  const text = await run();
  assert.deepEqual([text.code, text.stdout], [0, "Done.\n"]);
  assert.match(
    text.stderr,
    /^deputy: 0\.1 general-purpose started on .*\ndeputy: 0\.1 general-purpose completed, 1 turn, \$/m,
  );
  assert.equal(JSON.parse((await run("--output-format", "json")).stdout).result, "Done.");
  const types = scripted(await run("--output-format", "stream-json")).events.map(({ type }) => type);
  assert.deepEqual([types[0], types.indexOf("result")], ["system", types.length - 1]);
  const verbose = await run("--output-format", "json", "--verbose");
  assert.deepEqual(JSON.parse(verbose.stdout).map(({ type }) => type), types);
  assert.match(verbose.stderr, /0 calls Agent/);
});

Deno.test("model text reaches neither a terminal nor a runner as a command", async () => {
  using bench = new Workbench();
  const answer = "\x1b[2J\x9b\r\n::error::x ##[y]";
  const args = ["-p", "hi", ...bench.script({ main: [answer] })];
  assert.equal((await bench.cli(args)).stdout, "\\u001b[2J\\u009b\n::error::x ##[y]\n");
  bench.env.GITHUB_ACTIONS = "true";
  assert.doesNotMatch((await bench.cli(args)).stdout, /^::|##\[/m);
  const { stdout } = await bench.cli([...args, "--output-format", "json"]);
  assert.doesNotMatch(stdout.trim(), /\p{Cc}|##\[/u);
  assert.equal(JSON.parse(stdout).result, answer);
});

Deno.test("each way to fail has its exit code, and its reason on stderr", async () => {
  using bench = new Workbench();
  bench.env.CLAUDE_CODE_MAX_RETRIES = "0";
  for (
    const [main, flags, code, subtype] of [
      [["Done."], ["--require-agent", "explore"], 3, "error_during_execution"],
      [Array(6).fill("Prose."), ["--json-schema", '{"type":"object"}'], 3, "error_max_structured_output_retries"],
      [WRITE.main, ["--max-turns", "1"], 4, "error_max_turns"],
      [["Done."], ["--max-budget-usd", "0.000001"], 4, "error_max_budget_usd"],
      [[{ text: "Late.", delayMs: 60_000 }], ["--timeout", "0.05"], 4, "error_timeout"],
      [[{ error: 401 }], [], 5, "error_during_execution"],
      [[{ error: 529 }], [], 6, "error_during_execution"],
    ]
  ) {
    const ran = await bench.run({ main }, ...flags);
    assert.deepEqual([ran.code, ran.result.subtype, /^deputy: error: /m.test(ran.stderr)], [code, subtype, true]);
  }
});

Deno.test("the permission flags decide a write", async () => {
  for (
    const [flags, isWritten] of [
      ["--verbose", false],
      ["--allowedTools Write", true],
      ["--allowed-tools Read,Write", true],
      ["--allowedTools Write --allowed-tools Read", true],
      ["--permission-mode acceptEdits", true],
      ["--dangerously-skip-permissions", true],
      ["--dangerously-skip-permissions --disallowedTools Write --disallowed-tools Bash", false],
      ["--dangerously-skip-permissions --tools Read", false],
      ['--settings {"permissions":{"allow":["Write"]}}', true],
    ]
  ) {
    using bench = new Workbench();
    assert.deepEqual([(await bench.run(WRITE, ...flags.split(" "))).code, bench.has("made")], [0, isWritten], flags);
  }
});

Deno.test("the flags that choose files and agents are honoured, with paths from the process's directory", async () => {
  using bench = new Workbench();
  bench.write(agentFile("own"), {
    "sub/keep": "",
    "../extra/note": "NOTE",
    "kit/agents/helper.md": "---\ndescription: Helps.\n---\nHelp.",
    "schema.json": { type: "integer" },
  });
  const { events: [init], replies, result } = await bench.run(
    { main: [call("Read", { file_path: bench.path("../extra/note") }), call("StructuredOutput", { value: 7 })] },
    ..."--cwd sub --add-dir ../extra --plugin-dir kit --json-schema schema.json --setting-sources user".split(" "),
    ..."--agent lead --model haiku --record r.jsonl".split(" "),
    "--agents",
    JSON.stringify({ lead: { description: "Leads.", prompt: "Lead." } }),
  );
  assert.deepEqual([init.cwd, result.structured_output, bench.has("r.jsonl")], [bench.path("sub"), 7, true]);
  assert.deepEqual(["own", "lead", "kit:helper"].map((name) => init.agents.includes(name)), [false, true, true]);
  assert.match(init.model, /haiku/);
  assert.match(replies()[0].text, /NOTE/);
});

Deno.test("the prompt flags and the effort reach the request", async () => {
  using bench = new Workbench();
  await bench.run(DONE, ..."--system-prompt OWN --append-system-prompt MORE --effort low --record r.jsonl".split(" "));
  const lines = bench.read("r.jsonl").split("\n").slice(1);
  assert.ok(lines.some((line) => /"system":"OWN.*MORE/.test(line)));
  assert.match(lines.find((line) => line.includes('"kind":"model"')), /"effort":"low"/);
});

Deno.test("--resume goes on with the session that --session-id named", async () => {
  using bench = new Workbench();
  const id = crypto.randomUUID();
  await bench.run(DONE, "--session-id", id);
  assert.equal((await bench.run(DONE, "--resume", id)).result.session_id, id);
  assert.match((await bench.run(DONE, "--session-id", id)).stderr, /exists; use --resume/);
});

Deno.test("process: stdin is the prompt, or follows it", async () => {
  using bench = new Workbench();
  for (const [given, prompt] of [[[], "é\n"], [["First."], "First.\n\né\n"]]) {
    const args = ["-p", ...given, "--record", "r.jsonl", ...bench.script(DONE)];
    const { child, done } = bench.spawn(args, { stdin: "piped" });
    await new Blob(["é\n"]).stream().pipeTo(child.stdin);
    assert.deepEqual([(await done).code, promptIn(bench)], [0, prompt]);
  }
});

Deno.test("process: a reader that leaves changes nothing, and a full disk is a failure", () => {
  using bench = new Workbench();
  const words = [...bench.argv, ...bench.runArgs({ main: ["x".repeat(200_000)] })].map((word) => `'${word}'`).join(" ");
  bench.sh(`{ set +e; ${words} 2> ../log; echo $? > ../code; } | head -c 1`);
  assert.equal(bench.read("../code"), "0\n");
  assert.doesNotMatch(bench.read("../log"), /error|pipe/i);
  if (Deno.build.os !== "linux") return;
  assert.match(bench.sh(`${words} 2>&1 > /dev/full || echo "exit $?"`), /stdout could not be written.*\nexit 3\n$/);
});

Deno.test("process: a full pipe that does not block gets each byte once", { ignore: Deno.build.os !== "linux" }, () => {
  using bench = new Workbench();
  const answer = "line\n".repeat(40_000) + "end";
  const words = [...bench.argv, "-p", "hi", ...bench.script({ main: [answer] })].map((word) => `'${word}'`).join(" ");
  // dd leaves the flag on the pipe, and reads it so slowly that it fills.
  const got = bench.sh(`{ dd oflag=nonblock count=0; ${words}; } | dd bs=1 count=300000`);
  assert.ok(got === `${answer}\n`, `${got.length} bytes`);
});

Deno.test("process: a signal ends the run with one result", async () => {
  for (const [signal, code] of [["SIGINT", 130], ["SIGTERM", 143]]) {
    using bench = new Workbench();
    const script = { main: [WRITE.main[0], { text: "Late.", delayMs: 60_000 }] };
    const { child, done } = bench.spawn(bench.runArgs(script, "--allowedTools", "Write"));
    await until(() => bench.has("made"));
    child.kill(signal);
    const { code: got, events } = scripted(await done);
    assert.deepEqual([got, events.filter(({ type }) => type === "result").map((one) => one.exit_code)], [code, [code]]);
  }
});
