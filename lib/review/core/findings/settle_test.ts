import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { findingsToVerify, settle } from "./settle.ts";
import { blocks, findingKey, SEVERITIES } from "../verdict.ts";

/** Line 1 is context, and the change added line 2. */
const shown = [{ path: "x", hunks: [{ range: [1, 2], digests: "a b" }], changed: [[2, 2]] }];
const finding = (id, more) => ({ id, file: "x", line: 2, severity: "important", note: id, ...more });
const rejects = (reviewer, ...findings) => ({ reviewer, approve: false, findings });
const waiver = (id) => ({ id, by: "billing", reason: "Known." });
const settled = (evidence) => settle({ failOn: "important", shown, answers: [], ...evidence });
const statuses = ({ set_aside }) => set_aside.map(({ status }) => status);

const ID = fc.constantFrom("f1", "f2", "f3");
const NOTE = fc.constantFrom("Wrong.", "wrong", "Slow.");
const FINDING = fc.record({
  id: ID,
  file: fc.constant("x"),
  line: fc.integer({ min: 1, max: 3 }),
  severity: fc.constantFrom(...SEVERITIES),
  note: NOTE,
  title: fc.constantFrom("A", "B"),
  preexisting: fc.boolean(),
}, { noNullPrototype: true });
const few = (arbitrary) => fc.array(arbitrary, { maxLength: 3 });
const JUDGEMENTS = few(
  fc.record({ reviewer: fc.constantFrom("a", "b"), approve: fc.boolean(), findings: few(FINDING) }),
);
const EVIDENCE = fc.record({
  failOn: fc.constantFrom(...SEVERITIES),
  shown: fc.constant(shown),
  answers: JUDGEMENTS,
  carried: JUDGEMENTS,
  fixed: few(FINDING),
  own: few(FINDING),
  waivers: few(fc.record({ id: ID, by: fc.constantFrom("x", "y"), reason: NOTE })),
  refutations: few(fc.record({ id: ID, note: NOTE, reason: NOTE })),
});

Deno.test("order makes no difference", async () => {
  const reversed = (list) =>
    list.toReversed().map((one) => one.findings ? { ...one, findings: reversed(one.findings) } : one);
  await fc.assert(fc.property(EVIDENCE, ({ failOn, ...lists }) => {
    const backwards = Object.fromEntries(Object.entries(lists).map(([key, list]) => [key, reversed(list)]));
    assert.deepEqual(settle({ failOn, ...backwards }), settle({ failOn, ...lists }));
  }));
});

Deno.test("the gate passes exactly when nothing open blocks, and no waived id is open", async () => {
  await fc.assert(fc.property(EVIDENCE, (evidence) => {
    const { findings, rejected_by, verdict } = settle(evidence);
    assert.equal(verdict.approve, !rejected_by.length && !findings.some((one) => blocks(one, evidence.failOn)));
    // Findings that differ only in their ids are one in the verdict.
    assert.deepEqual(verdict.findings.map(findingKey).sort(), [...new Set(findings.map(findingKey))].sort());
    for (const one of verdict.findings) {
      assert.deepEqual(Object.keys(one), ["file", "line", "severity", "note"]);
      assert.ok(findings.some((open) => Object.keys(one).every((key) => open[key] === one[key])));
    }
    assert.ok(!findings.some(({ id }) => evidence.waivers.some((one) => one.id === id)));
  }));
});

Deno.test("without a waiver or a refutation, nothing that an answer says passes a blocking finding on an added line", async () => {
  await fc.assert(fc.property(EVIDENCE, FINDING, (evidence, one) => {
    const answer = { reviewer: "a", approve: true, findings: [{ ...one, line: 2, severity: "critical" }] };
    const answers = [...evidence.answers, answer];
    assert.equal(settle({ ...evidence, answers, waivers: [], refutations: [] }).verdict.approve, false);
  }));
});

Deno.test("a rejection with no blocking finding never lapses", async () => {
  await fc.assert(fc.property(EVIDENCE, (evidence) => {
    const answers = [...evidence.answers, rejects("a")];
    assert.ok(settle({ ...evidence, answers }).rejected_by.includes("a"));
  }));
  const minor = settled({ answers: [rejects("a", finding("f1", { severity: "minor" }))], waivers: [waiver("f1")] });
  assert.deepEqual([statuses(minor), minor.rejected_by], [["waived"], ["a"]]);
});

Deno.test("a rejection lapses once all of its blocking findings are set aside", () => {
  const answers = [rejects(
    "a",
    finding("f1", { line: 1, preexisting: true }),
    finding("f2"),
    finding("f2", { note: "f2 again" }),
    finding("f3"),
    finding("f4", { severity: "minor" }),
  )];
  assert.deepEqual(settled({ answers, waivers: [waiver("f2")] }).rejected_by, ["a"]);
  const all = settled({ answers, waivers: [waiver("f2")], refutations: [{ id: "f3", note: "f3", reason: "No." }] });
  assert.deepEqual([statuses(all), all.verdict.approve], [["preexisting", "waived", "waived", "refuted"], true]);
});

Deno.test("a merged finding has its first reviewer's id, and is preexisting only if all say so", () => {
  const said = { line: 1, note: "Wrong." };
  const answers = [
    rejects("b", finding("fb", { ...said, severity: "critical" })),
    rejects("a", finding("fa", { ...said, preexisting: true })),
  ];
  assert.deepEqual(settled({ answers }).findings, [
    finding("fa", { ...said, severity: "critical", reviewers: ["a", "b"], in_diff: true }),
  ]);
});

Deno.test("a carried finding gives way only to a restatement that counts as much", () => {
  const carried = [rejects("a", finding("f1", { line: 1, note: "old" }))];
  const notes = (more) =>
    settled({ carried, answers: [rejects("a", finding("f1", { line: 1, note: "new", ...more }))] })
      .findings.map(({ note }) => note);
  assert.deepEqual([{}, { severity: "minor" }, { preexisting: true }].map(notes), [["new"], ["old", "new"], ["old"]]);
});

Deno.test("a finding that is reported again is not fixed", () => {
  const { set_aside } = settled({ fixed: [finding("f1"), finding("f2")], answers: [rejects("a", finding("f1"))] });
  assert.deepEqual(set_aside.map(({ id, status }) => [id, status]), [["f2", "fixed"]]);
});

Deno.test("only new, open, blocking findings of reviewers are verified", () => {
  const fresh = [
    finding("new"),
    finding("waived"),
    finding("small", { severity: "minor" }),
    finding("old", { note: "again" }),
  ];
  const evidence = {
    failOn: "important",
    answers: [rejects("a", ...fresh)],
    carried: [rejects("a", finding("old"))],
    own: [finding("secret")],
    waivers: [waiver("waived")],
  };
  assert.deepEqual(findingsToVerify(evidence).map(({ id }) => id), ["new"]);
});

Deno.test("with no severity that blocks, a rejection is listed and the gate passes", () => {
  const { rejected_by, verdict } = settled({ failOn: "none", answers: [rejects("a", finding("f1"))] });
  assert.deepEqual([rejected_by, verdict.approve, verdict.findings.length], [["a"], true, 1]);
});
