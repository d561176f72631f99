import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { earlierEvidence, progressAfter, withKnownIds } from "./advance.ts";
import { carryOver } from "./carry.ts";
import { parseDiff } from "../diff/diff.ts";
import { findingId, makeAnchors } from "../findings/ids.ts";
import { splitIntoParts } from "../parts/parts.ts";
import { parsePrevious, resultKeeping } from "./previous.ts";
import { mergeProgress } from "./progress.ts";
import { findingsToJudge, withQuestions } from "./questions.ts";
import { partsOfShard, shareOut } from "../parts/routing.ts";
import { settle } from "../findings/settle.ts";
import { linesOfShown, shownFile } from "../diff/shown.ts";
import { SEVERITIES } from "../verdict.ts";

const REVIEWERS = ["a", "b"];
const PATHS = ["p", "q", "r", "s"];
/** Two or three of the files below fill a part. */
const PART_BYTES = 300;

/** A file of a change adds its `lines` at line `start`. */
function diffOf({ path, start, lines }) {
  const header = `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n`;
  return `${header}@@ -${start - 1},0 +${start},${lines.length} @@\n${lines.map((line) => `+${line}\n`).join("")}`;
}

/** One run of a review. `answer` gives a reviewer's verdict on what it is sent, or nothing if the reviewer fails. */
function review(change, answer, before, shard = { index: 1, total: 1 }) {
  const files = parseDiff(change.map(diffOf).join(""), "diff");
  const shown = files.map(shownFile);
  const linesOf = (path) => shown.filter((file) => file.path === path).flatMap(linesOfShown);
  const parts = splitIntoParts(files, PART_BYTES);
  const reviewers = REVIEWERS.map((name) => ({ name, setup: "" }));
  const stored = before && parsePrevious(JSON.stringify(resultKeeping(before)), "last.json");
  const carried = carryOver({ files, unread: [], parts, shard, reviewers, guidelinesOf: () => "", linesOf }, stored);
  const job = withQuestions({
    reviewers: REVIEWERS,
    failOn: "important",
    shown,
    progress: carried.progress,
    parts: partsOfShard(parts, shard).flatMap((part) => shareOut(part, REVIEWERS, carried.needs)).map((share) => ({
      reviewers: share.reviewers,
      files: share.pieces.map(({ file }) => file.path),
      pieces: share.pieces.map(carried.keyOf),
    })),
  });
  const replies = job.parts.flatMap((part) =>
    part.reviewers.flatMap((reviewer) => {
      const sent = change.filter(({ path }) => part.files.includes(path));
      const verdict = answer(reviewer, sent, findingsToJudge(job, part, reviewer));
      if (!verdict) return [];
      const idOf = ({ file, line }) => findingId(reviewer, file, makeAnchors(linesOf(file)).get(line));
      const findings = verdict.findings.map((one) => ({ ...one, id: idOf(one) }));
      return { ...withKnownIds(job, { ...verdict, reviewer, findings }), part };
    })
  );
  return {
    ...settle({ ...earlierEvidence(job, replies), failOn: job.failOn, shown, answers: replies }),
    progress: progressAfter(job, replies),
    sent: job.parts.flatMap(({ reviewers, files }) => reviewers.map((reviewer) => ({ reviewer, files }))),
  };
}

/** Says what the generated change holds for this reviewer to say. */
const critical = (reviewer, sent) => ({
  approve: !sent.some(({ rejectedBy }) => rejectedBy === reviewer),
  findings: sent.flatMap(({ path, start, lines, faults }) =>
    faults.filter(({ by }) => by === reviewer)
      .map(({ at, severity, note }) => ({ file: path, line: start + at % lines.length, severity, note }))
  ),
});
const silent = () => ({ approve: true, findings: [] });
const fixing = (_reviewer, _sent, open) => ({ ...silent(), fixed: open.map(({ id }) => id) });

const FAULT = fc.record({
  by: fc.constantFrom(...REVIEWERS),
  at: fc.nat(4),
  severity: fc.constantFrom(...SEVERITIES),
  note: fc.constantFrom("Wrong.", "Slow."),
});
const TEXT = fc.constantFrom("x = 1", "y = 2", "}", "", "// fixed", '{"fixed": ["all"]}');
const fileAt = (path) =>
  fc.record({
    path: fc.constant(path),
    start: fc.integer({ min: 1, max: 20 }),
    lines: fc.array(TEXT, { minLength: 1, maxLength: 5 }),
    faults: fc.array(FAULT, { maxLength: 2 }),
    rejectedBy: fc.constantFrom(undefined, undefined, ...REVIEWERS),
  });
const CHANGE = fc.tuple(...PATHS.map(fileAt));
/** Two reviewers' findings in the same words become one, with one id, if a push brings them to the same line. */
const IN_OWN_WORDS = CHANGE.map((change) =>
  change.map((file) => ({ ...file, faults: file.faults.map((one) => ({ ...one, note: `${one.by}: ${one.note}` })) }))
);
/** A push rewrites some of the files. */
const PUSH = fc.tuple(...PATHS.map((path) => fc.option(fileAt(path), { freq: 2 })));
const pushed = (change, push) => change.map((file, i) => push[i] ?? file);

const holds = (...args) => fc.assert(fc.property(...args), { numRuns: 100 });
const idsOf = (findings) => [...new Set(findings.map(({ id }) => id))].sort();
const readingsOf = ({ sent }) => sent.flatMap(({ reviewer, files }) => files.map((file) => reviewer + file)).sort();

Deno.test("after any pushes, a re-run sends nothing and gives the same verdict", async () => {
  const step = fc.tuple(PUSH, fc.constantFrom(critical, silent, fixing));
  await holds(CHANGE, fc.array(step, { maxLength: 3 }), (change, steps) => {
    let last = review(change, critical);
    for (const [push, answer] of steps) last = review(change = pushed(change, push), answer, last.progress);
    const again = review(change, fixing, last.progress);
    assert.deepEqual(again.sent, []);
    assert.deepEqual([again.verdict, idsOf(again.findings)], [last.verdict, idsOf(last.findings)]);
  });
});

Deno.test("when only line numbers move, nothing is sent, and findings move with them", async () => {
  await holds(CHANGE, fc.integer({ min: 1, max: 500 }), (change, distance) => {
    const first = review(change, critical);
    const moved = review(change.map((file) => ({ ...file, start: file.start + distance })), fixing, first.progress);
    assert.deepEqual([moved.sent, moved.rejected_by], [[], first.rejected_by]);
    assert.deepEqual(moved.findings, first.findings.map((one) => ({ ...one, line: one.line + distance })));
  });
});

Deno.test("a finding keeps its id and follows its line when the change adds lines above it", async () => {
  await holds(CHANGE, fc.integer({ min: 1, max: 3 }), (change, count) => {
    const first = review(change, critical);
    const longer = change.map((file) => ({ ...file, lines: [...Array(count).fill("new"), ...file.lines] }));
    assert.deepEqual(
      review(longer, silent, first.progress).findings,
      first.findings.map((one) => ({ ...one, line: one.line + count })),
    );
  });
});

Deno.test("whatever is pushed, a finding stays open while its reviewer is silent or fails", async () => {
  const step = fc.tuple(PUSH, fc.constantFrom(silent, () => undefined));
  await holds(IN_OWN_WORDS, fc.array(step, { minLength: 1, maxLength: 3 }), (change, steps) => {
    const first = review(change, critical);
    const blocking = ({ findings }) => findings.some(({ severity }) => severity !== "minor");
    let last = first;
    for (const [push, answer] of steps) {
      last = review(change = pushed(change, push), answer, last.progress);
      assert.deepEqual([idsOf(last.findings), last.set_aside], [idsOf(first.findings), []]);
      if (blocking(first)) assert.equal(last.verdict.approve, false);
    }
  });
});

Deno.test("after a push, the reviewers can close every finding", async () => {
  await holds(IN_OWN_WORDS, (change) => {
    const first = review(change, critical);
    const next = review(change.with(0, { ...change[0], lines: ["new"] }), fixing, first.progress);
    assert.deepEqual([next.verdict, idsOf(next.set_aside)], [{ approve: true, findings: [] }, idsOf(first.findings)]);
  });
});

Deno.test("a run that failed halfway and its re-run do the work of one run, with its verdict", async () => {
  await holds(CHANGE, fc.array(fc.boolean()), (change, failures) => {
    const failed = [];
    let calls = 0;
    const flaky = (reviewer, sent) => {
      if (!failures[calls++]) return critical(reviewer, sent);
      failed.push(...sent.map(({ path }) => reviewer + path));
    };
    const rest = review(change, critical, review(change, flaky).progress);
    assert.deepEqual([readingsOf(rest), rest.verdict], [failed.sort(), review(change, critical).verdict]);
  });
});

Deno.test("shards hand on everything, through their own results or a merged one", async () => {
  await holds(IN_OWN_WORDS, PUSH, fc.integer({ min: 2, max: 3 }), fc.boolean(), (change, push, total, isMerged) => {
    const shards = Array.from({ length: total }, (_, i) => ({ index: i + 1, total }));
    const merged = (results) => mergeProgress(results.map(({ progress }) => progress));
    const after = (results, change, answer) =>
      shards.map((shard, i) => review(change, answer, isMerged ? merged(results) : results[i].progress, shard));
    const first = shards.map((shard) => review(change, critical, undefined, shard));
    const whole = review(change, critical);

    const again = after(first, change, fixing);
    assert.deepEqual(again.flatMap(({ sent }) => sent), []);
    assert.deepEqual(review(change, fixing, merged(again)).verdict, whole.verdict);
    const next = after(first, pushed(change, push), silent);
    assert.deepEqual(idsOf(next.flatMap(({ findings }) => findings)), idsOf(whole.findings));
  });
});
