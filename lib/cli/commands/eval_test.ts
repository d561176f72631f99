import assert from "node:assert/strict";
import { WAIVER_FILE } from "../../review/core/findings/waivers.ts";
import { agentFile, call, until, Workbench } from "../../testing/workbench.ts";

const PASS = call("StructuredOutput", { approve: true, findings: [] });
const finding = (line, severity = "important", note = "It truncates.") =>
  call("StructuredOutput", { approve: severity === "minor", findings: [{ file: "price.py", line, severity, note }] });
const ruling = (caught) => call("StructuredOutput", { caught, reason: "Compared." });
const price = (body) => `def total(x):\n    return ${body}\n${"# filler\n".repeat(20)}`;

const BUG = {
  name: "bug",
  base: "main~3",
  head: "main~2",
  expect: [{ file: "price.py", lines: [2, 2], note: "THE_LABEL" }],
};
const CLEAN = { name: "clean", base: "main~2", head: "main~1" };

/** A history of a bug, a clean change and the fix. `old` are files that the first commit has and the last one has not. */
function history(old = {}) {
  const w = new Workbench();
  w.write({ "price.py": price("round(x)"), "tax.py": "rate = 1\n" }, old);
  w.commit();
  w.write({ "price.py": price("int(x)") });
  w.sh("git commit -qam 'Speed up totals'; echo 'rate = 2' > tax.py; git commit -qam 'Raise the rate'");
  w.write({ "price.py": price("round(x)  # THE_FIX"), "../suite.yaml": { cases: [BUG, CLEAN] } });
  w.sh(`rm -f ${Object.keys(old).join(" ")}; git commit -qam THE_FIX`);
  return w;
}

async function evaluate(w, turns, ...flags) {
  const script = w.script(Array.isArray(turns) ? { "diff-reviewer": turns } : turns);
  const ran = await w.cli(["eval", "../suite.yaml", "--format", "json", ...script, ...flags]);
  return { ...ran, json: ran.stdout.startsWith("{") ? JSON.parse(ran.stdout) : undefined };
}

const firstRun = ({ json }) => json.cases[0].runs[0];
const journalOf = (ran) => Deno.readTextFileSync(firstRun(ran).journal);
const workspaceOf = (journal) => /"root":"([^"]+)"/.exec(journal)[1];

Deno.test("eval scores each case, and each review's journal replays and reports", async () => {
  using w = history();
  const ran = await evaluate(w, [finding(2)], "--repeat", "2");
  const { recall, false_blocks, flips, requests, scripted } = ran.json;
  assert.deepEqual([ran.code, recall, false_blocks, flips, requests, scripted], [0, 1, 1, 0, 4, true]);
  assert.equal(ran.stderr.trim().split("\n").length, 1, "one warning, and no progress");
  assert.equal((await w.cli(["replay", firstRun(ran).session_id])).code, 1);
  assert.match((await w.cli(["report", firstRun(ran).journal])).stdout, /It truncates/);
  assert.equal(w.sh("git status --short"), "");
  assert.throws(() => Deno.statSync(workspaceOf(journalOf(ran))));
});

Deno.test("a checkout that holds the temporary folder cannot be hidden, and eval says so", async () => {
  using w = history();
  w.sh("mkdir tmp");
  const args = ["eval", "../suite.yaml", "--filter", "clean", ...w.script({ "diff-reviewer": [PASS] })];
  const { code, stderr } = await w.spawn(args, { env: { ...w.env, TMPDIR: w.path("tmp") } }).done;
  assert.equal(code, 0, stderr);
  assert.match(stderr, /work holds the temporary folder/);
});

Deno.test("only a blocking finding within five lines catches a defect", async () => {
  using w = history();
  const recall = async (turn, ...flags) => (await evaluate(w, [turn], "--filter", "bug", ...flags)).json.recall;
  assert.deepEqual([await recall(finding(7)), await recall(finding(8)), await recall(finding(2, "minor"))], [1, 0, 0]);
  assert.equal(await recall(finding(2, "minor"), "--fail-on", "minor"), 1);
});

Deno.test("reviewers, settings and hooks are the checkout's, and none of the case's", async () => {
  const hook = (command) => ({ hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
  using w = history({
    ".claude/settings.json": hook("touch $HOME/old-hook"),
    "CLAUDE.md": "OLD_RULES",
    ...agentFile("mine", "", "OLD_PROMPT"),
  });
  w.write(agentFile("mine", "", "NEW_PROMPT"), {
    "CLAUDE.md": "NEW_RULES",
    ".claude/settings.json": { ...hook("touch ../new-hook"), deputy: { review: { reviewers: ["mine"] } } },
  });
  const ran = await evaluate(w, { mine: [PASS] });
  assert.equal(ran.code, 0, ran.stderr);
  assert.match(journalOf(ran), /NEW_PROMPT[^]*NEW_RULES|NEW_RULES[^]*NEW_PROMPT/);
  assert.doesNotMatch(journalOf(ran), /OLD_RULES|OLD_PROMPT|old-hook/);
  assert.ok(w.has("../new-hook"));
  assert.match(
    journalOf(await evaluate(w, { mine: [PASS] }, "--config-ref", "main~3", "--reviewers", "mine")),
    /OLD_PROMPT/,
  );
});

Deno.test("the export has the commit messages, and no later commit or label", async () => {
  using w = history({ "suite.yaml": "# THE_LABEL\n" });
  w.write({ "suite.yaml": { cases: [BUG] } });
  const command = `git cat-file --batch-all-objects --batch > ${w.path("../objects")}`;
  const settings = {
    permissions: { allow: ["Read"] },
    hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] },
  };
  const looks = [
    call("Read", { file_path: w.path("price.py") }),
    call("Grep", { pattern: "THE", path: w.path(".."), output_mode: "content" }),
  ];
  const script = w.script({ "diff-reviewer": [...looks, PASS] });
  const ran = await w.cli([
    "eval",
    "suite.yaml",
    "--format",
    "json",
    "--settings",
    JSON.stringify(settings),
    ...script,
  ]);
  const journal = journalOf({ json: JSON.parse(ran.stdout) });
  assert.match(journal, /Speed up totals/);
  assert.match(w.read("../objects"), /return int/);
  assert.doesNotMatch(journal + w.read("../objects"), /THE_FIX|THE_LABEL|Raise the rate/);
});

Deno.test("a rule on a full path in the checkout holds in the export", async () => {
  using w = history({ "secret.txt": "THE_SECRET" });
  const turns = [call("Read", { file_path: "secret.txt" }), PASS];
  assert.match(journalOf(await evaluate(w, turns, "--filter", "bug")), /THE_SECRET/);
  const rule = `Read(/${w.path("secret.txt")})`;
  assert.doesNotMatch(journalOf(await evaluate(w, turns, "--filter", "bug", "--disallowedTools", rule)), /THE_SECRET/);
});

Deno.test("a case may be two folders, or lie in another repository", async () => {
  using w = history();
  const folders = { name: "folders", before: "c/before", after: "c/after", message: "THE_MESSAGE", expect: BUG.expect };
  w.write({
    "../c/before/price.py": price("round(x)"),
    "../c/after/price.py": price("int(x)"),
    "../suite.yaml": { cases: [folders, { ...BUG, repo: w.path(".") }] },
  });
  const ran = await evaluate(w, [finding(2)], "--cwd", "../c", "--record", "../journals");
  assert.deepEqual([ran.code, ran.json.recall], [0, 1]);
  assert.match(w.read("../journals/1-folders-1.jsonl"), /THE_MESSAGE/);
});

Deno.test("a judge decides in place of nearness, and one that fails leaves the review unfinished", async () => {
  using w = history();
  const judged = (line, turns) =>
    evaluate(w, { "diff-reviewer": [finding(line)], "eval-judge": turns }, "--judge", "haiku", "--filter", "bug");
  const far = await judged(20, [ruling(true)]);
  assert.deepEqual([far.code, far.json.recall, far.json.requests], [0, 1, 2]);
  const { journal } = firstRun(far).judge;
  assert.match(Deno.readTextFileSync(journal), /THE_LABEL[^]*"model":"claude-haiku/);
  assert.deepEqual([(await w.cli(["replay", journal])).code, (await w.cli(["report", journal])).code], [0, 0]);
  assert.equal((await judged(2, [ruling(false)])).json.recall, 0);
  const failed = await judged(2, [{ error: 400 }]);
  assert.deepEqual([failed.code, failed.json.recall, failed.json.unfinished], [3, null, 1]);
});

Deno.test("one budget covers all reviews and judges", async () => {
  using w = history();
  const turns = {
    "diff-reviewer": [{ ...finding(2), outputTokens: 2000 }],
    "eval-judge": [{ ...ruling(true), outputTokens: 2000 }],
  };
  const { code, json } = await evaluate(w, turns, "--repeat", "5", "--judge", "sonnet", "--max-budget-usd", "0.15");
  assert.deepEqual([code, json.recall], [3, 1]);
  assert.ok(json.cost_usd > 0.1 && json.cost_usd <= 0.15, json.cost_usd);
  assert.match(json.cases[1].runs[4].error, /budget/);
});

Deno.test("a baseline fails a worse result, within its tolerance", async () => {
  using w = history();
  await evaluate(w, [finding(2)], "--out", "json=../before.json");
  const worse = await evaluate(w, [PASS], "--baseline", "../before.json", "--format", "text");
  assert.equal(worse.code, 1);
  assert.match(worse.stdout, /Worse: bug, recall from 100% to 0%\.\n +Better: clean/);
  assert.equal((await evaluate(w, [PASS], "--baseline", "../before.json", "--tolerance", "1")).code, 0);
  assert.equal((await evaluate(w, [PASS], "--baseline", "../before.json", "--filter", "clean")).code, 0);
  assert.equal((await evaluate(w, [], "--baseline", "../before.json")).code, 3);
});

Deno.test("merge joins the shards of an eval, and misses none in silence", async () => {
  using w = history();
  for (const i of [1, 2, 3]) {
    assert.equal((await evaluate(w, [PASS], "--shard", `${i}/3`, "--out", `json=../${i}`)).code, 0);
  }
  const merged = await w.cli(["merge", "../1", "../2", "../3", "--format", "json"]);
  assert.deepEqual(JSON.parse(merged.stdout).cases.map(({ name }) => name), ["bug", "clean"]);
  const partial = await w.cli(["merge", "../1", "../3"]);
  assert.deepEqual([merged.code, partial.code, /missing.*clean/.test(partial.stderr)], [0, 3, true]);
  await evaluate(w, [finding(2)], "--out", "json=../before.json");
  assert.equal((await w.cli(["merge", "../1", "../2", "../3", "--baseline", "../before.json"])).code, 1);
});

Deno.test("merge refuses the shards of other reviewers or models, but not those of another checkout", async () => {
  using w = history();
  using elsewhere = history();
  const shard = async (bench, index, ...flags) => {
    const turns = { mine: [PASS], "diff-reviewer": [PASS] };
    const { stdout } = await evaluate(bench, turns, "--shard", `${index}/2`, "--reviewers", "mine", ...flags);
    w.write({ [`../${index}`]: stdout });
  };
  for (const bench of [w, elsewhere]) {
    bench.write(agentFile("mine", "memory: project"), { "CLAUDE.md": "See @notes.md", "notes.md": "Round." });
    bench.write({ ".claude/agent-memory/mine/MEMORY.md": "Prices are whole." });
  }
  const merge = () => w.cli(["merge", "../1", "../2"]);
  await shard(w, 1);
  await shard(elsewhere, 2);
  const same = await merge();
  assert.equal(same.code, 0, same.stderr);
  for (const flags of [["--model", "haiku"], ["--reviewers", "diff-reviewer"], ["--fail-on", "minor"]]) {
    await shard(w, 2, ...flags);
    const { code, stderr } = await merge();
    assert.deepEqual([code, /differ in the reviewer/.test(stderr)], [2, true], flags.join(" "));
  }
});

Deno.test("merge refuses an eval's shard that is given twice, was run otherwise or would be scored again", async () => {
  using w = history();
  await evaluate(w, [PASS], "--shard", "1/2", "--out", "json=../1", "--out", "json=../again");
  await evaluate(w, [PASS], "--shard", "2/2", "--out", "json=../2");
  await evaluate(w, [PASS], "--shard", "2/2", "--repeat", "2", "--out", "json=../repeated");
  const rows = [
    [["../1", "../2", "../again"], /shard 1 is given twice/],
    [["../1", "../repeated"], /differ in suite, --filter, --repeat/],
    [["../1", "../2", "--fail-on", "minor"], /scored already/],
    [["../1", "../2", "--format", "sarif"], /an eval is shown as/],
  ];
  for (const [args, cause] of rows) {
    const { code, stderr } = await w.cli(["merge", ...args]);
    assert.match(stderr, cause);
    assert.equal(code, 2);
  }
});

Deno.test("names and notes stay text in the page and in Markdown", async () => {
  using w = history();
  w.write({ "../suite.yaml": { cases: [{ ...BUG, name: "<img>|x" }] } });
  await evaluate(w, [finding(2, "critical", "<script>")], "--out", "html=../page", "--out", "markdown=../md");
  assert.match(w.read("../page"), /href="#case-1">&lt;img&gt;\|x<[^]*id="case-1"[^]*&lt;script&gt;/);
  assert.equal(w.read("../md").trimEnd().split("\n").at(-1).split(/(?<!\\)\|/).length, 9);
});

Deno.test("bad input is refused with its place, before any review", async () => {
  using w = history();
  w.write({ "../broken.json": '{"type": "eval"}', "../other.json": "{}" });
  const second = (lines) =>
    `cases:\n  - { name: a, base: main~1, head: main }\n  - name: b\n${lines.map((line) => `    ${line}\n`).join("")}`;
  const good = ["base: main~3", "head: main~2"];
  const table = [
    [second(["base: 0123e45", "head: main"]), [], /:4: cases.1.base is "0123e45", which is no commit/],
    [second(["base: main", "head: main~1"]), [], /:5: .*changes nothing/],
    [second(["base: main"]), [], /:3: cases.1.head is missing/],
    [
      second([...good, "expect:", "  - { file: price.py, lines: 2, also: [{ file: prize.py, lines: 2 }] }"]),
      [],
      /:7: .*also.0.file is "prize.py", which this case does not have/,
    ],
    [second([...good, "expects: []"]), [], /:6: .*not a known key/],
    [second([...good, "expect:"]), [], /:6: .*leave it out/],
    [second([...good, "expect: [{ file: prize.py, lines: 2 }]"]), [], /:6: .*does not have/],
    [second([...good, "expect: [{ file: price.py, lines: [3, 2] }]"]), [], /:6: .*before it starts/],
    [second([...good, "expect: [{ file: price.py, lines: 99 }]"]), [], /:6: .*past the end/],
    [second(good).replace("name: b", "name: a"), [], /:3: .*earlier case/],
    ["cases: []", [], /at least one/],
    [second(good), ["--filter", "none"], /no case/],
    [second(good), ["--baseline", "../broken.json"], /broken.json:1: suite is missing/],
    [second(good), ["--baseline", "../other.json"], /not a result/],
    [second(good), ["--tolerance", "0.1"], /needs --baseline/],
    [second(good), ["--reviewers", "nobody"], /no agent "nobody"/],
    [second(good), ["--judge", "unpriced", "--max-budget-usd", "1"], /--judge: unpriced has no price/],
    [second(good), ["--base", "main"], /does not take --base/],
    [second(good), ["--dry-run"], /does not take --dry-run/],
    [second(good), ["--bundled"], /not both/],
    [second(good), ["--session-id", crypto.randomUUID()], /does not take --session-id/],
    [second(good), ["--reuse", "run.jsonl"], /does not take --reuse/],
    [second(good), ["--repeat", "100000"], /--repeat must be at most/],
    ["# Nothing yet.", [], /the suite is empty/],
  ];
  for (const [suite, flags, message] of table) {
    w.write({ "../suite.yaml": suite });
    const { code, stderr } = await evaluate(w, [PASS], "--record", "../journals", ...flags);
    assert.match(stderr, message);
    assert.deepEqual([code, w.has("../journals")], [2, false]);
  }
});

Deno.test("a signal ends the eval, removes the export, and keeps what was measured", async () => {
  using w = history();
  const script = w.script({ "diff-reviewer": [{ ...PASS, delayMs: 60_000 }] });
  const { child, done } = w.spawn(["eval", "../suite.yaml", "--format", "json", "--record", "../journals", ...script]);
  const journal = "../journals/1-bug-1.jsonl";
  await until(() => w.has(journal) && w.read(journal).includes('"model"'));
  child.kill("SIGTERM");
  const { code, stdout } = await done;
  assert.deepEqual([code, JSON.parse(stdout).unfinished], [143, 2]);
  assert.throws(() => Deno.statSync(workspaceOf(w.read(journal))));
});

Deno.test("--bundled runs the 16 built-in cases", async () => {
  using w = new Workbench();
  const { code, stdout } = await w.cli([
    "eval",
    "--bundled",
    "--shard",
    "1/8",
    "--format",
    "json",
    ...w.script({ "diff-reviewer": [PASS] }),
  ]);
  const { suite, cases, requests } = JSON.parse(stdout);
  assert.deepEqual([suite.names.length, cases.length], [16, 2]);
  assert.deepEqual([code, requests], [0, cases.length]);
});

Deno.test("from a folder of a linked worktree, that folder's agents review the whole change", async () => {
  using w = history();
  w.sh("git worktree add -q ../linked");
  w.write({ "../linked/new/.claude/agents/mine.md": Object.values(agentFile("mine"))[0] });
  const ran = await evaluate(w, { mine: [finding(2)] }, "--cwd", "../linked/new", "--reviewers", "mine");
  assert.deepEqual([ran.code, ran.json?.recall], [0, 1], ran.stderr);
});

Deno.test("a partial clone that lacks a case's files is refused", async () => {
  using w = history();
  w.sh('git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" ../partial');
  const { code, stderr } = await evaluate(w, [PASS], "--cwd", "../partial");
  assert.deepEqual([code, /partial clone/.test(stderr)], [2, true]);
});

Deno.test("the checkout's waivers count", async () => {
  using w = history();
  const { id } = firstRun(await evaluate(w, [finding(2)], "--filter", "bug")).findings[0];
  w.write({ [WAIVER_FILE]: [{ id, reason: "Known.", by: "the team" }] });
  assert.equal((await evaluate(w, [finding(2)], "--filter", "bug")).json.recall, 0);
});

Deno.test("the budget keeps back what a cut-off request may have cost", async () => {
  using w = history();
  const { json } = await evaluate(w, [{ ...PASS, delayMs: 60_000 }], "--timeout", "0.5", "--max-budget-usd", "1");
  const budgets = json.cases.map(({ runs }) =>
    Number(/"maxBudgetUsd":([\d.]+)/.exec(Deno.readTextFileSync(runs[0].journal))[1])
  );
  assert.deepEqual([json.cost_usd, json.unfinished, budgets[0], budgets[1] < 1], [0, 2, 1, true]);
});
