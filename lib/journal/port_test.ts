import assert from "node:assert/strict";
import { Shelf } from "../host/state/shelf.ts";
import { SerialPort } from "./port.ts";

const say = (text) => ({ role: "user", content: [{ type: "text", text }] });

Deno.test("a conversation that was shelved is stored as if it had stayed in memory", () => {
  for (const isRewritten of [false, true]) {
    const [stayed, shelved] = [false, true].map((isShelved) => {
      const port = new SerialPort({}, () => new Promise(() => {}), new Shelf());
      const ask = (key, messages) => port.perform(key, { kind: "model", agent: { id: "0.1" }, messages });
      let messages = [say("a"), say("b"), say("c")];
      ask("first", messages);
      if (isRewritten) messages = messages.with(1, say("elided"));
      messages.push(say("d"));
      if (isShelved) messages = port.shelve("0.1", messages)();
      messages.push(say("e"));
      ask("second", messages);
      return port.fresh.get("second").stored;
    });
    assert.deepEqual(shelved, stayed);
    assert.equal(shelved.kept, isRewritten ? 1 : 3);
  }
});
