import assert from "node:assert/strict";
import { runProcess } from "../../testing/host_probes.ts";
import { call, Workbench } from "../../testing/workbench.ts";
import { Handoffs } from "./handoffs.ts";

const HOUR_MS = 3_600_000;

Deno.test("a handoff is read by handle or id, in its own directory only", () => {
  using bench = new Workbench();
  const store = new Handoffs(bench.home, "/a");
  const handle = store.put("żółw\n", "a label");
  assert.deepEqual([store.get(handle), store.get(handle.replace("handoff://", ""))], ["żółw\n", "żółw\n"]);
  assert.throws(() => new Handoffs(bench.home, "/b").get(handle), /no handoff/);
  assert.throws(() => store.get("../a"), /no handoff/);
});

Deno.test("a handoff lasts 24 hours, however often it is read, and is then removed", () => {
  using bench = new Workbench();
  let now = Date.now();
  const store = new Handoffs(bench.home, "/a", () => now);
  const handle = store.put("old");
  now += 23 * HOUR_MS;
  assert.equal(store.get(handle), "old");
  now += 2 * HOUR_MS;
  assert.throws(() => store.get(handle), /24 hours/);
  new Handoffs(bench.home, "/b", () => now).put("new");
  assert.equal(bench.sh("find ../home -type f | wc -l").trim(), "1");
});

Deno.test("the 500 most recently used are kept, even within one millisecond", () => {
  using bench = new Workbench();
  const now = Date.now();
  const store = new Handoffs(bench.home, "/a", () => now);
  const handles = Array.from({ length: 500 }, (_, i) => store.put(`artifact ${i}`));
  store.get(handles[0]);
  store.put("one more");
  assert.throws(() => store.get(handles[1]), /no handoff/);
  assert.deepEqual([store.get(handles[0]), store.get(handles[2])], ["artifact 0", "artifact 2"]);
});

Deno.test("process: several processes store at once, and a later session reads it all", async () => {
  using bench = new Workbench();
  const contents = ["a", "b", "c"].map((who) => ["shared", ...Array.from({ length: 10 }, (_, i) => who + i)]);
  const runs = await Promise.all(
    contents.map((own) =>
      runProcess(bench, { main: [...own.map((content) => call("handoff_put", { content })), "Done."] })
    ),
  );
  const gets = runs.flatMap((ran) => ran.replies()).map(({ text }) => call("handoff_get", { id: text }));
  const later = await bench.run({ main: [...gets, "Done."] });
  assert.deepEqual(later.replies().map(({ text }) => text), contents.flat());
});

Deno.test("maxChars marks its cut, and splits no secret", async () => {
  using bench = new Workbench();
  bench.env.A_TOKEN = "QWERTYUIOP-ASDFGHJKL";
  const id = new Handoffs(`${bench.home}/.local/state/deputy`, bench.work).put(`key ${bench.env.A_TOKEN} and more`);
  const ran = await bench.run({ main: [call("handoff_get", { id, maxChars: 14 }), "Done."] });
  assert.match(ran.replies()[0].text, /^key \[redacted\]\n\[truncated/);
});
