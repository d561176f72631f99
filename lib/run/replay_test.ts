import assert from "node:assert/strict";
import { fc } from "../testing/mod.ts";
import { agentFile, call, Workbench } from "../testing/workbench.ts";

const FORMAT_1 = new URL("../../testdata/format1/", import.meta.url).pathname;
const TEAM = {
  main: [call("Agent", { prompt: "Look.", subagent_type: "scout" }), "Done."],
  scout: [call("Read", { file_path: "a.txt" }), "Seen."],
};

async function recorded(w, script = TEAM, ...flags) {
  w.write(agentFile("scout", "tools: Read"), { "a.txt": "ORIGINAL" });
  const run = await w.run(script, "--record", "../run.jsonl", ...flags);
  return { ...run, lines: w.read("../run.jsonl").trimEnd().split("\n") };
}

// These files are never made again: every release must replay them as they are.
for (const [name, code] of [["run", 0], ["review", 1]]) {
  Deno.test(`process: the ${name} journal of format 1 replays byte for byte`, async () => {
    using w = new Workbench();
    const ran = await w.spawn(["replay", `${FORMAT_1}${name}.jsonl`]).done;
    assert.deepEqual([ran.code, ran.stdout], [code, Deno.readTextFileSync(`${FORMAT_1}${name}.stdout`)], ran.stderr);
  });
}

Deno.test("a recording made with other wording replays", async () => {
  using w = new Workbench();
  const run = await recorded(w);
  const reword = (text) =>
    text.replaceAll("SendMessage continues it", "Write to it again").replaceAll("Read a text file", "Show a file");
  w.write({ "../run.jsonl": reword(w.read("../run.jsonl")) });
  assert.notEqual(reword(run.stdout), run.stdout);
  assert.equal((await w.cli(["replay", "../run.jsonl"])).stdout, reword(run.stdout));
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

Deno.test("replay runs no tool, and --live-tools runs none that today's rules deny", async () => {
  using w = new Workbench();
  await recorded(w, { main: [call("Bash", { command: "touch made" }), "Done."] }, "--allowedTools", "Bash");
  w.sh("rm made");
  assert.deepEqual([(await w.cli(["replay", "../run.jsonl"])).code, w.has("made")], [0, false]);
  assert.deepEqual([(await w.cli(["replay", "../run.jsonl", "--live-tools"])).code, w.has("made")], [0, true]);
  w.sh("rm made");
  w.write({ ".claude/settings.json": { permissions: { deny: ["Bash(touch *)"] } } });
  assert.deepEqual([(await w.cli(["replay", "../run.jsonl", "--live-tools"])).code, w.has("made")], [7, false]);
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
    [[lines[0].replace('"format":1', '"format":2'), ...lines.slice(1)], /:1: .*format 2/],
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
    pathsIn(JSON.parse(line), [i]).filter((at) => at.length <= 5 && !at.includes("phrases") && !at.includes("prices"))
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

Deno.test("resume reports a write that was under way, and never repeats it", async () => {
  using w = new Workbench();
  const { lines } = await recorded(
    w,
    { main: [call("Bash", { command: "echo once >> log" }), "Done."] },
    "--allowedTools",
    "Bash",
  );
  const cut = lines.findIndex((line) => line.includes('"kind":"tool"')) + 1;
  w.write({ "../run.jsonl": `${lines.slice(0, cut).join("\n")}\n${lines[cut].slice(0, 20)}` });
  const resumed = await w.cli(["resume", "../run.jsonl"]);
  assert.deepEqual([resumed.code, w.read("log")], [0, "once\n"]);
  assert.match(resumed.stdout, /may have happened/);
  assert.equal((await w.cli(["replay", "../run.jsonl"])).stdout, resumed.stdout);
});

Deno.test("resume denies a call whose guard had not answered", async () => {
  using w = new Workbench();
  const guard = JSON.stringify({
    hooks: { PreToolUse: [{ hooks: [{ command: "true" }] }] },
    deputy: { hooksFailOpen: true },
  });
  const { lines } = await recorded(
    w,
    { main: [call("Bash", { command: "touch made" }), "Done."] },
    "--allowedTools",
    "Bash",
    "--settings",
    guard,
  );
  w.sh("rm made");
  w.write({
    "../run.jsonl": `${lines.slice(0, lines.findIndex((line) => line.includes('"kind":"hook"')) + 1).join("\n")}\n`,
  });
  assert.match((await w.cli(["resume", "../run.jsonl"])).stdout, /interrupted by a crash/);
  assert.ok(!w.has("made"));
});
