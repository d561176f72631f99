import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import { UNREAD_COMMENTS } from "../core/job.ts";
import { fc } from "../../testing/mod.ts";
import { FORMATS } from "./ci_report.ts";
import { renderReview } from "./review.ts";

const CI_FORMATS = FORMATS.filter((format) => format !== "json");

const finding = (extra) => ({
  file: "a.py",
  line: 2,
  severity: "important",
  note: "Cuts off.",
  id: "aaa111",
  reviewers: ["money"],
  ...extra,
});
const WAIVED = finding({ status: "waived", by: "lead", reason: "Cents are whole", expires: "2031-01-31" });

function render(format, review, result = {}) {
  const summary = { reviewers: ["money"], fail_on: "important", shard: { index: 1, total: 1 }, parts: [1] };
  const lists = { skipped: [], rejected_by: [], findings: [] };
  return renderReview(
    { exit_code: 0, total_cost_usd: 0, ...result, review: { ...summary, ...lists, ...review } },
    format,
  );
}
const sarifRun = (review) => JSON.parse(render("sarif", review)).runs[0];
const gitlabIssues = (review) => JSON.parse(render("gitlab", review));

Deno.test("every format shows a finding's id, title, range, suggestion and reviewers", () => {
  const findings = [
    finding({ title: "Lost cents", end_line: 4, suggestion: "  round(x)\n", reviewers: ["money", "style"] }),
  ];
  for (const format of CI_FORMATS) {
    for (const sign of [/aaa111/, /Lost cents/, /2-4/, / {2}round\(x\)/, /money, style/]) {
      assert.match(render(format, { findings }), sign, format);
    }
  }
  assert.match(render("github", { findings }), /^::error file=a.py,line=2,endLine=4,/);
  assert.deepEqual(gitlabIssues({ findings })[0].location.lines, { begin: 2, end: 4 });
});

Deno.test("a waived finding stays in every format, with who and why, and fails none", () => {
  const review = { set_aside: [WAIVED] };
  for (const format of CI_FORMATS) {
    for (const sign of [/waived by lead until 2031-01-31: Cents are whole/, /Cuts off/, /aaa111/]) {
      assert.match(render(format, review), sign, format);
    }
  }
  assert.match(render("text", review), /Review passed: 0 findings, 0 blocking, 1 waived;/);
  assert.match(render("github", review), /^::notice file=a.py,line=2/);
  assert.match(render("junit", review), /failures="0" errors="0" skipped="1"/);
  assert.equal(gitlabIssues(review)[0].severity, "info");
  const { results } = sarifRun({ ...review, findings: [finding({ id: "bbb222" })] });
  assert.deepEqual(results.map(({ level, suppressions }) => [level, suppressions.length]), [["error", 0], ["note", 1]]);
});

Deno.test("refuted and fixed findings are told, but are no alert or issue", () => {
  const set_aside = ["fixed", "refuted", "preexisting"].map((status) => finding({ status, id: `id-${status}` }));
  for (const format of CI_FORMATS.filter((format) => format !== "gitlab")) {
    for (const { id } of set_aside) assert.ok(render(format, { set_aside }).includes(id), `${format} ${id}`);
  }
  assert.deepEqual(gitlabIssues({ set_aside }).map(({ fingerprint }) => fingerprint), ["id-preexisting"]);
  assert.equal(sarifRun({ set_aside }).results.length, 1);
  assert.doesNotMatch(render("github", { set_aside }), /^::.*id-fixed/m);
});

Deno.test("findings that share an id are one entry, at the worst severity", () => {
  const findings = [
    finding({ severity: "minor", note: "Slow." }),
    finding({ id: "bbb222" }),
    finding({ severity: "critical" }),
  ];
  assert.match(
    render("text", { findings }),
    /^a.py:2: critical: Cuts off.\n {4}Also \(minor\): Slow.\n {4}\(id aaa111; found by money\)\na.py:2: important/,
  );
  assert.deepEqual(render("markdown", { findings }).match(/(?<=^- .*)(aaa111|bbb222)/gm), [
    "aaa111",
    "aaa111",
    "bbb222",
  ]);
});

Deno.test("the id is the fingerprint, no fingerprint comes twice, and no note is lost", async () => {
  const ids = fc.array(fc.constantFrom("aaa111", "bbb222", undefined));
  await fc.assert(fc.property(ids, ids, (open, waived) => {
    const review = { findings: open.map((id) => finding({ id })), set_aside: waived.map((id) => ({ ...WAIVED, id })) };
    const issues = gitlabIssues(review);
    const prints = issues.map(({ fingerprint }) => fingerprint);
    assert.deepEqual(sarifRun(review).results.map((one) => one.partialFingerprints.primaryLocationLineHash), prints);
    assert.equal(new Set(prints).size, prints.length);
    for (const id of open.filter(Boolean)) assert.equal(issues[prints.indexOf(id)].severity, "major");
    assert.equal(JSON.stringify(issues).split("Cuts off").length - 1, open.length + waived.length);
  }));
});

Deno.test("annotations go worst first, after the reasons why the review did not finish", () => {
  const findings = ["minor", "important", "critical"].map((severity) => finding({ severity, id: severity }));
  const output = render("github", { findings, set_aside: [WAIVED] }, { errors: ["timeout"] });
  assert.deepEqual(output.match(/timeout|(?<=\(id )\w+/g), ["timeout", "critical", "important", "minor", "aaa111"]);
});

Deno.test("sarif: rules have the texts that GitHub requires, and a suggestion is a fix", () => {
  const findings = [
    finding({ end_line: 3, suggestion: "x\n" }),
    finding({ suggestion: "" }),
    finding({ suggestion: "" }),
  ];
  const { tool: { driver: { rules: [rule] } }, results: [{ fixes }] } = sarifRun({ findings });
  assert.ok(rule.shortDescription.text && rule.fullDescription.text && rule.help.text);
  assert.deepEqual(fixes.flatMap((fix) => fix.artifactChanges[0].replacements), [
    { deletedRegion: { startLine: 2, endLine: 3 }, insertedContent: { text: "x" } },
    { deletedRegion: { startLine: 2, endLine: 3, endColumn: 1 } },
  ]);
});

Deno.test("an advisory review fails in no format", () => {
  const review = { fail_on: "none", rejected_by: ["money"], findings: [finding({ severity: "critical" })] };
  for (const format of CI_FORMATS) {
    assert.doesNotMatch(render(format, review), /::error|"error"|blocker|<failure|Blocked/, format);
  }
  assert.match(
    render("text", review),
    /Review passed \(advisory\): 1 finding, 0/,
  );
});

Deno.test("unreviewed files, reviewers that were not needed and a retry are told", () => {
  const review = { unreviewed: ["late.py"], not_needed: ["sql"], retryable: true };
  for (const format of CI_FORMATS) {
    const signs = format === "gitlab" ? [/late\.py/] : [/late\.py/, /sql was not needed/, /worth a retry/];
    for (const sign of signs) assert.match(render(format, review, { is_error: true, errors: ["busy"] }), sign, format);
  }
});

Deno.test("a finding of version 0.1 is written as it was then", () => {
  const findings = [{ file: "a.py", line: 2, severity: "minor", note: "Slow." }];
  assert.match(render("text", { findings }), /^a.py:2: minor: Slow.\nReview passed/);
  assert.match(
    render("markdown", { findings }),
    /\n- minor · `a.py:2` · Slow.\n\n<sub>/,
  );
  for (const format of CI_FORMATS) assert.doesNotMatch(render(format, { findings }), /undefined/);
});

Deno.test("no field makes a CI command, a control character or a tag", async () => {
  const pieces = ["\n", "\r", "::", "##[", "\x1b", "<x>", "@team", "|", "```", "a"];
  const hostile = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(hostile, fc.constantFrom(...CI_FORMATS), (text, format) => {
      const one = finding({ file: text, id: text, title: text, suggestion: text, reviewers: [text] });
      const set_aside = ["waived", "fixed"].map((status) => ({ ...one, status, by: text, reason: text }));
      const output = render(format, { findings: [one], set_aside, not_needed: [text], unreviewed: [text] });
      assert.doesNotMatch(output, /[^\P{Cc}\n]|##\[/u);
      assert.equal(output.match(/^\s*::/gm)?.length ?? 0, format === "github" ? 4 : 0);
      if (format === "junit") assert.doesNotMatch(output, /<x/);
    }),
    { seed: 5, numRuns: 500 },
  );
});

Deno.test("every format shows an override, and none fails under it", () => {
  const review = { override: { by: "lead", reason: "Outage" }, findings: [finding({ severity: "critical" })] };
  for (const format of CI_FORMATS) {
    const output = render(format, review, { errors: ["timeout"] });
    assert.match(output, /Overridden by lead: Outage/, format);
    assert.doesNotMatch(
      output,
      /error:|::error|"error"|blocker|"severity": "critical"|<failure|<error|\*\*crit/i,
      format,
    );
  }
});

Deno.test("text has the worst first, each with its line of code, and colour only when asked", () => {
  const findings = [finding({ severity: "minor", id: "bbb222" }), finding({ title: "Lost cents", code: "  int(x)" })];
  const review = { reviewers: [], fail_on: "important", shard: {}, parts: [1], skipped: [], findings };
  const [plain, coloured] = [false, true].map((hasColour) =>
    renderReview({ exit_code: 1, total_cost_usd: 0, review }, "text", hasColour)
  );
  assert.match(
    plain,
    /^a.py:2: important: Lost cents\n {4}Cuts off.\n {4}2 \| int\(x\)\n {4}\(id aaa111.*\na.py:2: minor/,
  );
  assert.ok(coloured.includes("\x1b[1;33mimportant"));
  assert.equal(stripVTControlCharacters(coloured), plain);
});

Deno.test("comments that the forge did not give are not blamed on a reviewer", () => {
  const output = render("text", { unreviewed: [UNREAD_COMMENTS, "late.py"] });
  assert.match(output, /comments: they could not be read from the forge\n.*late\.py: it was not read to a verdict/);
});
