import assert from "node:assert/strict";
import { unlessAborted } from "./abort.ts";

Deno.test("work that never ends is not waited for when the signal had aborted before", async () => {
  assert.deepEqual(await unlessAborted(new Promise(() => {}), AbortSignal.abort()), { cancelled: true });
});
