import assert from "node:assert/strict";
import { listMarkedComments } from "./markers.ts";
import { readState, updateState } from "./state.ts";
import { writeSummary } from "./summary.ts";

const tracked = (id, more) => (
  { id, reviewer: "a", file: "a.ts", line: 1, severity: "important", note: "Wrong.", stood_at: ["v1"], ...more }
);
const reviewOf = (findings, more) => ({
  digest: "d1",
  fail_on: "important",
  head: "c1",
  progress: { findings },
  ...more,
});
const readBack = (bodies) =>
  readState(
    listMarkedComments({ comments: bodies.map((body) => ({ body, kind: "general", writer: { isBot: true } })) }),
  );

function write(findings) {
  const review = reviewOf(findings);
  const { summary, more } = writeSummary(
    { review, comments: [], state: updateState([], review) },
    (max) => "x".repeat(max),
  );
  return [summary, ...more];
}

Deno.test("findings come back as they were written, and the marker names the digest and what blocks", () => {
  const findings = [
    tracked("f1", { note: "--> @all\n\n", anchor: "x", end_line: 3 }),
    tracked("f2", { severity: "minor" }),
  ];
  const bodies = write([...findings, tracked("f3", { status: "refuted" })]);
  assert.match(bodies[0], /^<!-- deputy:summary digest=d1 blocking=f1 commit=c1 state=[\w+/=]+ -->\n/);
  assert.deepEqual(readBack(bodies), findings.map((one) => ({ ...one, commit: "c1" })));
  assert.deepEqual(readBack([`<!-- deputy:summary state=${btoa('[{"id":"f1"}]')} -->`, "<!-- deputy:summary -->"]), []);
});

Deno.test("notes are cut before a finding is left out, and one that blocks never is", () => {
  const many = (count, more) => Array.from({ length: count }, (_, i) => tracked(`${more.severity}${i}`, more));
  const minor = many(50, { severity: "minor", note: "long ".repeat(1000) });
  assert.deepEqual([write(minor).length, readBack(write(minor)).length], [1, 50]);
  const bodies = write([...minor, ...many(2000, { severity: "critical" })]);
  assert(bodies.every(({ length }) => length <= 65_536));
  assert.equal(readBack(bodies).filter(({ severity }) => severity === "critical").length, 2000);
});

Deno.test("an open finding leaves the state only when a review of another change calls it fixed", () => {
  const fixedAt = (fixed_at) => [tracked("f1", { status: "fixed", stood_at: [], fixed_at })];
  const describe = (review) => updateState([tracked("f1")], review).map((one) => one.status ?? one.severity);
  for (
    const review of [
      reviewOf([]),
      reviewOf([tracked("f1", { status: "refuted" })]),
      reviewOf([tracked("f1", { severity: "minor" })]),
      reviewOf(fixedAt("v1")),
      reviewOf(fixedAt("v2"), { digest: "" }),
    ]
  ) assert.deepEqual(describe(review), ["important"]);
  assert.deepEqual(describe(reviewOf(fixedAt("v2"))), ["fixed"]);
});

Deno.test("of comments that disagree, the one that holds a finding open counts", () => {
  const bodies = [...write([tracked("f1")]), ...write([tracked("f1", { status: "fixed", stood_at: ["v2"] })])];
  for (const order of [bodies, bodies.toReversed()]) {
    assert.deepEqual(readBack(order).map((one) => [one.status, one.stood_at.toSorted()]), [[undefined, ["v1", "v2"]]]);
  }
});
