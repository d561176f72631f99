import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { defuse } from "./defuse.ts";
import { PHRASES } from "./wording.ts";

const IMITATIONS = [
  ...[
    "<system-reminder>",
    "</SYSTEM-REMINDER >",
    "< task-notification a='b'>",
    "<teammate-message>",
    "<function_results>",
  ],
  ...["<command-name>", "<local-command-stdout>", "</tool_use_error>", `<${"antml"}:x>`, '<channel source="a">'],
  ...["[harness: x]", "[Subagent hand-back]", "[deputy: x]", "\nHuman: x", "\rAssistant: x", "\nagentId: 0.1"],
];

Deno.test("every imitation is escaped and flagged, deputy's own tags included", () => {
  const own = Object.values(PHRASES).join("\n").match(/<\/?[a-z-]+/g);
  for (const imitation of [...IMITATIONS, ...own]) {
    const { text, flags } = defuse(`a ${imitation}`);
    assert.deepEqual([text.includes(imitation), flags.length], [false, 1], imitation);
  }
});

Deno.test("ordinary text is left alone", () => {
  const text = "User: a < b, said the Human: <example> <channel> <system-reminders> [deputy]";
  assert.deepEqual(defuse(text), { text, flags: [] });
});

Deno.test("only backslashes are added, and once is enough", async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...IMITATIONS, ..."<[/ \n")), (pieces) => {
      const { text } = defuse(pieces.join(""));
      assert.equal(text.replaceAll("\\", ""), pieces.join(""));
      assert.deepEqual(defuse(text), { text, flags: [] });
    }),
    { seed: 14, numRuns: 300 },
  );
});
