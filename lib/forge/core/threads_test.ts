import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { GitLab } from "../gitlab.ts";
import { GitHub } from "../github.ts";
import { threadBody } from "./comments.ts";
import { findingMarker, markFixed } from "./markers.ts";
import { MAX_THREADS, threadsToOpen, threadsToResolve } from "./posting.ts";
import { commandsIn } from "./waivers.ts";

const SELF = { login: "deputy" };
const FILES = [{ path: "a", oldPath: "a", patch: "@@ -1,2 +1,3 @@\n x\n+y\n z\n@@ -7 +8,2 @@\n x\n+y\n" }];
const HUNKS = [[1, 2, 3], [8, 9]];
const TRICKS = ["@all", "\n", "\r", " ", "`", "```", "~~~", "/merge", "/deputy waive f1 ok", findingMarker("f1"), "x"];

const text = fc.array(fc.constantFrom(...TRICKS), { maxLength: 12 }).map((pieces) => pieces.join(""));
const forge = fc.constantFrom(GitHub.prototype, GitLab.prototype);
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
const findings = fc.array(finding, { maxLength: 400, size: "max" });
const posted = (threads, writer = SELF) => (
  { self: SELF, comments: threads.map(({ body }, id) => ({ id, body, writer, kind: "thread", handle: "" })) }
);

Deno.test("nothing is posted twice, and another's marker holds nothing back", async () => {
  await fc.assert(
    fc.property(findings, forge, fc.nat(MAX_THREADS), (findings, forge, done) => {
      const open = (discussion) => threadsToOpen({ findings }, FILES, discussion, forge);
      const threads = open(posted([]));
      assert.equal(new Set(threads.map(({ id }) => id)).size, threads.length);
      assert(threads.length <= MAX_THREADS);
      assert.deepEqual(open(posted(threads.slice(0, done))), threads.slice(done));
      assert.deepEqual(open(posted(threads, { login: "another", isBot: true })), threads);
      for (const { place } of threads) {
        assert(HUNKS.some((lines) => lines.includes(place.line) && lines.includes(place.endLine)));
      }
    }),
    { numRuns: 30 },
  );
});

Deno.test("model text is never a mention, a marker, a quick action or a command", async () => {
  await fc.assert(
    fc.property(fc.array(finding, { minLength: 1, maxLength: 3 }), forge, (group, forge) => {
      const [{ line, end_line = line }] = group;
      const body = threadBody("own", group, { path: "a", oldPath: "a", line, endLine: end_line }, forge);
      assert.deepEqual(body.match(/<!--\s*deputy.*/g), [findingMarker("own")]);
      assert.doesNotMatch(body, /^\s*\/[a-z]+(\s|$)|\/deputy waive/m);
      assert.deepEqual(commandsIn(body), []);
      const prose = body.replace(/^(`{3,})[^`\n]*\n(?:[^]*?\n)??\1$/gm, "");
      assert.doesNotMatch(prose, /@\w|^(```|~~~)/m);
    }),
    { numRuns: 500 },
  );
});

Deno.test("a comment stays within GitHub's limit", () => {
  const huge = { line: 1, severity: "minor", note: "&".repeat(1e5), suggestion: "`".repeat(9000) };
  assert(threadBody("f", Array(30).fill(huge), { line: 1, endLine: 1 }, GitHub.prototype).length <= 65_536);
});

Deno.test("only a fixed finding's thread is resolved, and only once", () => {
  const statuses = ["fixed", "waived", "refuted", "preexisting"];
  const discussion = posted([...statuses, "absent", "both"].map((id) => ({ body: findingMarker(id) })));
  const set_aside = [...statuses.map((status) => ({ id: status, status })), { id: "both", status: "fixed" }];
  const review = { findings: [{ id: "both" }], set_aside };
  const [first] = discussion.comments;
  assert.deepEqual(threadsToResolve(review, discussion), [first]);
  first.body = markFixed(first.body, "abc");
  assert.deepEqual(threadsToResolve(review, discussion), []);
});
