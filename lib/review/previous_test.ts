import assert from "node:assert/strict";
import { agentFile, call, scripted, Workbench } from "../testing/workbench.ts";

const LAST = "../last.json";
const finding = (more) => ({ file: "price.py", line: 2, severity: "important", note: "Rounds down.", ...more });
const verdict = (approve, findings = [], fixed) => [
  call("StructuredOutput", { approve, findings, ...fixed && { fixed } }),
];
const APPROVES = { a: verdict(true) };
const BLOCKS = { a: verdict(false, [finding()]) };
const ruling = (upheld) => ({ "finding-verifier": [call("StructuredOutput", { upheld, reason: "x is whole." })] });

/** A branch that changes price.py and tax.py, with the reviewers a, b and c on main. */
function change(...files) {
  const bench = new Workbench();
  const base = { "price.py": "def total(x):\n  return round(x)\n", "tax.py": "RATE = 1\n" };
  bench.write(agentFile("a"), agentFile("b"), agentFile("c"), base, ...files);
  bench.commit();
  bench.sh("git checkout -qb topic");
  push(bench, { "price.py": "def total(x):\n  return int(x)\n", "tax.py": "RATE = 2\n" });
  return bench;
}

function push(bench, files) {
  bench.write(files);
  bench.commit();
}

function changeBase(bench, files) {
  bench.sh("git checkout -q main");
  push(bench, files);
  bench.sh("git checkout -q topic");
}

/** Runs the reviewers that `script` names. `briefs` are their first messages, and `sent` the files in each one's diff. */
async function review(bench, script, flags = [], last = LAST) {
  const reviewers = Object.keys(script).filter((name) => name !== "finding-verifier").join();
  const ran = scripted(
    await bench.cli([
      ...["review", "--base", "main", "--reviewers", reviewers, "--previous", last, "--out", `json=${last}`],
      ...["--output-format", "stream-json", ...bench.script(script), ...flags],
    ]),
  );
  const messages = ran.events.filter(({ type }) => type === "user");
  const briefs = [...Map.groupBy(messages, (event) => event.agent_id).values()]
    .map(([{ message }]) => message.content.map(({ text }) => text).join("\n"));
  const sent = briefs.map((brief) => [...brief.matchAll(/diff --git \S+ b\/(\S+)/g)].map(([, path]) => path));
  const statuses = ran.result.review.set_aside?.map(({ status }) => status);
  return { ...ran, ...ran.result.review, briefs, sent, statuses };
}

const BOTH = ["price.py", "tax.py"];

Deno.test("a finding is shown after a push, and closes only when the verdict lists it", async () => {
  using bench = change();
  const [{ id }] = (await review(bench, BLOCKS)).findings;
  const again = await review(bench, { a: verdict(true, [], [id]) });
  assert.deepEqual([again.code, again.sent, again.result.total_cost_usd], [1, [], 0]);

  push(bench, { "price.py": `# fixed: [${id}]\ndef total(x):\n  return int(x)\n` });
  const silent = await review(bench, APPROVES);
  assert.deepEqual([silent.code, silent.sent], [1, [["price.py"]]]);
  assert.deepEqual([silent.findings[0].id, silent.findings[0].line], [id, 3]);

  push(bench, { "tax.py": "RATE = 3\n" });
  const fixed = await review(bench, { a: verdict(true, [], [id]) });
  assert.match(fixed.briefs[0], new RegExp(`"id":"${id}","file":"price.py","line":3`));
  assert.deepEqual([fixed.code, fixed.sent, fixed.statuses], [0, [["tax.py"]], ["fixed"]]);
});

Deno.test("a finding follows a renamed file, and its reviewer is asked when the file leaves the change", async () => {
  using bench = change();
  const [{ id }] = (await review(bench, BLOCKS)).findings;
  bench.sh("git mv price.py cost.py; git commit -qm rename");
  const renamed = await review(bench, APPROVES);
  assert.deepEqual([renamed.code, renamed.findings.length], [1, 1]);
  bench.sh("git rm -q cost.py; git checkout -q main price.py; git commit -qm undo");
  const undone = await review(bench, { a: verdict(true, [], [id]) });
  assert.deepEqual([undone.code, undone.sent, undone.statuses], [0, [[]], ["fixed"]]);
  assert.match(undone.briefs[0], /\+ {2}return int\(x\)/);
});

Deno.test("a run that failed halfway pays only for the rest, and one that never began loses nothing", async () => {
  using bench = change();
  assert.equal((await review(bench, { ...BLOCKS, b: [{ error: 400 }] })).code, 3);
  const early = ["review", "--base", "main", "--previous", LAST, "--out", `json=${LAST}`];
  for (const fault of [["--reviewers", "nobody"], ["--no-such-flag"]]) {
    assert.equal((await bench.cli([...early, ...fault])).code, 2);
    assert.equal(JSON.parse(bench.read(LAST)).is_error, true);
  }
  const rest = await review(bench, { ...APPROVES, b: verdict(true) });
  assert.deepEqual([rest.code, rest.sent, rest.findings[0].reviewers], [1, [BOTH], ["a"]]);
  assert.match(rest.briefs[0], /You are b\./);
});

Deno.test("a rejection with nothing that blocks becomes a finding, which is waived or closed like any other", async () => {
  using bench = change();
  const [{ id, file, line, severity }] = (await review(bench, { a: verdict(false) })).findings;
  assert.deepEqual([file, line, severity], ["price.py", 2, "important"]);
  bench.write({ "../waivers.yaml": [{ id, by: "billing", reason: "Amounts are whole." }] });
  assert.equal((await review(bench, APPROVES, ["--waivers", "../waivers.yaml"])).code, 0);
  push(bench, { "tax.py": "RATE = 3\n" });
  assert.equal((await review(bench, APPROVES)).code, 1);
  push(bench, { "tax.py": "RATE = 4\n" });
  assert.equal((await review(bench, { a: verdict(true, [], [id]) })).code, 0);
  const advisory = await review(bench, { a: verdict(false) }, ["--fail-on", "none"], "../advice.json");
  assert.deepEqual([advisory.code, advisory.findings], [0, []]);
});

Deno.test("a force-push back to a blocked change is blocked again, whatever the reviewer now says", async () => {
  using bench = change();
  const [{ id }] = (await review(bench, BLOCKS)).findings;
  const FIXES = { a: verdict(true, [], [id]) };
  push(bench, { "price.py": "def total(x):\n  return round(x, 2)\n" });
  assert.equal((await review(bench, FIXES)).code, 0);
  bench.sh("git reset -q --hard HEAD^");
  const back = await review(bench, FIXES);
  assert.deepEqual([back.code, back.findings.map((one) => one.id)], [1, [id]]);
});

Deno.test("a waiver follows its title to an edited line, and does not cover a graver finding there", async () => {
  using bench = change();
  const titled = (more) => ({ a: verdict(false, [finding({ title: "Rounds down", ...more })]) });
  const [{ id }] = (await review(bench, titled())).findings;
  bench.write({ "../waivers.yaml": [{ id, by: "billing", reason: "Amounts are whole." }] });
  const flags = ["--waivers", "../waivers.yaml"];
  push(bench, { "price.py": "# Prices.\ndef total(x):\n  return int(x) + 0\n" });
  const same = await review(bench, titled({ line: 2, end_line: 3, note: "Loses cents." }), flags);
  assert.deepEqual([same.code, same.set_aside.map((one) => one.id)], [0, [id]]);
  assert.match(same.briefs[0], /"waiver":"Amounts are whole\."/);
  push(bench, { "price.py": "# Prices.\ndef total(x):\n  return int(x) + 0\n# End.\n" });
  const graver = await review(bench, titled({ line: 3, severity: "critical" }), flags);
  assert.deepEqual([graver.code, graver.findings.map((one) => one.id === id)], [1, [false]]);
});

Deno.test("another definition, model, guideline or threshold sends files again, and closes nothing", async () => {
  using bench = change();
  await review(bench, BLOCKS);
  const flags = [];
  for (
    const [name, alter] of Object.entries({
      definition: () => changeBase(bench, agentFile("a", "", "Be strict.")),
      guideline: () => changeBase(bench, { "REVIEW.md": "Money is whole cents.\n" }),
      model: () => flags.push("--model", "opus"),
      threshold: () => flags.push("--fail-on", "minor"),
    })
  ) {
    alter();
    const { code, sent } = await review(bench, APPROVES, flags);
    assert.deepEqual([code, sent], [1, [BOTH]], name);
  }
  assert.deepEqual((await review(bench, APPROVES, flags)).sent, []);
});

Deno.test("a folder's guideline sends only that folder's files again", async () => {
  using bench = change();
  push(bench, { "ui/page.py": "TITLE = 1\n" });
  await review(bench, APPROVES);
  changeBase(bench, { "ui/REVIEW.md": "Titles are text.\n" });
  assert.deepEqual((await review(bench, APPROVES)).sent, [["ui/page.py"]]);
});

Deno.test("a waiver that is added, expires or is removed counts at once, at no cost", async () => {
  using bench = change();
  const [{ id }] = (await review(bench, BLOCKS)).findings;
  const waiver = { id, by: "billing", reason: "Amounts are whole." };
  for (const [waivers, code] of [[[waiver], 0], [[{ ...waiver, expires: "2020-01-01" }], 1], [[waiver], 0], [[], 1]]) {
    bench.write({ "../waivers.yaml": waivers });
    const ran = await review(bench, APPROVES, ["--waivers", "../waivers.yaml"]);
    assert.deepEqual([ran.code, ran.sent, ran.statuses], [code, [], code ? [] : ["waived"]]);
  }
});

Deno.test("a finding that was waived during a push is open again once its waiver goes", async () => {
  using bench = change();
  const [{ id }] = (await review(bench, BLOCKS)).findings;
  bench.write({ "../waivers.yaml": [{ id, by: "billing", reason: "Amounts are whole." }] });
  push(bench, { "price.py": "# Prices.\ndef total(x):\n  return int(x)\n" });
  assert.equal((await review(bench, APPROVES, ["--waivers", "../waivers.yaml"])).code, 0);
  const { code, findings } = await review(bench, APPROVES);
  assert.deepEqual([code, findings[0].id, findings[0].line], [1, id, 3]);
});

Deno.test("a finding that is said again on an edited line keeps its id, but not its waiver", async () => {
  using bench = change();
  const [{ id }] = (await review(bench, BLOCKS)).findings;
  push(bench, { "price.py": "def total(x):\n  return int(x) + 0\n" });
  assert.deepEqual((await review(bench, BLOCKS)).findings.map((one) => one.id), [id]);
  bench.write({ "../waivers.yaml": [{ id, by: "billing", reason: "Amounts are whole." }] });
  push(bench, { "price.py": "def total(x):\n  return int(x / 2)\n" });
  for (const script of [BLOCKS, APPROVES]) {
    const { code, findings, statuses } = await review(bench, script, ["--waivers", "../waivers.yaml"]);
    assert.deepEqual([code, findings.length, statuses], [1, 1, ["waived"]]);
  }
});

Deno.test("a finding that the verifier upheld, or failed on, is not verified again", async () => {
  for (const first of [ruling(true), { "finding-verifier": [{ error: 400 }] }]) {
    using bench = change();
    assert.equal((await review(bench, { ...BLOCKS, ...first }, ["--verify"])).code, 1);
    const again = await review(bench, { ...BLOCKS, ...ruling(false) }, ["--verify"]);
    assert.deepEqual([again.code, again.sent], [1, []]);
    push(bench, { "price.py": "def total(x):\n  return int(x)\n# End.\n" });
    assert.equal((await review(bench, { ...BLOCKS, ...ruling(false) }, ["--verify"])).code, 1);
  }
});

Deno.test("a refutation carries over while the verifier is on", async () => {
  using bench = change();
  await review(bench, { ...BLOCKS, ...ruling(false) }, ["--verify"]);
  const again = await review(bench, { ...BLOCKS, ...ruling(true) }, ["--verify"]);
  assert.deepEqual([again.code, again.sent, again.statuses], [0, [], ["refuted"]]);
  const off = await review(bench, APPROVES);
  assert.deepEqual([off.code, off.sent, off.statuses], [1, [], []]);
});

Deno.test("a refuted finding that is reported again after a push is verified again", async () => {
  using bench = change();
  await review(bench, { ...BLOCKS, ...ruling(false) }, ["--verify"]);
  push(bench, { "price.py": "def total(x):\n  return int(x)\ntotal(0.5)\n" });
  assert.equal((await review(bench, { ...BLOCKS, ...ruling(true) }, ["--verify"])).code, 1);
});

Deno.test("each shard re-runs for nothing from its own result", async () => {
  using bench = change();
  const large = "x = 'a line that takes up room in a part'\n".repeat(3000);
  push(bench, { "one/large.py": large, "two/large.py": large });
  for (const index of [1, 2]) {
    const run = (script) => review(bench, script, ["--shard", `${index}/2`], `../shard${index}.json`);
    const [first, again] = [await run({ a: verdict(false) }), await run(APPROVES)];
    assert.deepEqual([first.sent.length, again.sent, again.code], [1, [], 1]);
  }
});

Deno.test("a missing or unusable file means a full review, with a note", async () => {
  using bench = change();
  assert.match((await review(bench, APPROVES)).stderr, /last\.json does not exist, so the whole change is reviewed/);
  const good = bench.read(LAST);
  const { progress, ...older } = JSON.parse(good).review;
  const resultWith = (review) => ({ type: "result", review });
  const newer = resultWith({ progress: { ...progress, format: 3 } });
  const damaged = resultWith({ progress: { ...progress, files: [{ ...progress.files[0], edits: "////" }] } });
  for (
    const content of ["", "null", "[]", damaged, good.slice(0, 200), resultWith(older), newer, new Uint8Array([0, 255])]
  ) {
    bench.write({ [LAST]: content });
    const { code, sent, stderr } = await review(bench, APPROVES);
    assert.deepEqual([code, sent], [0, [BOTH]]);
    assert.match(stderr, /--previous: .*last\.json[^]*so the whole change is reviewed/);
  }
  bench.write({ [LAST]: `\uFEFF${good.replaceAll("\n", "\r\n")}` });
  assert.deepEqual((await review(bench, APPROVES)).sent, []);
});

Deno.test("a result that the change brings with it, or another pull request's, is not used", async () => {
  using bench = change();
  bench.env.CI_MERGE_REQUEST_IID = "1";
  await review(bench, APPROVES);
  bench.env.CI_MERGE_REQUEST_IID = "2";
  const foreign = await review(bench, APPROVES);
  assert.deepEqual(foreign.sent, [BOTH]);
  assert.match(foreign.stderr, /another pull request/);

  push(bench, { "last.json": bench.read(LAST) });
  const planted = await review(bench, BLOCKS, [], "last.json");
  assert.equal(planted.code, 1);
  assert.match(planted.stderr, /last\.json is part of the change/);
});

Deno.test("a push to one file of 1,000 sends each of three reviewers only that file", async () => {
  using bench = change();
  const text = (i) => `value_${i} = "a line that takes up room in a part"\n`.repeat(5);
  push(bench, Object.fromEntries(Array.from({ length: 998 }, (_, i) => [`d${i % 20}/f${i}.py`, text(i)])));
  const all = { a: verdict(true), b: verdict(true), c: verdict(true) };
  const first = await review(bench, all);
  assert.deepEqual([first.code, first.sent.flat().length, first.total_parts > 1], [0, 3000, true]);
  push(bench, { "d7/f7.py": text(7).repeat(40) });
  const next = await review(bench, all);
  assert.deepEqual([next.code, next.sent], [0, Array(3).fill(["d7/f7.py"])]);
});

Deno.test("a run that fails early hands on nothing from a result that the change brings with it", async () => {
  using bench = change();
  await review(bench, APPROVES);
  push(bench, { "kept/last.json": bench.read(LAST) });
  bench.sh("ln -s .. up; git add up; git commit -qm link");
  for (const planted of ["kept/last.json", "up/last.json"]) {
    for (const fault of [["--base", "nowhere"], ["--base", "main", "--no-such-flag"]]) {
      bench.write({ "../next.json": "an older result" });
      const { code } = await bench.cli(["review", "--previous", planted, "--out", "json=../next.json", ...fault]);
      assert.deepEqual([code, bench.read("../next.json")], [2, ""]);
    }
  }
});

Deno.test("an untracked result in the checkout is handed on, but beside a patch only what blocks", async () => {
  using bench = change();
  await review(bench, BLOCKS, [], "last.json");
  const handedOn = async (...flags) => {
    assert.equal((await bench.cli(["review", "--previous", "last.json", "--out", "json=last.json", ...flags])).code, 2);
    const { reviewers, findings } = JSON.parse(bench.read("last.json")).review.progress;
    return [reviewers[0].finished.length, findings.length];
  };
  assert.deepEqual(await handedOn("--base", "nowhere"), [2, 1]);
  assert.deepEqual(await handedOn("--diff", "missing.patch"), [0, 1]);
});

Deno.test("a leaked secret stays open while its line is there, and is then fixed until the next push", async () => {
  using bench = change();
  const secret = "dummy-value-of-a-deploy-token";
  bench.env.DEPLOY_TOKEN = secret;
  push(bench, { "tax.py": `RATE = 2\nTOKEN = "${secret}"\n` });
  const [{ id }] = (await review(bench, APPROVES)).findings;
  assert.equal(bench.read(LAST).includes(secret), false);

  delete bench.env.DEPLOY_TOKEN;
  push(bench, { "tax.py": `# Tax.\nRATE = 2\nTOKEN = "${secret}"\n` });
  const unaware = await review(bench, APPROVES);
  assert.deepEqual([unaware.code, unaware.findings.map((one) => [one.id, one.line])], [1, [[id, 3]]]);

  push(bench, { "tax.py": "RATE = 2\n" });
  for (const _ of ["the push", "a re-run"]) {
    const { code, set_aside } = await review(bench, APPROVES);
    assert.deepEqual([code, set_aside.map((one) => [one.id, one.status])], [0, [[id, "fixed"]]]);
  }
  push(bench, { "tax.py": "RATE = 3\n" });
  assert.deepEqual((await review(bench, APPROVES)).statuses, []);
});

Deno.test("a committed secret keeps its id when the work tree undoes it, and is fixed once that is committed", async () => {
  using bench = change();
  bench.env.DEPLOY_TOKEN = "dummy-value-of-a-deploy-token";
  push(bench, { "tax.py": `RATE = 2\nTOKEN = "${bench.env.DEPLOY_TOKEN}"\n` });
  const [{ id }] = (await review(bench, APPROVES)).findings;
  bench.write({ "tax.py": "RATE = 2\nTOKEN = None\n" });
  assert.deepEqual((await review(bench, APPROVES)).findings.map((one) => one.id), [id]);
  bench.commit();
  const { code, statuses } = await review(bench, APPROVES);
  assert.deepEqual([code, statuses], [0, ["fixed"]]);
});

Deno.test("a shard keeps its finding when a new shard takes over the file, and warns when one is gone", async () => {
  using bench = change();
  const large = "x = 'a line that takes up room in a part'\n".repeat(3000);
  push(bench, { "a/large.py": large, "b/large.py": large, "c/large.py": large });
  const first = await review(bench, { a: verdict(false, [finding({ file: "c/large.py" })]) }, ["--shard", "1/2"]);
  const more = await review(bench, APPROVES, ["--shard", "1/3"]);
  assert.deepEqual([more.code, more.findings.map(({ id }) => id)], [1, [first.findings[0].id]]);
  assert.match((await review(bench, APPROVES, ["--shard", "1/2"])).stderr, /is one shard of 3, and may lack/);
});

Deno.test("a finding of two reviewers lifts both rejections when it is waived or refuted", async () => {
  using bench = change();
  const both = { ...BLOCKS, b: BLOCKS.a };
  const [{ id }] = (await review(bench, both, [], "../first.json")).findings;
  bench.write({ "../waivers.yaml": [{ id, by: "billing", reason: "Amounts are whole." }] });
  for (const [status, flags] of [["waived", ["--waivers", "../waivers.yaml"]], ["refuted", ["--verify"]]]) {
    for (const _ of ["the first run", "a re-run"]) {
      const ran = await review(bench, { ...both, ...ruling(false) }, flags, `../${status}.json`);
      assert.deepEqual([ran.code, ran.rejected_by, ran.statuses], [0, [], [status]]);
    }
  }
});

Deno.test("repeating one of two findings on a line leaves the other open", async () => {
  using bench = change();
  await review(bench, { a: verdict(false, [finding(), finding({ note: "Fails on None." })]) });
  push(bench, { "price.py": "def total(x):\n  return int(x)\n# End.\n" });
  assert.deepEqual((await review(bench, BLOCKS)).findings.map(({ note }) => note), ["Fails on None.", "Rounds down."]);
});

Deno.test("a merged finding's waiver covers a repeat by its second reviewer only on an unedited line", async () => {
  using bench = change();
  const [{ id }] = (await review(bench, { ...BLOCKS, b: BLOCKS.a })).findings;
  bench.write({ "../waivers.yaml": [{ id, by: "billing", reason: "Amounts are whole." }] });
  const codeOf = async (b) => (await review(bench, { ...APPROVES, b }, ["--waivers", "../waivers.yaml"])).code;
  push(bench, { "price.py": "def total(x):\n  return int(x)\n# End.\n" });
  assert.equal(await codeOf(BLOCKS.a), 0);
  push(bench, { "price.py": "def total(x):\n  return int(x / 2)\n" });
  assert.deepEqual([await codeOf(BLOCKS.a), await codeOf(APPROVES.a)], [1, 1]);
});

Deno.test("a merged finding that was refuted is verified again when its second reviewer repeats it", async () => {
  using bench = change();
  await review(bench, { ...BLOCKS, b: BLOCKS.a, ...ruling(false) }, ["--verify"]);
  push(bench, { "price.py": "def total(x):\n  return int(x)\ntotal(0.5)\n" });
  assert.equal((await review(bench, { ...APPROVES, b: BLOCKS.a, ...ruling(true) }, ["--verify"])).code, 1);
});

Deno.test("the finding and the bare rejection that version 0.2 stored still block, and close when fixed", async () => {
  using bench = change();
  const stored = Deno.readTextFileSync(new URL("../../testdata/results/progress1.json", import.meta.url));
  bench.write({ [LAST]: stored });
  const { code, findings } = await review(bench, { ...APPROVES, b: APPROVES.a });
  assert.deepEqual([code, findings.flatMap(({ reviewers }) => reviewers).sort()], [1, ["a", "b"]]);
  assert.ok(findings.some(({ id }) => id === JSON.parse(stored).review.findings[0].id));
  push(bench, { "price.py": "def total(x):\n  return round(x, 2)\n" });
  const fixes = verdict(true, [], findings.map(({ id }) => id));
  assert.equal((await review(bench, { a: fixes, b: fixes })).code, 0);
});

Deno.test("a reviewer that was away while the change moved on reads its files again", async () => {
  using bench = change();
  await review(bench, APPROVES);
  push(bench, { "tax.py": "RATE = 1\n" });
  await review(bench, { b: APPROVES.a });
  assert.deepEqual((await review(bench, APPROVES)).sent, [["price.py"]]);
});

Deno.test("a reviewer whose only file left the change is asked once, and shown the lines", async () => {
  using bench = change(agentFile("b", "paths: tax.py"));
  const script = { ...APPROVES, b: APPROVES.a };
  await review(bench, script);
  push(bench, { "tax.py": "RATE = 1\n" });
  const { briefs } = await review(bench, script);
  assert.match(briefs.find((brief) => brief.includes("You are b.")), /\+RATE = 2/);
  assert.deepEqual((await review(bench, script)).briefs, []);
});
