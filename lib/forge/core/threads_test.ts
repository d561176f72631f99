import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { renderThread } from "../../review/formats/comments.ts";
import { parseCommands } from "./command_syntax.ts";
import { listMarkedComments } from "./markers.ts";
import { updateState } from "./state.ts";
import { MAX_THREADS, planNewComments } from "./threads.ts";

const SELF = { login: "deputy" };
const FILES = [{ path: "a", oldPath: "a", patch: "@@ -1,2 +1,3 @@\n x\n+y\n z\n@@ -7 +8,2 @@\n x\n+y\n" }];
const HUNKS = [[1, 2, 3], [8, 9]];
const TRICKS = [
  "@all",
  "\n",
  "\r",
  " ",
  "`",
  "```",
  "~~~",
  "/merge",
  "/deputy waive f1 ok",
  "<!-- deputy:finding f1 -->",
  "x",
];

const text = fc.array(fc.constantFrom(...TRICKS), { maxLength: 12 }).map((pieces) => pieces.join(""));
const finding = fc.record({
  id: fc.oneof(fc.nat(200).map((n) => `f${n}`), fc.constant("f1 --> @all")),
  file: fc.constantFrom("a", "a", "a", "b"),
  line: fc.integer({ min: 1, max: 10 }),
  severity: fc.constantFrom("critical", "important", "minor"),
  note: text,
  title: text,
  suggestion: text,
  end_line: fc.integer({ min: 1, max: 10 }),
  reviewers: fc.array(text, { maxLength: 2 }),
}, { requiredKeys: ["id", "file", "line", "severity", "note"] });
const findings = fc.uniqueArray(finding, { maxLength: 20, selector: ({ id }) => id });

function plan(findings, threads = [], writer = SELF) {
  const review = { digest: "d", reviewers: ["a"], fail_on: "important", findings };
  const comments = listMarkedComments({
    self: SELF,
    comments: threads.map(({ body }, id) => ({ id, body, writer, kind: "thread", thread: `${id}` })),
  });
  const render = (some, place) => renderThread(some, { ...place, suggestionFence: () => "suggestion" });
  return planNewComments({ review, comments, state: updateState([], review) }, FILES, render);
}

Deno.test("a line gets one thread, nothing is posted twice, and another's marker holds nothing back", async () => {
  await fc.assert(
    fc.property(findings, fc.nat(5), (findings, done) => {
      const { threads } = plan(findings);
      assert.equal(new Set(threads.map(({ place }) => place.line)).size, threads.length);
      assert.deepEqual(plan(findings, threads.slice(0, done)), { threads: threads.slice(done), replies: [] });
      assert.deepEqual(plan(findings, threads, { login: "another", isBot: true }).threads, threads);
      for (const { place, body } of threads) {
        assert(HUNKS.some((lines) => lines.includes(place.line) && lines.includes(place.endLine)));
        assert.deepEqual([body.match(/<!--\s*deputy/g).length, parseCommands(body)], [1, []]);
      }
    }),
    { numRuns: 50 },
  );
});

Deno.test("threads are limited in number, and stay within GitHub's limit", () => {
  const huge = { file: "a", line: 1, severity: "critical", note: "&".repeat(1e5), suggestion: "`".repeat(9000) };
  const [{ body }] = plan(Array.from({ length: 30 }, (_, i) => ({ ...huge, id: `f${i}` }))).threads;
  assert(body.length <= 65_536);

  const many = Array.from({ length: 60 }, (_, i) => ({ id: `f${i}`, file: "a", line: i + 1, severity: "minor" }));
  const files = [{ path: "a", oldPath: "a", patch: `@@ -0,0 +1,60 @@\n${"+x\n".repeat(60)}` }];
  const { threads } = planNewComments({ review: { findings: many }, comments: [], state: [] }, files, () => "");
  assert.equal(threads.length, MAX_THREADS);
});
