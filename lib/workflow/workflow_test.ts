import assert from "node:assert/strict";
import { agentFile, call, scripted, Workbench } from "../testing/workbench.ts";

const KID = "workflow-subagent";
const source = (body, name = "w") =>
  `export const meta = { name: "${name}", description: "Does ${name}." };\n${body}\n`;
const script = (body, name = "w") => ({ [`.claude/workflows/${name}.js`]: source(body, name) });
const settings = (value) => ["--settings", JSON.stringify(value)];
const DROPS_THE_DEAD =
  `const all = await parallel([1, 2].map((i) => () => agent("Look.", { label: "n" + i, ...args })));
  return { done: all.filter(Boolean).length };`;

async function flow(bench, turns = {}, flags = [], start = ["workflow", "w"]) {
  bench.sh("rm -f ../run.jsonl");
  const common = ["--output-format", "stream-json", "--record", "../run.jsonl", ...bench.script(turns)];
  const ran = scripted(await bench.cli([...start, ...common, ...flags]));
  const lines = bench.has("../run.jsonl")
    ? bench.read("../run.jsonl").trim().split("\n").map((l) => JSON.parse(l))
    : [];
  const stateOf = (id) =>
    Object.assign({}, ...lines.filter((l) => l.type === "agent" && l.agent === id).map((l) => l.state));
  return { ...ran, lines, stateOf, value: ran.result?.structured_output };
}

Deno.test("the command, a slash prompt and the tool give the script's value, and each replays", async () => {
  using bench = new Workbench();
  bench.write(script(`phase("Find"); log("Asking.");\nreturn { said: await agent("Say " + args, { label: "one" }) };`));
  const turns = { [KID]: ["SAID"], main: [call("Workflow", { name: "w", args: "it" }), "Done."] };
  for (const start of [["workflow", "w", "it"], ["workflow", ".claude/workflows/w.js", "it"], ["-p", "/w it"]]) {
    const ran = await flow(bench, turns, [], start);
    assert.deepEqual([ran.code, ran.value, ran.result.num_turns], [0, { said: "SAID" }, 0]);
    assert.match(ran.stderr, /phase: Find\n.*log: Asking\.\n.*0\.1 Find: one started/);
    assert.match(bench.read("../run.jsonl"), /Say it/);
    assert.equal((await bench.cli(["replay", "../run.jsonl", "--current"])).stdout, ran.stdout);
  }
  assert.match((await bench.cli(["report", "../run.jsonl"])).stdout, /Find<\/b>.*1 of 1 agent completed[^]*Asking\./);
  const viaTool = await flow(bench, turns, ["--allowedTools", "Workflow(w)"], ["-p", "Go."]);
  assert.deepEqual(viaTool.replies(), [{ text: '{"said":"SAID"}', isError: false }]);
  assert.equal((await bench.cli(["replay", "../run.jsonl"])).stdout, viaTool.stdout);
  bench.write(script("return 1;"));
  assert.equal((await bench.cli(["replay", "../run.jsonl", "--current"])).code, 7);
});

Deno.test("a failed agent fails the run, whatever the script makes of it", async () => {
  using bench = new Workbench();
  bench.write(script(DROPS_THE_DEAD), agentFile("brief", "maxTurns: 1"));
  const schema = { type: "object", required: ["n"] };
  const cases = [
    [[{ error: 400 }], {}, /HTTP 400/],
    [[{ text: "No.", stop: "refusal" }], {}, /refus/],
    [[" ", " "], {}, /without a message/],
    [[call("Glob", { pattern: "*" })], { agentType: "brief" }, /turn/],
    [Array(9).fill("Prose."), { schema }, /attempts/],
    [["Fine."], { schema: { type: "array" } }, /must describe an object/],
    [["Fine."], { schema: { ...schema, additionalProperties: false } }, /forbids/],
    [["Fine."], { agentType: "breif" }, /did you mean brief/],
    [["Fine."], { agentType: "fork" }, /no agent "fork"/],
    [["Fine."], { isolation: "worktree" }, /worktree/],
    [["Fine."], { disallowedTools: ["Bassh"] }, /names no tool/],
  ];
  for (const [turns, options, reason] of cases) {
    const ran = await flow(bench, { [KID]: turns, brief: turns }, ["--args", JSON.stringify(options)]);
    assert.deepEqual([ran.code, ran.value], [3, undefined], String(reason));
    assert.match(ran.result.errors[1], /w\.js: agent .*\(n2\) did not finish/);
    assert.match(ran.result.errors[1], reason);
    const lenient = await flow(bench, { [KID]: turns, brief: turns }, [
      "--args",
      JSON.stringify({ ...options, optional: true }),
    ]);
    assert.deepEqual([lenient.code, lenient.value], [0, { done: 0 }], String(reason));
  }
});

Deno.test("only a later call for the same work excuses a failure", async () => {
  using bench = new Workbench();
  const turns = { "0.1": [{ error: 400 }], [KID]: [{ text: "SAID", delayMs: 30 }] };
  const bodies = {
    'await agent("Go.", { label: "a", model: "haiku", effort: "low" }); await agent("Go.", { effort: "low", model: "haiku", phase: "b" });':
      0,
    'await parallel([() => agent("Go."), () => agent("Go.")]);': 3,
    'await agent("Go."); await agent("Go!");': 3,
    'await agent("Go."); await agent("Go.", { model: "opus" });': 3,
    'agent("Go.");': 3,
  };
  for (const [body, code] of Object.entries(bodies)) {
    bench.write(script(`${body} return 1;`));
    assert.equal((await flow(bench, turns)).code, code, body);
  }
});

Deno.test("the value decides the exit code, and is printed", async () => {
  using bench = new Workbench();
  bench.write(script("return args;"));
  const run = (...flags) => bench.cli(["workflow", "w", ...bench.script({}), ...flags]);
  assert.equal((await run("--args", '{"approve":false}')).code, 1);
  assert.equal((await run("--args", '["a"]')).stdout, '["a"]\n');
  assert.equal((await run("two\nlines")).stdout, "two\nlines\n");
  assert.equal((await run("--args", "5", "--json-schema", '{"type":"number"}')).code, 0);
  assert.equal((await run("--args", '"5"', "--json-schema", '{"type":"number"}')).code, 3);
  assert.equal((await run("--json-schema", '{"type":"number"}')).code, 3);
  assert.equal((await run("text", "--args", "5")).code, 2);
});

Deno.test("a refused key or account, or the cap, starts no further agent", async () => {
  using bench = new Workbench();
  bench.write(
    script(`await parallel(Array.from({ length: 60 }, () => () => agent("Go.", { optional: true }))); return 1;`),
  );
  const refused = await flow(bench, { [KID]: [{ error: 401 }] });
  assert.deepEqual([refused.code, refused.result.agents.length <= 21], [5, true]);
  const capped = await flow(bench, { [KID]: [{ text: "Long.", outputTokens: 3000 }] }, ["--max-budget-usd", "0.3"]);
  assert.deepEqual([capped.code, capped.result.total_cost_usd <= 0.3, capped.value], [4, true, undefined]);
});

Deno.test("rules, limits and SubagentStart judge agent(), and PreToolUse does not", async () => {
  using bench = new Workbench();
  bench.write(script(DROPS_THE_DEAD));
  const hook = (event) => ({ hooks: { [event]: [{ hooks: [{ type: "command", command: "exit 2" }] }] } });
  const refusing = [
    ...["Agent", `Agent(${KID})`, "Agent(general-purpose)", "Agent(model:sonnet)"].map((rule) => ({
      permissions: { deny: [rule] },
    })),
    { permissions: { ask: ["Agent"] } },
    { deputy: { maxSpawns: 1 } },
    { env: { CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH: "0" } },
    hook("SubagentStart"),
  ];
  for (const given of refusing) {
    assert.equal((await flow(bench, { [KID]: ["Fine."] }, settings(given))).code, 3, JSON.stringify(given));
  }
  assert.equal((await flow(bench, { [KID]: ["Fine."] }, settings(hook("PreToolUse")))).code, 0);
  for (
    const given of [{ disableWorkflows: true }, { enableWorkflows: false }, {
      env: { CLAUDE_CODE_DISABLE_WORKFLOWS: "1" },
    }]
  ) {
    const ran = await bench.cli(["-p", "/w", ...bench.script({}), ...settings(given)]);
    assert.deepEqual([ran.code, /switched off/.test(ran.stderr)], [2, true]);
  }
  const serial = await flow(
    bench,
    { [KID]: ["Fine."] },
    settings({ env: { CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS: "1" } }),
  );
  assert.match(serial.stderr, /n1 completed[^]*n2 started/);
});

Deno.test("a call can narrow an agent's tools, and none has Agent or Workflow", async () => {
  using bench = new Workbench();
  bench.write(script(DROPS_THE_DEAD), agentFile("boss", "tools: Read, Grep, Agent, Workflow"));
  const toolsFor = async (options) => {
    const flags = ["--args", JSON.stringify(options), "--allowedTools", "Workflow"];
    return (await flow(bench, { [KID]: ["Fine."], boss: ["Fine."] }, flags)).stateOf("0.1").offered;
  };
  const usual = await toolsFor({});
  assert.deepEqual(["Bash", "Agent", "Workflow"].map((tool) => usual.includes(tool)), [true, false, false]);
  assert.deepEqual(await toolsFor({ agentType: "boss" }), ["Read", "Grep"]);
  assert.deepEqual(await toolsFor({ agentType: "boss", tools: ["Grep", "Bash"] }), ["Grep"]);
  assert.deepEqual(await toolsFor({ agentType: "boss", disallowedTools: "Grep" }), ["Read"]);
});

Deno.test("the tool needs its rule, runs only loaded scripts, and names failed agents", async () => {
  using bench = new Workbench();
  bench.write(script(DROPS_THE_DEAD), script("return 1;", "other"), { "loose.js": source("return 2;") });
  const reply = async (input, ...flags) =>
    (await flow(bench, { main: [call("Workflow", input), "Done."], [KID]: [{ error: 400 }] }, flags, ["-p", "Go."]))
      .replies()[0];
  assert.match((await reply({ name: "w" }, "--dangerously-skip-permissions")).text, /No such tool/);
  assert.match(
    (await reply({ name: "w", scriptPath: ".claude/workflows/other.js" }, "--allowedTools", "Workflow(w)")).text,
    /Workflow\(other\)/,
  );
  assert.match((await reply({ scriptPath: "loose.js" }, "--allowedTools", "Workflow")).text, /Nothing of that name/);
  assert.ok((await reply({ script: source("return 3;") }, "--allowedTools", "Workflow")).isError);
  const failed = await reply({ name: "w" }, "--allowedTools", "Workflow");
  assert.deepEqual([failed.isError, /\(n1\)[^]*\(n2\)/.test(failed.text)], [true, true]);
});

Deno.test("a trusted ref holds for a name and for a file, and a broken script hides the user's", async () => {
  using bench = new Workbench();
  bench.write(script('return "base";'), { "ci/x.js": source('return "base";') });
  bench.commit();
  bench.write(script('return "branch";'), { "ci/x.js": source('return "branch";'), "ci/new.js": source("return 1;") });
  bench.sh("ln -s work/ci/x.js ../link.js");
  const run = (name, ...flags) => bench.cli(["workflow", name, ...bench.script({}), ...flags]);
  for (const name of ["w", "ci/x.js", "../link.js"]) {
    assert.deepEqual([(await run(name)).stdout, (await run(name, "--config-ref", "main")).stdout], [
      "branch\n",
      "base\n",
    ]);
  }
  assert.equal((await run("ci/new.js", "--config-ref", "main")).code, 2);
  bench.write({ "../home/.claude/workflows/w.js": source('return "user";') }, script("const a = ;"));
  assert.match((await run("w")).stderr, /w\.js:2/);
  assert.match((await run("ww")).stderr, /no workflow "ww"/);
});

Deno.test("the list and lint show each script, and its faults", async () => {
  using bench = new Workbench();
  bench.write(script('await agent("Go.", { agentType: "explore" });\nawait agent("Go.", { agentType: "explor" });'));
  bench.write({
    "kit/workflows/a.js": source("return 1;", "b"),
    ".claude/workflows/x.js": source("", "twin"),
    ".claude/workflows/y.js": source("", "twin"),
  });
  assert.match(
    (await bench.cli(["workflow", "--plugin-dir", "kit"])).stdout,
    /^kit:b +Does b\.\nw +Does w\.\ntwin +.*named twin too/,
  );
  for (const paths of [[], [".claude"], [".claude/workflows/w.js"]]) {
    const ran = await bench.cli(["lint", ...paths]);
    assert.deepEqual([ran.code, ran.stdout.match(/w\.js:\d/g)], [1, ["w.js:3"]]);
  }
});

Deno.test("agents with a large common start share its cache entry, and their prompts stay whole", async () => {
  using bench = new Workbench();
  bench.write(script(`await parallel([1, 10, 2].map((i) => () => agent("A line.\\n".repeat(args) + "Part " + i)));`));
  const firstMessages = async (lines) => {
    const ran = await flow(bench, { [KID]: [{ text: "Fine.", delayMs: 20 }] }, ["--args", String(lines)]);
    return ran.events.filter((event) => event.type === "user").map(({ message }) => message.content);
  };
  const large = await firstMessages(4000);
  assert.equal(new Set(large.map(([opening]) => JSON.stringify(opening))).size, 1);
  assert.ok(large[0][0].cache_control && large[0][0].text.endsWith("A line.\n".repeat(4000)));
  assert.deepEqual(large.map(([, rest]) => rest.text), ["Part 1", "Part 10", "Part 2"]);
  assert.deepEqual((await firstMessages(10)).map(({ length }) => length), [1, 1, 1]);
});

Deno.test("a deny rule that names a workflow holds however it is started", async () => {
  using bench = new Workbench();
  bench.write(script('return await workflow("deploy");'), script('return await agent("Deploy.");', "deploy"));
  const turns = { [KID]: ["Deployed."], main: [call("Workflow", { name: "w" }), "Done."] };
  const deny = ["--disallowedTools", "Workflow(dep*)"];
  for (const start of [["workflow", "deploy"], ["workflow", ".claude/workflows/deploy.js"], ["-p", "/deploy"]]) {
    const ran = await flow(bench, turns, deny, start);
    assert.equal(ran.code, 2);
    assert.match(ran.stderr, /deploy\.js: denied by the rule Workflow\(dep\*\)/);
  }
  assert.equal((await flow(bench, turns, deny)).code, 3);
  const viaTool = await flow(bench, turns, [...deny, "--allowedTools", "Workflow"], ["-p", "Go."]);
  assert.deepEqual([viaTool.replies()[0].isError, viaTool.stateOf("0.1")], [true, {}]);
  assert.equal((await flow(bench, turns, ["--disallowedTools", "Workflow(other)"])).value, "Deployed.");
});

Deno.test("an error has its line whatever ends the lines", async () => {
  using bench = new Workbench();
  for (const end of ["\r\n", "\r"]) {
    bench.write({ ".claude/workflows/w.js": source("// A comment.\nnull.x;").replaceAll("\n", end) });
    assert.match((await flow(bench)).stderr, /w\.js:3: TypeError/);
  }
});

Deno.test("--args takes a number with an exponent", async () => {
  using bench = new Workbench();
  bench.write(script("return args;"));
  assert.equal((await flow(bench, {}, ["--args", "1e3"])).value, 1000);
});

Deno.test("a request for a workflow never reaches the model or another script instead", async () => {
  using bench = new Workbench();
  const ask = (args, options) => bench.cli([...args, ...bench.script({ main: ["Fine."] })], options);
  for (const name of ["sec.audit", "révision", "ci/check", "Code Review"]) {
    bench.write({ ".claude/workflows/x.js": source('return { approve: args !== "now" };', name) });
    assert.equal((await ask(["-p", `/${name} now`])).code, 1, name);
  }
  bench.write({ ".claude/workflows/x.js": source("const a = ;", "audit") }, script("return 1;"));
  assert.match((await ask(["-p", "/audit src"])).stderr, /x\.js:2: .*not valid JavaScript/);
  bench.write({ "kit/commands/w.md": "Say fine." });
  assert.equal((await ask(["-p", "/w", "--plugin-dir", "kit"])).stdout, "1\n");
  assert.equal((await ask(["workflow", "w", "--disallowedTools", "Workflow"])).code, 2);
  assert.match((await ask(["-p"], { stdin: "/w" })).stderr, /piped text names no command/);
});

Deno.test("an approval stands only if it is true, and came after every answer that was asked for", async () => {
  using bench = new Workbench();
  const ask = (more = "") => `agent("Judge.", { schema: { type: "object" }${more} })`;
  bench.write(script("return { approve: undefined };", "inner"));
  const early = /w\.js:2: .*approved without this agent's answer/;
  const cases = [
    [`await parallel([() => { ${ask()}; }]); return { approve: true };`, 3, early],
    [`const answer = ${ask()}; return { approve: answer.approve !== false };`, 3, early],
    [`let approve = true; ${ask()}.then((answer) => approve = answer.approve); return { approve };`, 3, early],
    [`${ask()}; await ${ask()}; await ${ask()}; return { approve: true };`, 3, early],
    [`return { approve: (await ${ask()}).aprove };`, 3, /approve must be true or false, not undefined/],
    [
      `const judge = async () => await ${ask()}; const answer = judge(); await ${ask()}; await ${ask()}; return { approve: answer.approve !== false };`,
      3,
      /never awaited/,
    ],
    [
      `const judge = async () => await ${ask()}; const answer = judge(); await ${ask()}; await ${ask()}; return { approve: !(await answer).approve };`,
      0,
    ],
    [`return await workflow("inner");`, 3, /approve must be true or false, not undefined/],
    [`return { approve: "false" };`, 3, /not "false"/],
    [`${ask()}; return { approve: false };`, 1],
    [`${ask(", optional: true")}; return { approve: true };`, 0],
    [`return { approve: !(await ${ask()}).approve };`, 0],
    [`await Promise.all([${ask()}, ${ask()}]); return { approve: true };`, 0],
  ];
  for (const [body, code, error] of cases) {
    bench.write(script(body));
    const ran = await flow(bench, { [KID]: [call("StructuredOutput", { approve: false })] });
    assert.equal(ran.code, code, `${body}\n${ran.stderr}`);
    if (error) assert.match(ran.result.errors[0], error);
  }
});

Deno.test("an option that was meant to restrict an agent fails the script, and any other is ignored", async () => {
  using bench = new Workbench();
  bench.write(script(`return await agent("Look.", { ...args, optional: true }).catch(() => "Caught.");`));
  const run = (options) => flow(bench, { [KID]: ["Seen."] }, ["--args", JSON.stringify(options)]);
  const cases = [
    [{ disalowedTools: ["Write"] }, 'no option "disalowedTools"; did you mean disallowedTools'],
    [{ allowedTools: ["Read"] }, "did you mean tools"],
    [{ subagent_type: "reviewer" }, "did you mean agentType"],
    [{ outputSchema: {} }, "did you mean schema"],
    [{ permissionMode: "plan" }, "set permissionMode in an agent's file"],
    [{ isolation: "Worktree" }, 'isolation must be "worktree"'],
  ];
  for (const [options, advice] of cases) {
    const ran = await run(options);
    assert.deepEqual([ran.code, ran.result.agents.length], [3, 1], advice);
    assert.match(ran.result.errors[0], new RegExp(`w.js:2: .*${advice}`));
  }
  assert.equal((await run({ colour: "red", maxTurns: null, readOnly: false })).value, "Seen.");
});
