import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { commandsIn, judgeWaivers } from "./waivers.ts";

const COMMAND = "/deputy waive f1 it is fine";

Deno.test("a command is read as people type it", () => {
  for (
    const body of [
      COMMAND,
      `\ufeff${COMMAND}\r\n`,
      "Yes.\r\n  /Deputy  WAIVE\t`F1`:  it is fine  \r\nThanks.",
      "/deputy\u00a0waive f1\u00a0it is fine",
      `\`\`\`\ncode\n\`\`\`\n${COMMAND}`,
    ]
  ) assert.deepEqual(commandsIn(body), [{ id: "f1", reason: "it is fine" }], body);
});

Deno.test("a command that is quoted, shown or hidden is not given", () => {
  for (
    const [before, after] of [["> ", ""], ["Try ", ""], ["    ", ""], ["````\n```\n", "\n````"], ["<!--\n", "\n-->"]]
  ) assert.deepEqual(commandsIn(before + COMMAND + after), [], before);
});

Deno.test("a waiver needs an id and a reason", () => {
  const request = { commands: commandsIn("/deputy waive\n/deputy waive f1"), writer: { login: "a" }, canPush: true };
  const { waivers, warnings } = judgeWaivers([request], { author: { login: "b" }, selfWaive: false });
  assert.deepEqual([waivers, warnings.length], [[], 2]);
});

Deno.test("a comment waives only if another who can push wrote it, and otherwise gives a warning", async () => {
  const account = fc.record({ login: fc.constantFrom("a", "A", "b", "c"), isBot: fc.boolean() });
  const canPush = fc.constantFrom(true, false, { error: "no answer" });
  const rules = fc.record({ author: account, self: fc.option(account, { nil: undefined }), selfWaive: fc.boolean() });
  await fc.assert(
    fc.property(account, canPush, rules, (writer, canPush, rules) => {
      const isWriter = ({ login }) => login.toUpperCase() === writer.login.toUpperCase();
      const isOwn = rules.self ? isWriter(rules.self) : writer.isBot;
      const counts = canPush === true && !isOwn && (rules.selfWaive || !isWriter(rules.author));
      const { waivers, warnings } = judgeWaivers([{ commands: commandsIn(COMMAND), writer, canPush }], rules);
      assert.deepEqual([waivers.length, warnings.length], counts ? [1, 0] : [0, 1]);
    }),
    { numRuns: 500 },
  );
});
