import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { judgeCommands } from "./commands.ts";

const ID = "f83a0af49c3f5852";
const HEAD = "0123456789abcdef".repeat(2) + "01234567";
const COMMAND = `/deputy waive ${ID} it is fine`;
const RULES = { author: { login: "b" }, selfWaive: false, head: HEAD };
const judge = (body, more) =>
  judgeCommands([{ body, threadIds: [], writer: { login: "a" }, canPush: true, ...more }], RULES);

Deno.test("a command is read as people type it", () => {
  for (
    const body of [
      COMMAND,
      `\ufeff${COMMAND}\r\n`,
      `Yes.\r\n  /Deputy  WAIVE\t\`${ID.toUpperCase()}\`:  it is fine  \r\nThanks.`,
      `/deputy\u00a0waive ${ID}\u00a0it is fine`,
      `\`\`\`\ncode\n\`\`\`\n${COMMAND}`,
      `> Why?\n\n${COMMAND}\n---`,
    ]
  ) assert.deepEqual(judge(body).waivers, [{ id: ID, reason: "it is fine", by: "a" }], body);
});

Deno.test("a command that is quoted, shown or hidden is not given", () => {
  for (
    const [before, after] of [
      ["> ", ""],
      ["> They wrote:\n", ""],
      ["Try ", ""],
      ["    ", ""],
      ["````\n```\n", "\n````"],
      ["- ```\n  ", "\n  ```"],
      ["Type `\n", "\n`"],
      ["<!--\n", "\n-->"],
      ["Hm <!--\n", "\n-->"],
      ["<blockquote>\n\n", "\n\n</blockquote>"],
      ["Type <code>\n", "</code>"],
    ]
  ) assert.deepEqual(judge(before + COMMAND + after), { waivers: [], override: undefined, refused: [] }, before);
});

Deno.test("a waiver needs a reason, and an id unless it is in a thread", () => {
  const list = (body, threadIds) => judge(body, { threadIds }).waivers.map(({ id }) => id);
  assert.deepEqual(list("/deputy waive a fine thing", ["f1", "f2"]), ["f1", "f2"]);
  assert.deepEqual(list("/deputy waive f2 fine", ["f1", "f2"]), ["f2"]);
  assert.deepEqual(list("/deputy waive f83a0af4 cut short", [ID]), ["f83a0af4"]);
  for (const [words, threadIds] of [["", [ID]], [ID, [ID]], ["it is fine", []]]) {
    const { waivers, refused } = judge(`/deputy waive ${words}`, { threadIds });
    assert.deepEqual([waivers, refused.length], [[], 1]);
  }
});

Deno.test("an override needs a reason, and twelve digits of the head", () => {
  assert.deepEqual(judge(`/deputy override ${HEAD.slice(0, 12)} outage`).override, { by: "a", reason: "outage" });
  for (const words of [HEAD, `${HEAD.slice(0, 11)} outage`, `${"a".repeat(12)} outage`]) {
    const { override, refused } = judge(`/deputy override ${words}`);
    assert.deepEqual([override, refused.length], [undefined, 1]);
  }
});

Deno.test("a visitor's comment is refused without being parsed", () => {
  const { refused } = judge(`\`\`\`\n${COMMAND}\n\`\`\``, { canPush: false });
  assert.match(refused.join(), /refused: that account cannot push/);
});

Deno.test("a command counts only if another who can push wrote it, and is otherwise refused", async () => {
  const account = fc.record({ login: fc.constantFrom("a", "A", "b", "c"), isBot: fc.boolean() });
  const canPush = fc.constantFrom(true, false, { error: "no answer" });
  const rules = fc.record({ author: account, self: fc.option(account, { nil: undefined }), selfWaive: fc.boolean() });
  const body = `${COMMAND}\n/deputy override ${HEAD} outage`;
  await fc.assert(
    fc.property(account, canPush, rules, (writer, canPush, rules) => {
      const isWriter = ({ login }) => login.toUpperCase() === writer.login.toUpperCase();
      const isOwn = rules.self ? isWriter(rules.self) : writer.isBot;
      const counts = canPush === true && !isOwn && (rules.selfWaive || !isWriter(rules.author));
      const { waivers, override, refused } = judgeCommands([{ body, threadIds: [], writer, canPush }], {
        ...rules,
        head: HEAD,
      });
      assert.deepEqual([waivers.length, !!override, refused.length], counts ? [1, true, 0] : [0, false, 1]);
    }),
    { numRuns: 500 },
  );
});
