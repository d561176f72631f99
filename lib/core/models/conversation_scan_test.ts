import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { ConversationScan } from "./conversation_scan.ts";

const MESSAGES = [..."abcde"].map((text) => ({ role: "user", content: [{ type: "text", text }] }));
const spell = (message) => message?.content[0].text ?? "";

Deno.test("a scan gives what a first scan would, whatever was scanned before", async () => {
  const request = fc.tuple(fc.array(fc.constantFrom(...MESSAGES), { maxLength: 4 }), fc.constantFrom("x", "y"));
  await fc.assert(
    fc.property(fc.array(request, { minLength: 2 }), (requests) => {
      const scan = new ConversationScan();
      // A session changes its list in place.
      const list = [];
      for (const [messages, context] of requests) {
        const step = (message, previous, value = context) => `${value} ${spell(previous)}${spell(message)}`;
        list.splice(0, Infinity, ...messages);
        assert.deepEqual(scan.run(list, step, context), new ConversationScan().run(messages, step, context));
      }
    }),
    { numRuns: 1000 },
  );
});

Deno.test("a conversation that grows is worked on once, also between the turns of another", () => {
  const [a, b, c, d, e] = MESSAGES;
  const scan = new ConversationScan();
  let seen = "";
  for (const messages of [[a], [d], [a, b, c], [d, e], [a, b, c]]) scan.run(messages, (one) => seen += spell(one));
  assert.equal(seen, "adbce");
});
