import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { Shelf } from "./shelf.ts";

const TEXTS = ["short", ...["\uFEFFa", "é", "😀"].map((start) => start.padEnd(3 * 2 ** 20, "x")), ""];

Deno.test("texts come back in any order and more than once, and their file has no name", () => {
  using w = new Workbench();
  const shelf = new Shelf(w.work);
  const takers = TEXTS.map(shelf.put);
  assert.ok(takers[2]() === TEXTS[2]);
  const later = shelf.put(TEXTS[1]);
  assert.ok([...takers, later].every((take, i) => take() === (TEXTS[i] ?? TEXTS[1])));
  assert.deepEqual([...Deno.readDirSync(w.work)].filter(({ name }) => name.includes("shelf")), []);
  shelf.close();
  assert.throws(later, "it was in the file");
});

Deno.test("texts stay in memory when no file can be made", () => {
  using w = new Workbench();
  const takers = TEXTS.map(new Shelf(w.path("missing")).put);
  assert.ok(takers.every((take, i) => take() === TEXTS[i]));
});
