import assert from "node:assert/strict";
import { call, Workbench } from "../../testing/workbench.ts";

const PASS = call("StructuredOutput", { approve: true, findings: [] });
const BLOCK = call("StructuredOutput", {
  approve: false,
  findings: [{ file: "z.txt", line: 1, severity: "important", note: "Wrong." }],
});

/** A change of two parts: `a.txt` is the first shard's, and `z.txt` the second's. */
function twoParts() {
  const w = new Workbench();
  w.write({ keep: "k\n" });
  w.commit();
  w.sh("git checkout -qb topic");
  const long = (name) => Array.from({ length: 1300 }, (_, i) => `${name} ${i} ${"x".repeat(90)}\n`).join("");
  w.write({ "a.txt": long("a"), "z.txt": long("z") });
  w.commit();
  return w;
}

const review = (w, turns, ...flags) =>
  w.cli(["review", "--base", "main", ...w.script({ "diff-reviewer": turns }), ...flags]);
const shard = async (w, index, turns, previous, ...flags) =>
  (await review(w, turns, "--shard", `${index}/2`, "--previous", previous, "--out", `json=../${index}`, ...flags)).code;
const merge = async (w) => (await w.cli(["merge", "../1", "../2", "--out", "json=../all"])).code;
const merged = (w) => JSON.parse(w.read("../all")).review;

async function blockedOnce(w) {
  assert.deepEqual([await shard(w, 1, [PASS], "../all"), await shard(w, 2, [BLOCK], "../all")], [0, 1]);
  assert.equal(await merge(w), 1);
}

Deno.test("a merged result is the --previous of each shard, or of one job", async () => {
  using w = twoParts();
  await blockedOnce(w);
  const [{ id }] = merged(w).findings;
  // With no turns in the script, a request would be exit 3.
  assert.equal((await review(w, [], "--previous", "../all")).code, 1);
  assert.deepEqual([await shard(w, 1, [], "../all"), await shard(w, 2, [], "../all"), await merge(w)], [0, 1, 1]);

  w.sh("echo mended >> z.txt; git commit -qam mend");
  const fixed = call("StructuredOutput", { approve: true, findings: [], fixed: [id] });
  assert.deepEqual([await shard(w, 1, [], "../all"), await shard(w, 2, [fixed], "../all"), await merge(w)], [0, 0, 0]);
  assert.deepEqual(merged(w).set_aside.map((one) => [one.id, one.status]), [[id, "fixed"]]);
});

for (const [whose, previousOf] of Object.entries({ merged: () => "../all", own: (index) => `../${index}` })) {
  Deno.test(`a shard that fails to start loses no open finding of the ${whose} last result`, async () => {
    using w = twoParts();
    await blockedOnce(w);
    const [{ id }] = merged(w).findings;
    w.sh("echo more >> z.txt; git commit -qam more");
    assert.equal(await shard(w, 1, [], previousOf(1)), 0);
    assert.equal(await shard(w, 2, [], previousOf(2), "--reviewers", "nobody"), 2);
    assert.equal(await merge(w), 3);
    assert.equal((await review(w, [PASS], "--previous", "../all")).code, 1);
    const fixed = call("StructuredOutput", { approve: true, findings: [], fixed: [id] });
    assert.equal((await review(w, [fixed], "--previous", "../all")).code, 0);
  });
}

for (
  const [fault, files, code] of [
    ["a shard that is not JSON", { "../2": '{"type": "res' }, 2],
    ["a shard that is no result", { "../2": "{}" }, 2],
    ["no shard at all", { "../1": "", "../2": "" }, 3],
  ]
) {
  Deno.test(`a merge of ${fault} leaves no verdict, and loses no open finding of its output`, async () => {
    using w = twoParts();
    await blockedOnce(w);
    w.write(files);
    assert.equal(await merge(w), code);
    const { is_error, structured_output } = JSON.parse(w.read("../all"));
    assert.deepEqual([is_error, structured_output], [true, undefined]);
    assert.equal((await review(w, [PASS], "--previous", "../all")).code, 1);
  });
}
