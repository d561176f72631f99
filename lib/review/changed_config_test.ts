import assert from "node:assert/strict";
import { agentFile, call, Workbench } from "../testing/workbench.ts";
import { WAIVER_FILE } from "./core/findings/waivers.ts";

const SETTINGS = ".claude/settings.json";
const AGENT = ".claude/agents/sql.md";
const naming = (...reviewers) => ({ [SETTINGS]: { deputy: { review: { reviewers } } } });
const APPROVE = [call("StructuredOutput", { approve: true, findings: [] })];

function change(base, edit) {
  const w = new Workbench();
  w.write(base);
  w.commit();
  w.sh("git checkout -qb topic");
  if (typeof edit === "string") w.sh(edit);
  else w.write(edit);
  w.commit();
  return w;
}

async function review(w, flags = [], stdin = "") {
  const script = w.script({ sql: APPROVE, "diff-reviewer": APPROVE });
  const ran = await w.cli(["review", "--base", "main", "--format", "json", ...script, ...flags], { stdin });
  return { ...ran, review: ran.code === 2 ? undefined : JSON.parse(ran.stdout).review };
}

const SOUND = { ...naming("sql"), ...agentFile("sql") };

for (
  const [fault, [edit, place]] of Object.entries({
    "a misspelt reviewer": [naming("sqll"), `${SETTINGS}:4`],
    "broken settings": [{ [SETTINGS]: '{\n"a": }\n' }, `${SETTINGS}:2`],
    "an unknown key": [{ [SETTINGS]: { deputy: { review: { failsOn: "none" } } } }, `${SETTINGS}:4`],
    "an exclusion of nothing": [{ [SETTINGS]: { deputy: { review: { exclude: ["/"] } } } }, `${SETTINGS}:5`],
    "a deleted reviewer": [`rm ${AGENT}`, `${SETTINGS}:4`],
    "a broken reviewer": [{ [AGENT]: "---\nname: sql\n" }, `${AGENT}:1`],
    "a missing skill": [agentFile("sql", "skills: [absent]"), `${AGENT}:4`],
    "bad paths": [agentFile("sql", "paths: {a: 1}"), `${AGENT}:4`],
    "a faulty waiver": [{ [WAIVER_FILE]: "- reason: none\n" }, `${WAIVER_FILE}:1`],
  })
) {
  Deno.test(`${fault} blocks a change and its patch, and lint reports it`, async () => {
    using w = change(SOUND, edit);
    const linted = await w.cli(["lint"]);
    assert.deepEqual([linted.code, linted.stdout.includes(place)], [1, true], linted.stdout);
    const ofTree = await review(w);
    assert.equal(ofTree.code, 1, ofTree.stderr);
    const found = ofTree.review.findings.find(({ file, line }) => `${file}:${line}` === place);
    assert.deepEqual([found?.reviewers, found?.severity], [["deputy"], "critical"], ofTree.stdout);
    const patch = w.sh("git diff main; git checkout -q main");
    assert.deepEqual((await review(w, ["--diff", "-"], patch)).review.findings, ofTree.review.findings);
  });
}

Deno.test("the finding keeps its id when its line moves, can be waived, and goes with its cause", async () => {
  using w = change(SOUND, naming("sqll"));
  const [{ id }] = (await review(w, ["--out", "json=../last.json"])).review.findings;
  w.write({
    [SETTINGS]: `\n\n${w.read(SETTINGS)}`,
    "../waivers.yaml": [{ id, reason: "A plugin brings it.", by: "ann" }],
  });
  const waived = await review(w, ["--waivers", "../waivers.yaml"]);
  assert.equal(waived.code, 0, waived.stdout);
  w.write(naming("sql", "diff-reviewer"));
  assert.equal((await review(w, ["--previous", "../last.json"])).code, 0);
});

Deno.test("deleting the reviewer that a flag names blocks, in its file", async () => {
  using w = change(agentFile("sql"), `rm ${AGENT}`);
  assert.deepEqual((await review(w, ["--reviewers", "sql"])).review.findings.map(({ file }) => file), [AGENT]);
});

Deno.test("nothing that the change's configuration names is run", async () => {
  const command = "touch ../ran";
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command }] }] };
  using w = change({}, {
    [SETTINGS]: { hooks, apiKeyHelper: command, enableAllProjectMcpServers: true },
    ".mcp.json": { mcpServers: { one: { command: "touch", args: ["../ran"] } } },
  });
  assert.equal((await review(w)).code, 0);
  assert.ok(!w.has("../ran"));
});

for (const broken of [naming("sqll"), { [SETTINGS]: "{" }, agentFile("sql", "skills: [absent]")]) {
  Deno.test(`only a change that mends ${JSON.stringify(broken)} is reviewed, by the bundled reviewer`, async () => {
    using w = change({ ...SOUND, ...broken }, { "CLAUDE.md": "Be brief.\n" });
    assert.equal((await review(w)).code, 2);
    w.write(SOUND);
    const mended = await review(w);
    assert.deepEqual([mended.code, mended.review?.reviewers], [0, ["diff-reviewer"]], mended.stderr);
    assert.match(mended.stderr, /no project configuration is loaded.*mends it/);
  });
}

Deno.test("a reviewer that a flag or the user names is not the base's fault", async () => {
  using w = change({}, agentFile("sql"));
  assert.equal((await review(w, ["--reviewers", "sql"])).code, 2);
  w.write({ [`../home/${SETTINGS}`]: naming("sql")[SETTINGS] });
  assert.equal((await review(w)).code, 2);
});

Deno.test("a file outside a sparse checkout, or a submodule that is not fetched, does not alter the judgement", async () => {
  using w = change({ ...SOUND, "src/a": "1\n" }, agentFile("sql", "model: haiku"));
  w.sh(`git update-index --add --cacheinfo 160000,${"1".repeat(40)},src/sub; mkdir src/sub; git commit -qm sub`);
  w.sh("git sparse-checkout set src");
  const { code, stdout } = await review(w);
  assert.equal(code, 0, stdout);
});
