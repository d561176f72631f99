import assert from "node:assert/strict";
import { Outlet } from "./outlet.ts";

Deno.test("a slow reader gets every byte in order, and a producer that awaits room holds little", async () => {
  const outlet = new Outlet();
  const decoder = new TextDecoder();
  let [sent, got] = ["", ""];
  const write = async (bytes) => {
    await new Promise((resolve) => setTimeout(resolve));
    got += decoder.decode(bytes.subarray(0, 16_001), { stream: true });
    return Math.min(bytes.length, 16_001);
  };
  const stream = { write };
  for (let i = 0; i < 300; i++) {
    const text = `${i}é`.repeat(2000);
    sent += text;
    outlet.add({ stream, text, onError: assert.ifError });
    await outlet.drained();
    assert.ok(sent.length - got.length <= 2 ** 20);
  }
  await outlet.drained(0);
  assert.ok(got === sent);
});
