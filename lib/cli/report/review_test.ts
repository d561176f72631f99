import assert from "node:assert/strict";
import { gather } from "./gather.ts";
import { review } from "./review.ts";

const finding = (extra) => ({ file: "a.py", line: 2, severity: "important", note: "Cuts off.", id: "f1", ...extra });
const agent = (id, type, extra) => ({ id, type, system: "Prompt.", findings: [], ...extra });

function rowsOf(summary, agents = []) {
  const empty = { reviewers: [], shard: {}, parts: [], skipped: [], rejected_by: [], findings: [] };
  const result = { total_cost_usd: 0, review: { fail_on: "important", ...empty, ...summary } };
  return review({ result, agents }).text.split("<tr>").filter((row) => row.includes('class="badge'));
}

Deno.test("a finding has its id, title, lines and suggestion, all as text", () => {
  const [row] = rowsOf({ findings: [finding({ title: "<i>", end_line: 3, suggestion: "  a\n  <b>" })] });
  assert.match(row, /a\.py:2-3.*>f1<.*&lt;i&gt;.*replace lines 2-3 with.*> {2}a\n {2}&lt;b&gt;</);
});

Deno.test("set-aside findings follow the open ones, with who and why", () => {
  const set_aside = [
    finding({ status: "fixed" }),
    finding({ status: "refuted", reason: "It is rounded above." }),
    finding({ status: "preexisting" }),
    finding({ status: "waived", by: "lead", reason: "Cents are whole." }),
  ];
  const rows = rowsOf({ findings: [finding()], set_aside, unreviewed: ["late.py"] });
  assert.equal(
    rows.map((row) => /badge (\w+)/.exec(row)[1]).join(),
    "important,unreviewed,waived,preexisting,refuted,fixed",
  );
  assert.match(rows[2], /waived by lead: Cents are whole/);
  assert.match(rows[4], /refuted: It is rounded above/);
});

Deno.test("a reviewer is linked though its path was repaired, and only named if it did not run", () => {
  const agents = [agent("0.1", "money", { findings: [finding({ file: "b/a.py" })] })];
  const [row] = rowsOf({ findings: [finding({ reviewers: ["money", "style"] })] }, agents);
  assert.match(row, /<div><a href="#agent-0.1">money<\/a><\/div><div>style<\/div>/);
});

Deno.test("the worst finding is first, with its line of code", () => {
  const [row] = rowsOf({ findings: [finding(), finding({ id: "f2", severity: "critical", code: "  a < b" })] });
  assert.match(row, /badge critical.*a &lt; b/);
});

Deno.test("the page shows an override, and a block that an old journal stored with no finding", () => {
  const summary = { reviewers: [], shard: {}, parts: [], skipped: [], findings: [], fail_on: "important" };
  const show = (extra) =>
    review(gather({ agents: [], result: { total_cost_usd: 0, review: { ...summary, ...extra } } })).text;
  assert.match(show({ rejected_by: ["money"] }), /badge important.*money/);
  assert.match(show({ rejected_by: [], override: { by: "lead", reason: "Outage" } }), /Overridden by lead: Outage/);
});
