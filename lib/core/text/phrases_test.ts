import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { Workbench } from "../../testing/workbench.ts";
import { createSpeaker } from "./phrases.ts";

Deno.test("a value is inserted as it is, even if it looks like a placeholder", () => {
  const say = createSpeaker({ moved: "{from} to {to}" } as const);
  assert.equal(say("moved", { from: "{to} $&", to: 2 }), "{to} $& to 2");
});

Deno.test("a call compiles only with exactly its phrase's placeholders", () => {
  using w = new Workbench();
  w.write({
    "check.ts": `import { createSpeaker } from "${import.meta.resolve("./phrases.ts")}";
      const say = createSpeaker({ two: "{a} and {b}", json: '{ "ok": true }', joined: "{a}" + "." } as const);
      say("two", { a: 1, b: "" });
      say("json");
      // @ts-expect-error: missing
      say("two", { a: 1 });
      // @ts-expect-error: all missing
      say("two");
      // @ts-expect-error: extra
      say("two", { a: 1, b: 2, c: 3 });
      // @ts-expect-error: it has none
      say("json", { a: 1 });
      // @ts-expect-error: its text is unknown
      say("joined");`,
  });
  const { status, stderr } = spawnSync(Deno.execPath(), ["check", "check.ts"], { cwd: w.work, encoding: "utf8" });
  assert.equal(status, 0, stderr);
});
