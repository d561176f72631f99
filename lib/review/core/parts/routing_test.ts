import assert from "node:assert/strict";
import { fc } from "../../../testing/mod.ts";
import { blankDefinition } from "../../../core/definitions/definition.ts";
import { parseDiff } from "../diff/diff.ts";
import { pathsMatcher } from "./globs.ts";
import { splitIntoParts } from "./parts.ts";
import { assignReviewers } from "./reviewer_paths.ts";
import { partsOfShard, shareOut } from "./routing.ts";

/** What each glob means, said without a matcher. */
const GLOBS = {
  "db/**": (path) => path.startsWith("db/"),
  "*.sql": (path) => path.endsWith(".sql"),
  "web": (path) => path.startsWith("web/"),
  "none/**": () => false,
};

const place = fc.tuple(fc.constantFrom("db/", "web/", ""), fc.constantFrom(".sql", ".ts"));
const changes = fc.array(fc.tuple(place, fc.option(place), fc.integer({ min: 1, max: 120 })), { maxLength: 8 })
  .map((files) =>
    files.flatMap(([to, from, lines], i) => {
      const [path, oldPath] = [to, from ?? to].map(([folder, ending]) => `${folder}f${i}${ending}`);
      const moved = path === oldPath ? "" : `rename from ${oldPath}\nrename to ${path}\n`;
      const header = `diff --git a/${oldPath} b/${path}\n${moved}--- a/${oldPath}\n+++ b/${path}\n`;
      return parseDiff(`${header}@@ -0,0 +1,${lines} @@\n${"+a line of text\n".repeat(lines)}`, "patch");
    })
  );
const teams = fc.array(fc.subarray(Object.keys(GLOBS)), { minLength: 1, maxLength: 4 })
  .map((lists) => lists.map((paths, i) => ({ ...blankDefinition(`r${i}`, "project", "r.md"), paths })));

Deno.test("over all shards, each piece goes once to each reviewer that covers it, or else to the fallback", async () => {
  await fc.assert(fc.property(changes, teams, fc.integer({ min: 1, max: 5 }), (files, team, total) => {
    const parts = splitIntoParts(files, 800);
    const assigned = assignReviewers(team, blankDefinition("fallback", "bundled", "f.md"));
    const covers = (name, file) => assigned.find(({ definition }) => definition.name === name).covers(file);
    const own = Array.from({ length: total }, (_, i) => partsOfShard(parts, { index: i + 1, total })).flat();
    const names = assigned.map(({ definition }) => definition.name);
    const shares = own.flatMap((part) => shareOut(part, names, (name, { file }) => covers(name, file)));
    const wants = ({ paths }, { path, oldPath }) =>
      !paths.length || paths.some((glob) => GLOBS[glob](path) || GLOBS[glob](oldPath));

    assert.deepEqual(own.map(({ index }) => index).sort((a, b) => a - b), parts.map((_, i) => i + 1));
    for (const piece of parts.flat()) {
      const readers = shares.filter(({ pieces }) => pieces.includes(piece)).flatMap(({ reviewers }) => reviewers);
      const wanted = team.filter((one) => wants(one, piece.file)).map(({ name }) => name);
      assert.deepEqual(readers.sort(), wanted.length ? wanted : ["fallback"]);
    }
  }));
});

Deno.test("the last glob that fits decides, and exceptions alone leave all other files", () => {
  const files = ["src/a.ts", "src/gen/b.ts", "src/gen/keep.ts", ".github/ci.yml"];
  const matched = (...globs) => files.filter(pathsMatcher(globs));
  assert.deepEqual(matched("src/**", "!src/gen", "keep.ts"), ["src/a.ts", "src/gen/keep.ts"]);
  assert.deepEqual(matched("!src/"), [".github/ci.yml"]);
  assert.deepEqual(matched("./src/*.{ts,tsx}", "**/*.yml"), ["src/a.ts", ".github/ci.yml"]);
});
