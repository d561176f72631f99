import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { Shelf } from "./shelf.ts";

const TEXTS = ["short", ...["\uFEFFa", "é", "😀"].map((start) => start.padEnd(3 * 2 ** 20, "x")), ""];

Deno.test("texts come back in any order and more than once, and their file has no name", () => {
  using w = new Workbench();
  const shelf = new Shelf(w.work);
  const tickets = TEXTS.map((text) => shelf.put(text));
  assert.ok(shelf.take(tickets[2]) === TEXTS[2]);
  const later = shelf.put(TEXTS[1]);
  assert.ok([...tickets, later].every((ticket, i) => shelf.take(ticket) === (TEXTS[i] ?? TEXTS[1])));
  assert.deepEqual([...Deno.readDirSync(w.work)].filter(({ name }) => name.includes("shelf")), []);
  shelf.close();
  assert.throws(() => shelf.take(later), "it was in the file");
});

Deno.test("texts stay in memory when no file can be made", () => {
  using w = new Workbench();
  const shelf = new Shelf(w.path("missing"));
  const tickets = TEXTS.map((text) => shelf.put(text));
  assert.ok(tickets.every((ticket, i) => shelf.take(ticket) === TEXTS[i]));
});
