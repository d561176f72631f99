import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { decode, decodeStrictly, StreamDecoder } from "./decode.ts";

const TEXT = "données 🙂\r\n";
const SAVED = {
  "UTF-8": Buffer.from(TEXT),
  "UTF-8 with a mark": Buffer.from(`\ufeff${TEXT}`),
  "UTF-16LE": Buffer.from(`\ufeff${TEXT}`, "utf16le"),
  "UTF-16BE": Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16(),
};

for (const [name, bytes] of Object.entries(SAVED)) {
  Deno.test(`${name} gives the same text, whole or a byte at a time`, () => {
    const stream = new StreamDecoder();
    const streamed = [...bytes].map((byte) => stream.add(Uint8Array.of(byte))).join("") + stream.end();
    assert.deepEqual([decode(bytes), decodeStrictly(bytes), streamed], [TEXT, TEXT, TEXT]);
  });
}

Deno.test("bad bytes are replaced, or refused where a letter matters", () => {
  const bytes = Buffer.from("données", "latin1");
  assert.equal(decode(bytes), "donn\ufffdes");
  assert.equal(decodeStrictly(bytes), undefined);
  assert.throws(() => new StreamDecoder({ fatal: true }).add(bytes), TypeError);
});
