import assert from "node:assert/strict";
import { REDACTED } from "../../core/secrets/redactor.ts";
import { assertInert, hostileMarkdown, listNodes } from "../../testing/markdown.ts";
import { fc } from "../../testing/mod.ts";
import { renderSummary, renderThread } from "./comments.ts";

const HEAD = "0123456789abcdef0123456789abcdef01234567";
const PLACE = { line: 2, endLine: 2, suggestionFence: () => "suggestion" };
const OPTIONS = {
  head: HEAD,
  maxChars: 60_000,
  linkToLine: (_, line) => `https://forge.test/L${line}`,
  runUrl: "https://forge.test/run",
};

const finding = (extra) => ({ file: "a.py", line: 2, severity: "important", note: "Cuts off.", id: "aaa", ...extra });

function summarize(review, result = {}, options = {}) {
  const empty = { reviewers: ["money"], fail_on: "important", shard: {}, parts: [1], skipped: [], findings: [] };
  const whole = { exit_code: 1, total_cost_usd: 0, ...result, review: { ...empty, ...review } };
  return renderSummary(whole, { ...OPTIONS, ...options });
}

Deno.test("a thread has the findings of each reviewer, worst first, and says how to waive them", () => {
  const findings = [
    finding({ reviewers: ["style"] }),
    finding({ severity: "critical", title: "`int` cuts", id: "bbb", reviewers: ["money"] }),
  ];
  assert.match(
    renderThread(findings, PLACE),
    /^\*\*critical\*\*: `int` cuts\n[^]*money · id `bbb`[^]*\*\*important\*\*[^]*style[^]*`\/deputy waive REASON`/,
  );
});

Deno.test("a suggestion is offered for committing only if it is whole, and for the comment's very lines", () => {
  const isOffered = (extra, place = PLACE) =>
    renderThread([finding({ suggestion: "x\n", ...extra })], place).includes("```suggestion\n");
  assert.ok(isOffered({}));
  for (const extra of [{ line: 1 }, { end_line: 3 }, { suggestion: REDACTED }, { suggestion: "/merge" }]) {
    assert.ok(!isOffered(extra));
  }
  assert.ok(!isOffered({}, { ...PLACE, suggestionFence: () => undefined }));
  assert.match(renderThread([finding({ end_line: 3, suggestion: "x" })], PLACE), /lines 2-3 with\n\n```\nx\n```/);
});

Deno.test("the summary is a linked line for each finding, worst first, with the details folded", () => {
  const findings = [
    finding({ severity: "minor", note: "Slow.\n\nVery." }),
    finding({ severity: "critical", line: 7, title: "Lost cents", id: "bbb", code: "  int(x)" }),
  ];
  const [shown, folded] = summarize({ findings }).split(/<\/?details>/);
  assert.deepEqual(shown.split("\n").filter(Boolean), [
    "## Review blocked: 2 findings, 1 blocking",
    "- **critical** · [`a.py:7`](https://forge.test/L7) · Lost cents · `bbb`",
    "- minor · [`a.py:2`](https://forge.test/L2) · Slow. · `aaa`",
  ]);
  assert.match(folded, /int\(x\)[^]*Cuts off[^]*Very/);
});

Deno.test("the summary links to the run, and offers an override only when it did not pass", () => {
  const listCommands = (summary) =>
    listNodes(summary).filter(({ type, value }) => type === "inlineCode" && value[0] === "/").map(({ value }) => value);
  const waive = "/deputy waive aaa REASON";
  const override = "/deputy override 0123456789ab REASON";
  assert.deepEqual(listCommands(summarize({ findings: [finding()] })), [waive, waive, override]);
  assert.deepEqual(listCommands(summarize({}, { is_error: true, errors: ["timeout"] })), [override]);
  assert.deepEqual(listCommands(summarize({}, { exit_code: 0 })), []);
  assert.match(summarize({}), /\]\(https:\/\/forge\.test\/run\)/);
});

Deno.test("the summary shows an override, and why a command was refused", () => {
  const review = { findings: [finding()], override: { by: "lead", reason: "Outage" }, refused: ["ana may not push"] };
  assert.match(summarize(review, { exit_code: 0 }), /^## Review passed[^]*by lead: Outage[^]*Refused\*\*: ana may not/);
});

Deno.test("the summary fits any limit, and gives its room to the verdict and the worst findings", async () => {
  const findings = Array.from({ length: 300 }, (_, i) => finding({ id: `f${i}`, note: "##[*".repeat(i * 5) }));
  const review = {
    findings: [...findings, finding({ severity: "critical" })],
    refused: Array(99).fill("<".repeat(99)),
  };
  await fc.assert(
    fc.property(fc.integer({ min: 14, max: 9000 }), (maxChars) => {
      const summary = summarize(review, {}, { maxChars });
      assert.ok(summary.length <= maxChars);
      assert.match(summary, maxChars < 1500 ? /Review blocked/ : /Review blocked[^]*critical[^]*and \d+ more/);
    }),
    { numRuns: 30 },
  );
});

Deno.test("no field of a result adds markup, a link, a marker or a command to a comment", async () => {
  const isOwn = ({ type, value, url }) =>
    type === "heading" || type === "thematicBreak" || url?.startsWith("https://forge.test/") ||
    (type === "html" && /^(<\/?sub>|<\/details>|<details><summary>[\w ()]+<\/summary>)$/.test(value));
  await fc.assert(fc.property(hostileMarkdown, hostileMarkdown, (a, b) => {
    const one = finding({ file: a, id: b, title: a, note: b, code: a, suggestion: b, reviewers: [a] });
    assertInert(renderThread([one, { ...one, note: a }], { ...PLACE, line: 1 }), isOwn);
    const review = {
      findings: [one, { ...one, title: undefined }],
      set_aside: [{ ...one, status: "waived", by: a, reason: b }],
      skipped: [{ file: a, reason: b }],
      override: { by: a, reason: b },
      refused: [a],
    };
    const summary = summarize(review, { exit_code: 0, errors: [b] });
    assertInert(summary, isOwn);
    assert.equal(listNodes(summary).filter(({ type, value }) => type === "html" && value === "</details>").length, 3);
  }));
});
