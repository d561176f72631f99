import assert from "node:assert/strict";
import { sortChange } from "./coverage.ts";
import { parseDiff } from "./diff/diff.ts";
import { findNewHosts } from "./parts/lock_files.ts";

const adding = (path, ...lines) =>
  parseDiff(
    `--- a/${path}\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((l) => `+${l}\n`).join("")}`,
    "p",
  )[0];
const VENDOR = { findReason: (path) => path.startsWith("vendor") ? "excluded" : undefined, findRemainder() {} };

Deno.test("each changed path is sent, excluded or unreadable", () => {
  const moved = { ...adding("vendor/guard", "x"), oldPath: "guard" };
  const { sent, excluded, skipped, unreadable } = sortChange([adding("a", "x"), adding("vendor/b", "x"), moved], [
    { file: "nested/", reason: "a repository", kind: "no-text" },
    { file: "locked/", reason: "no permission", kind: "unreadable" },
    { file: "vendor/locked/", reason: "no permission", kind: "unreadable" },
  ], VENDOR);
  assert.deepEqual([sent, excluded, skipped, unreadable].map((all) => all.map(({ path, file }) => path ?? file)), [
    ["a", "vendor/guard", "nested/"],
    ["vendor/b"],
    ["vendor/b", "nested/", "vendor/locked/"],
    ["locked/"],
  ]);
});

Deno.test("of a lock file, the added lines that name a new host are kept", () => {
  const base = 'resolved "https://packages.example/a.tgz"\nmodules.example/a v1 h1:x';
  const known = ['resolved "https://packages.example/b.tgz"', "integrity sha512-ab//cd==", "modules.example/b v1 h1:y"];
  const foreign = [
    'resolved "https://other.example/b.tgz"',
    'resolved "https://packages.example@other.example/b.tgz"',
    '"url": "https:\\/\\/other.example\\/b.zip"',
    "remote: git@other.example:b.git",
    "other.example/b v1 h1:y",
  ];
  assert.equal(findNewHosts(adding("yarn.lock", ...known), base), undefined);
  const { hunks } = findNewHosts(adding("yarn.lock", ...known, ...foreign), base);
  assert.deepEqual(hunks.flatMap(({ lines }) => lines.map(({ text }) => text)), foreign);
});
