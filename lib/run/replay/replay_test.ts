import assert from "node:assert/strict";
import { BadInput } from "../../core/bad_input.ts";
import { SerialPort } from "../../journal/port.ts";
import { verify } from "../../journal/verify.ts";
import { fc } from "../../testing/mod.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";
import { journalAt } from "../journals.ts";

const FORMAT_1 = new URL("../../../testdata/format1/", import.meta.url).pathname;
const TEAM = {
  main: [call("Agent", { prompt: "Look.", subagent_type: "scout" }), "Done."],
  scout: [call("Read", { file_path: "a.txt" }), "Seen."],
};

async function recorded(w, script = TEAM, ...flags) {
  w.write(agentFile("scout", "tools: Read"), { "a.txt": "ORIGINAL" });
  const run = await w.run(script, "--record", "../run.jsonl", ...flags);
  return { ...run, lines: w.read("../run.jsonl").trimEnd().split("\n") };
}

function raiseEngine(w) {
  w.write({ "../run.jsonl": w.read("../run.jsonl").replace(/"engine":\d+/, '"engine":9999') });
}

// These files are never made again: every release must replay them as they are.
for (const [name, code] of [["run", 0], ["review", 1]]) {
  Deno.test(`process: the ${name} journal of format 1 replays byte for byte`, async () => {
    using w = new Workbench();
    const ran = await w.spawn(["replay", `${FORMAT_1}${name}.jsonl`]).done;
    assert.deepEqual([ran.code, ran.stdout], [code, Deno.readTextFileSync(`${FORMAT_1}${name}.stdout`)], ran.stderr);
  });
}

Deno.test("another engine's recording gives its own output and code, and is said to be not verified", async () => {
  using w = new Workbench();
  const run = await recorded(w, { ...TEAM, main: [TEAM.main[0], { error: 400 }] });
  const reword = (text) => text.replaceAll("SendMessage continues it", "Write to it again");
  w.write({ "../run.jsonl": reword(w.read("../run.jsonl")) });
  assert.notEqual(reword(run.stdout), run.stdout);
  assert.equal((await w.cli(["replay", "../run.jsonl"])).code, 7);
  raiseEngine(w);
  const { code, stdout, stderr } = await w.cli(["replay", "../run.jsonl"]);
  assert.deepEqual([code, stdout], [5, reword(run.stdout)]);
  assert.match(stderr, /not verified: .*engine/);
});

Deno.test("a divergence names the line, the agent, the turn, the field and both values", async () => {
  using w = new Workbench();
  const { lines } = await recorded(w);
  w.write(agentFile("scout", "tools: Read\nmodel: haiku"));
  const { code, stderr } = await w.cli(["replay", "../run.jsonl", "--current"]);
  const line = lines.findIndex((text) => text.includes('"key":"0.1:1:model"')) + 1;
  assert.equal(code, 7);
  assert.match(
    stderr,
    new RegExp(`run\\.jsonl:${line}: .* agent scout \\(0\\.1\\), turn 1, at model\n.*sonnet.*\n.*haiku`),
  );
});

Deno.test("a result that was tampered with diverges", async () => {
  using w = new Workbench();
  const { lines } = await recorded(w, { main: [{ error: 400 }] });
  w.write({
    "../run.jsonl": [...lines.slice(0, -1), lines.at(-1).replace('"exit_code":5', '"exit_code":0')].join("\n"),
  });
  assert.equal((await w.cli(["replay", "../run.jsonl"])).code, 7);
});

for (const [engine, age] of [["this engine", () => {}], ["another engine", raiseEngine]]) {
  const replay = (w, ...flags) => w.cli(["replay", "../run.jsonl", ...flags]);

  Deno.test(`${engine}: --current shows an edit to an agent that ran, and to no other`, async () => {
    using w = new Workbench();
    w.write(agentFile("idle"), agentFile("gone"));
    const { stdout } = await recorded(w);
    age(w);
    w.write(agentFile("idle", "model: haiku", "Edited."), agentFile("added"));
    w.sh("rm .claude/agents/gone.md");
    const same = await replay(w, "--current");
    assert.deepEqual([same.code, same.stdout], [0, stdout], same.stderr);
    w.write(agentFile("scout", "tools: Read", "Be brief."));
    const edited = await replay(w, "--current");
    assert.equal(edited.code, 7);
    assert.match(edited.stderr, /scout[^]*Be brief/);
  });

  Deno.test(`${engine}: --current shows an edit to any field of a hook`, async () => {
    using w = new Workbench();
    const hook = { command: "true", args: ["a"], if: "Read(*.txt)" };
    const writeHook = (edit) =>
      w.write({ ".claude/settings.json": { hooks: { PreToolUse: [{ hooks: [{ ...hook, ...edit }] }] } } });
    writeHook({});
    await recorded(w);
    age(w);
    assert.equal((await replay(w, "--current")).code, 0);
    for (
      const edit of [{ args: ["b"] }, { if: "Read(*.md)" }, { async: true }, { onFailure: "continue" }, { timeout: 1 }]
    ) {
      writeHook(edit);
      assert.equal((await replay(w, "--current")).code, 7, JSON.stringify(edit));
    }
  });

  Deno.test(`${engine}: --live-tools sees a changed file`, async () => {
    using w = new Workbench();
    await recorded(w);
    age(w);
    assert.equal((await replay(w, "--live-tools")).code, 0);
    w.write({ "a.txt": "CHANGED" });
    const { code, stderr } = await replay(w, "--live-tools");
    assert.equal(code, 7);
    assert.match(stderr, /ORIGINAL[^]*CHANGED/);
  });

  Deno.test(`${engine}: --live-tools sees that a rule on a child's model is gone`, async () => {
    using w = new Workbench();
    w.write({ ".claude/settings.json": { permissions: { deny: ["Agent(model:sonnet)"] } } });
    await recorded(w);
    age(w);
    assert.equal((await replay(w, "--live-tools")).code, 0);
    w.write({ ".claude/settings.json": {} });
    assert.equal((await replay(w, "--live-tools")).code, 7);
  });

  Deno.test(`${engine}: --live-tools does not run a command whose paths cannot be resolved`, async () => {
    using w = new Workbench();
    const main = [call("Bash", { command: "touch made; cat a.txt" }), "Done."];
    await recorded(w, { main }, "--allowedTools", "Bash", "--disallowedTools", "Read(.env)");
    age(w);
    w.sh("rm made a.txt; ln -s a.txt a.txt");
    assert.deepEqual([(await replay(w, "--live-tools")).code, w.has("made")], [7, false]);
  });

  Deno.test(`${engine}: --live-tools says when an agent has other tools today`, async () => {
    using w = new Workbench();
    await recorded(w);
    age(w);
    assert.doesNotMatch((await replay(w, "--live-tools")).stderr, /keeps the recorded/);
    w.write(agentFile("scout", "tools: Read, Grep"));
    const { code, stderr } = await replay(w, "--live-tools");
    assert.equal(code, 0);
    assert.match(stderr, /keeps the recorded tools of scout; add --current/);
    assert.equal((await replay(w, "--live-tools", "--current")).code, 7);
  });

  const guard = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "exit 2" }] }] };
  for (
    const [obstacle, files] of Object.entries({
      "a new rule": { ".claude/settings.json": { permissions: { deny: ["Bash(touch *)"] } } },
      "a new guard in the settings": { ".claude/settings.json": { hooks: guard } },
      "a new guard in the agent's file": agentFile("maker", `hooks: ${JSON.stringify(guard)}`),
      "a guard whose script now blocks": { "guard.sh": "#!/bin/sh\nexit 2\n" },
    })
  ) {
    Deno.test(`${engine}: only --live-tools runs a tool, and not past ${obstacle}`, async () => {
      using w = new Workbench();
      const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "./guard.sh" }] }] };
      w.write(agentFile("maker"), { "guard.sh": "#!/bin/sh\n", ".claude/settings.local.json": { hooks } });
      const main = [call("Agent", { prompt: "Make it.", subagent_type: "maker" }), "Done."];
      await recorded(w, { main, maker: [call("Bash", { command: "touch made" }), "Made."] }, "--allowedTools", "Bash");
      age(w);
      w.sh("rm made");
      assert.deepEqual([(await replay(w)).code, w.has("made")], [0, false]);
      assert.deepEqual([(await replay(w, "--live-tools")).code, w.has("made")], [0, true]);
      w.sh("rm made");
      w.write(files);
      assert.deepEqual([(await replay(w, "--live-tools")).code, w.has("made")], [7, false]);
    });
  }
}

Deno.test("a tool result is stored once, and so is the brief that reviewers share", async () => {
  using w = new Workbench();
  const { events } = await recorded(w);
  assert.equal(w.read("../run.jsonl").split("ORIGINAL").length - 1, 1);
  assert.ok(events.some((event) => event.tool_use_result?.file?.content === "ORIGINAL"));

  w.write(agentFile("second"));
  w.commit();
  w.sh("git checkout -qb change; echo CHANGED > a.txt");
  const approve = [call("StructuredOutput", { approve: true, findings: [] })];
  const flags = ["--reviewers", "scout,second", ...w.script({ scout: approve, second: approve })];
  assert.equal((await w.cli(["review", "--base", "main", "--record", "../review.jsonl", ...flags])).code, 0);
  const afterHeader = w.read("../review.jsonl").replace(/.*\n/, "");
  assert.equal(afterHeader.split("+CHANGED").length - 1, 1);
});

Deno.test("a tool input that looks like a reference comes back as it was", async () => {
  using w = new Workbench();
  const leaf = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(null, [1, "job"], "long ".repeat(20)));
  const lookalike = fc.record({ $at: leaf, value: fc.oneof(leaf, fc.record({ $at: leaf })) });
  await fc.assert(
    fc.asyncProperty(fc.oneof(lookalike, fc.record({ inner: fc.array(lookalike) })), async (input) => {
      const { stdout } = await recorded(w, { main: [call("Read", input), call("Read", input), "Done."] });
      assert.equal((await w.cli(["replay", "../run.jsonl"])).stdout, stdout);
      raiseEngine(w);
      assert.equal((await w.cli(["replay", "../run.jsonl"])).stdout, stdout);
    }),
    { seed: 1, numRuns: 25 },
  );
});

Deno.test("deputy's own failure is not called damage", async () => {
  using w = new Workbench();
  await recorded(w);
  const journal = journalAt(w.path("../run.jsonl"));
  const port = new SerialPort(journal.start, () => Promise.reject(new TypeError("a bug")));
  await assert.rejects(verify(journal, port), (error) => {
    assert.ok(!(error instanceof BadInput));
    assert.match(error.message, /^a bug/);
    assert.doesNotMatch(error.message, /journal is damaged/);
    return true;
  });
});

Deno.test("a journal with CRLF, a BOM or no final newline replays the same", async () => {
  using w = new Workbench();
  const { lines, stdout } = await recorded(w);
  for (const text of [`\uFEFF${lines.join("\r\n")}\r\n`, lines.join("\n"), `${lines.join("\n")}\n\n`]) {
    w.write({ "../other.jsonl": text });
    assert.equal((await w.cli(["replay", "../other.jsonl"])).stdout, stdout);
  }
});

Deno.test("a journal that is cut short, foreign or too new is exit 2 with its place", async () => {
  using w = new Workbench();
  const { lines } = await recorded(w);
  const cases = [
    [lines.slice(0, 5), /:5: .*deputy resume/],
    [lines.slice(1), /:1: .*header/],
    [[], /:1: /],
    [['{"type":"result"}'], /:1: this is a run's result, not its journal/],
    [[lines[0].replace('"format":2', '"format":3'), ...lines.slice(1)], /:1: .*format 3/],
    [lines.toSpliced(2, 1), /:\d+: the journal is damaged/],
    [[...lines, lines[1]], new RegExp(`:${lines.length + 1}: .*follow its end`)],
  ];
  for (const [kept, message] of cases) {
    w.write({ "../bad.jsonl": `${kept.join("\n")}\n` });
    const { code, stderr } = await w.cli(["replay", "../bad.jsonl"]);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

Deno.test("whatever is done to a journal, replay gives the result, a divergence or a place", async () => {
  using w = new Workbench();
  const { lines } = await recorded(w);
  const pathsIn = (
    value,
    at,
  ) => [
    at,
    ...typeof value === "object" && value ? Object.keys(value).flatMap((key) => pathsIn(value[key], [...at, key])) : [],
  ];
  const places = lines.flatMap((line, i) =>
    pathsIn(JSON.parse(line), [i]).filter((at) => at.length <= 5 && !at.includes("prices"))
  );
  const junk = fc.constantFrom(null, undefined, -1, "junk", [], {}, true);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...places), junk, async (at, value) => {
      const parsed = lines.map((line) => JSON.parse(line));
      at.slice(0, -1).reduce((inner, key) => inner[key], parsed)[at.at(-1)] = value;
      w.write({ "../bad.jsonl": parsed.map((line) => `${JSON.stringify(line)}\n`).join("") });
      const { code, stderr } = await w.cli(["replay", "../bad.jsonl"]);
      if (code !== 0) assert.match(`${code} ${stderr}`, /^[27] [^]*bad\.jsonl:\d+: /);
    }),
    { seed: 1, numRuns: 400 },
  );
});
