import assert from "node:assert/strict";
import { agentFile, call, scripted, until, Workbench } from "../testing/workbench.ts";

const bash = (command) => call("Bash", { command });
const verdict = (approve) => call("StructuredOutput", { approve, findings: [] });
const RECORD = ["--record", "../run.jsonl"];
const resume = (w) => w.cli(["resume", "../run.jsonl"]);

/** Leaves the journal as a kill would have: whole up to the request `key`, and then a torn line. */
function killAt(w, key, engine) {
  const lines = w.read("../run.jsonl").split("\n");
  const cut = lines.findIndex((line) => line.startsWith(`{"type":"got","key":"${key}`));
  assert.ok(cut > 0, `nothing was asked under ${key}`);
  if (engine) lines[0] = lines[0].replace(/"engine":\d+/, `"engine":${engine}`);
  w.write({ "../run.jsonl": `${lines.slice(0, cut).join("\n")}\n${lines[cut].slice(0, 20)}` });
}

/** Puts a released journal's run into this workbench, with `script` as its model. */
function adopt(w, name, scriptName, script) {
  const text = Deno.readTextFileSync(new URL(`../../testdata/format1/${name}.jsonl`, import.meta.url));
  w.write({ "../run.jsonl": text.replaceAll("/tmp/shop-fixture", w.root), [`../${scriptName}`]: script });
  return w.read("../run.jsonl");
}

for (const signal of ["SIGKILL", "SIGTERM"]) {
  Deno.test(`process: after ${signal}, resume goes on with the settings that were given inline`, async () => {
    using w = new Workbench();
    const main = [bash("echo once >> log; sleep 60"), bash('echo "$PLAIN $MY_TOKEN" > seen'), "Done."];
    const settings = JSON.stringify({ env: { PLAIN: "plain", MY_TOKEN: "hush-hush-value" } });
    const first = w.spawn(
      w.runArgs({ main }, "--allowedTools", "Bash", "--settings", settings, "--record", "../run.jsonl"),
    );
    await until(() => w.has("log"));
    first.child.kill(signal);
    await first.done;

    const resumed = scripted(await w.spawn(["resume", "../run.jsonl"]).done);
    assert.deepEqual([resumed.code, w.read("log"), w.read("seen")], [0, "once\n", "plain hush-hush-value\n"]);
    assert.match(resumed.replies()[0].text, /may have happened/);
    assert.equal((await w.cli(["replay", resumed.result.session_id])).stdout, resumed.stdout);
    assert.equal(w.sh("grep -rl hush-hush-value ../home/.local ../run.jsonl || true"), "");
  });
}

for (const [label, engine] of [["this engine", undefined], ["another engine", 9999]]) {
  Deno.test(`${label}: an open Agent call stays open, a read is made again, and nothing is paid for twice`, async () => {
    using w = new Workbench();
    w.write(agentFile("quick"), agentFile("slow"), { "a.txt": "BEFORE" });
    const tools = ["quick", "slow"].map((type) => ({ Agent: { prompt: "Look.", subagent_type: type } }));
    const script = {
      main: [{ tools }, "Done."],
      quick: ["First report."],
      slow: [bash("sleep 0.2"), call("Read", { file_path: "a.txt" }), "Slow report."],
    };
    await w.run(script, "--allowedTools", "Bash", ...RECORD);
    killAt(w, "0.2:2:call1.tool", engine);
    const before = w.read("../run.jsonl");
    w.write({ "a.txt": "AFTER", "../script1.yaml": { ...script, quick: ["Second report."] } });

    const resumed = scripted(await resume(w));
    assert.equal(resumed.code, 0, resumed.stderr);
    assert.match(resumed.replies("0.2").at(-1).text, /AFTER/);
    assert.match(resumed.replies().map(({ text }) => text).join(), /First report[^]*Slow report/);
    assert.doesNotMatch(resumed.stdout, /may have happened|Second report/);
    if (engine) assert.equal(w.read("../run.jsonl"), before);
    const replayed = await w.cli(["replay", resumed.result.session_id]);
    assert.equal(replayed.stdout, resumed.stdout);
    assert.doesNotMatch(replayed.stderr, /not verified/);
  });

  Deno.test(`${label}: a write that was under way is reported, and never repeated`, async () => {
    using w = new Workbench();
    await w.run({ main: [bash("echo once >> log"), "Done."] }, "--allowedTools", "Bash", ...RECORD);
    killAt(w, "0:1:call1.tool", engine);
    const resumed = scripted(await resume(w));
    assert.deepEqual([resumed.code, w.read("log")], [0, "once\n"]);
    assert.match(resumed.replies()[0].text, /may have happened/);
  });

  Deno.test(`${label}: a half-finished review keeps the verdict that it had`, async () => {
    using w = new Workbench();
    w.write(agentFile("quick"), agentFile("slow"), { "a.txt": "old\n" });
    w.commit();
    w.sh("git checkout -qb change; echo new > a.txt");
    const slow = [...Array(3).fill(call("Read", { file_path: "a.txt" })), verdict(true)];
    const flags = ["--reviewers", "quick,slow", "--output-format", "json", ...RECORD];
    await w.cli(["review", "--base", "main", ...flags, ...w.script({ quick: [verdict(false)], slow })]);
    killAt(w, "0.2:4:model", engine);
    w.write({ "../script1.yaml": { quick: [verdict(true)], slow } });
    const { code, stdout, stderr } = await resume(w);
    assert.deepEqual([code, JSON.parse(stdout).review.rejected_by], [1, ["quick"]], stderr);
  });

  const fate = engine ? "leaves its call marked and not made" : "runs again and decides";
  for (const [answer, isMade] of [[0, true], [2, false]]) {
    Deno.test(`${label}: a guard that was interrupted, and would exit ${answer}, ${fate}`, async () => {
      using w = new Workbench();
      const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "echo ran >> log; exit $(cat answer)" }] }] };
      w.write({ ".claude/settings.json": { hooks }, answer: "2" });
      await w.run({ main: [bash("touch made"), "Done."] }, "--allowedTools", "Bash", ...RECORD);
      const { key } = w.read("../run.jsonl").trimEnd().split("\n").map((line) => JSON.parse(line))
        .find(({ request }) => request?.kind === "hook");
      killAt(w, key, engine);
      w.write({ answer: `${answer}` });
      const { stdout } = await resume(w);
      assert.deepEqual([w.read("log"), w.has("made")], engine ? ["ran\n", false] : ["ran\nran\n", isMade], stdout);
      assert.equal(/may have happened/.test(stdout), !!engine);
    });
  }

  Deno.test(`${label}: the model is told of a background command that died`, async () => {
    using w = new Workbench();
    const main = [call("Bash", { command: "sleep 60", run_in_background: true }), bash("touch a"), "Done."];
    await w.run({ main }, "--allowedTools", "Bash", ...RECORD);
    killAt(w, "0:2:model", engine);
    assert.match((await resume(w)).stdout, /no longer running: sleep 60/);
  });
}

Deno.test("a killed run of format 1 goes on from its stored messages", async () => {
  using w = new Workbench();
  w.write(agentFile("quick"), agentFile("slow"));
  const unasked = { error: 400 };
  const script = { main: [unasked, unasked, "Done."], quick: [unasked], slow: [unasked, "Slow report."] };
  const before = adopt(w, "run-killed", "killed.yaml", script);
  const resumed = scripted(await resume(w));
  assert.deepEqual([resumed.code, resumed.result.result], [0, "Done."], resumed.stderr);
  assert.match(resumed.replies().map(({ text }) => text).join(), /The total is fine[^]*Slow report/);
  assert.match(resumed.stdout, /no longer running: sleep 3/);
  assert.equal(w.read("../run.jsonl"), before);
});

Deno.test("a killed review of format 1 asks only the reviewer that had not answered", async () => {
  using w = new Workbench();
  w.write(agentFile("quick"), agentFile("slow"));
  w.commit();
  const before = adopt(w, "review-killed", "rk.yaml", { quick: [{ error: 400 }], slow: [verdict(false)] });
  const { code, stderr } = await resume(w);
  assert.equal(code, 1, stderr);
  assert.equal(w.read("../run.jsonl"), before);
});

Deno.test("process: a live run cannot be resumed from another HOME; after SIGTERM its worktree comes back", async () => {
  using w = new Workbench();
  w.write(agentFile("maker", "isolation: worktree"), { "a.txt": "IN THE TREE" });
  w.commit();
  const script = {
    main: [call("Agent", { prompt: "Go.", subagent_type: "maker" }), "Done."],
    maker: [bash(`touch ${w.root}/started; sleep 60`), bash("pwd; cat a.txt"), "Seen."],
  };
  const first = w.spawn(w.runArgs(script, "--allowedTools", "Bash", ...RECORD));
  try {
    await until(() => w.has("../started"));
    using other = new Workbench();
    const refused = await other.cli(["resume", w.path("../run.jsonl")]);
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, /still going on/);
  } finally {
    first.child.kill("SIGTERM");
    await first.done;
  }
  assert.doesNotMatch(w.sh("git worktree list"), /subagent-/);
  const resumed = scripted(await resume(w));
  assert.equal(resumed.code, 0, resumed.stderr);
  assert.match(resumed.replies("0.1").at(-1).text, /subagent-.*\nIN THE TREE/);
});
