import assert from "node:assert/strict";
import { Secrets } from "../core/secrets/redactor.ts";
import { Capture } from "./capture.ts";

const SECRET = "QWERTYUIOP-ASDFGHJKL";

async function captured(text, chunkBytes = 64) {
  const bytes = new TextEncoder().encode(text);
  let at = 0;
  const stream = new ReadableStream({
    type: "bytes",
    pull(controller) {
      if (at < bytes.length) return controller.enqueue(bytes.slice(at, at += chunkBytes));
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
  const capture = new Capture(stream, 200, new Secrets([["A_TOKEN", SECRET]]));
  await capture.ended;
  return capture.text();
}

Deno.test("output within the limit is whole, however it is split", async () => {
  assert.equal(await captured("€".repeat(200), 1), "€".repeat(200));
});

Deno.test("longer output keeps its ends and marks the cut", async () => {
  for (const filler of ["x", "€", "🐢"]) {
    for (const count of [201, 700, 1400, 50_000]) {
      const text = await captured(`start${filler.repeat(count)}end`, 997);
      assert.match(text, /^start.*\n\[output truncated.*\]\n.*end$/);
      assert.ok(text.length <= 200 && text.isWellFormed());
    }
  }
});

Deno.test("no piece of a secret shows at a cut", async () => {
  for (let shift = 0; shift < 45; shift++) {
    for (const middle of [SECRET.repeat(200), SECRET + "x".repeat(300) + SECRET, SECRET + "x".repeat(3000) + SECRET]) {
      assert.doesNotMatch(await captured("x".repeat(shift) + middle + "x".repeat(shift)), /[A-Z]/);
    }
  }
});
