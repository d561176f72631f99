import assert from "node:assert/strict";
import { blamesIn } from "./blames.ts";
import { CommitGraph } from "./commit_graph.ts";

const named = (message) => blamesIn(message).map((b) => `${b.kind} ${b.hash ?? b.pullRequest ?? b.subject}`).join("; ");

Deno.test("the ways in which a message blames a commit", () => {
  const table = {
    'Fixes: 1A2B3C4 ("Round, and 7654321 more")': "stated 1a2b3c4",
    "Fixes: 1a2b3c4, 5d6e7f8 and 9a0b1c2": "stated 1a2b3c4; stated 5d6e7f8; stated 9a0b1c2",
    "A regression\r\nfrom commit `1a2b3c4`.": "stated 1a2b3c4",
    "Regression since https://example.com/a/b/commit/1a2b3c4": "stated 1a2b3c4",
    "Fix a crash introduced in #12": "stated 12",
    "Drop the option introduced in 1a2b3c4": "hint 1a2b3c4",
    "Commit 1a2b3c4 broke the build": "stated 1a2b3c4",
    "Bisected to 1a2b3c4": "stated 1a2b3c4",
    "This reverts commit 1a2b3c4, reversing\nchanges made to 5d6e7f8.": "revert 1a2b3c4",
    'Revert "Add a cache" (#7)': "revert Add a cache",
    "Fix a leak\n\nFollow-up to 1a2b3c4": "hint 1a2b3c4",
    "Fix a typo\n\nFollow-up to 1a2b3c4": "",
    "Tidy up\n\nFollow-up to 1a2b3c4": "",
    "Fixes #12": "",
    "Fixed in 1a2b3c4": "",
    "(cherry picked from commit 1a2b3c4)": "",
  };
  for (const [message, expected] of Object.entries(table)) assert.equal(named(message), expected, message);
});

/** A straight history of [hash, message], oldest first. */
const historyOf = (...rows) =>
  new CommitGraph(
    rows.map(([hash, message], i) => ({ hash, message, parents: i ? [rows[i - 1][0]] : [] })).reverse(),
    false,
  );

Deno.test("a name must mean one earlier commit, and a subject stands in for a hash", () => {
  const { pairs, skips } = historyOf(
    ["00000000", "Start"],
    ["aaaaaaa1", "One (#5)"],
    ["aaaaaaa2", "Two"],
    ["bbbbbbb1", "Fixes: aaaaaaa"],
    ["bbbbbbb2", 'Fixes: aaaaaaa ("Two")'],
    ["bbbbbbb3", 'Fixes: 1234abc ("Two")'],
    ["bbbbbbb4", "Regression from #5"],
    ["bbbbbbb5", "Fixes: ccccccc1"],
    ["ccccccc1", "Fixes: 1234abc"],
  ).pairs();
  assert.deepEqual(pairs.map(({ fix, blamed }) => `${fix.hash} ${blamed.hash}`), [
    "bbbbbbb4 aaaaaaa1",
    "bbbbbbb3 aaaaaaa2",
    "bbbbbbb2 aaaaaaa2",
  ]);
  assert.deepEqual(skips.map(({ reason, name }) => `${reason} ${name}`), [
    "unknown 1234abc",
    "ambiguous aaaaaaa",
    "unrelated ccccccc1",
  ]);
});

Deno.test("a revert that was reverted blames nothing, and a commit that is named at all is not clean", () => {
  const history = historyOf(
    ["0000000", "Start"],
    ["aaaaaaa", "One"],
    ["bbbbbbb", "This reverts commit aaaaaaa."],
    ["ccccccc", "This reverts commit bbbbbbb."],
    ["ddddddd", "Two"],
    ["eeeeeee", "See ddddddd"],
  );
  assert.deepEqual(history.pairs().pairs, []);
  assert.deepEqual(history.unblamed().map(({ hash }) => hash), ["eeeeeee"]);
});
