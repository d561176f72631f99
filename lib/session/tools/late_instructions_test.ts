import assert from "node:assert/strict";
import { toolResult } from "../../core/models/messages.ts";
import { LateInstructions } from "./late_instructions.ts";

Deno.test("parallel reads bring a text once, and it comes again only after it left the conversation", async () => {
  const perform = (_agent, _step, { known }) =>
    Promise.resolve({ guidelines: known.length ? [] : [{ path: "a/CLAUDE.md", text: "Use cents." }], problems: [] });
  const late = new LateInstructions({ start: { config: {} }, effects: { perform } });
  const agent = { lineage: [{}], state: { turns: 0 }, activation: {}, conversation: { messages: [] } };
  const readTwice = async (...results) => {
    agent.state.turns++;
    agent.conversation.messages = [{ role: "user", content: results.map((text) => toolResult("id", text, false)) }];
    return (await Promise.all([1, 2].map(() => late.notesFor(agent, "call", "/a/b", { deny: [], ask: [] })))).flat();
  };
  const notes = await readTwice();
  assert.equal(notes.length, 1);
  assert.deepEqual(await readTwice(`The file.\n\n${notes[0]}`), []);
  assert.deepEqual(await readTwice(notes[0].split("\n")[0]), notes);
});
