import assert from "node:assert/strict";
import { fc } from "../../testing/mod.ts";
import { matchesWildcard, parseRestriction, parseRule, ruleText, splitRules } from "./rule.ts";

Deno.test("a rule is read in any case, and a lone star is the whole tool", () => {
  const rows = {
    " bash(git diff:*) ": "Bash(git diff:*)",
    "Bash(*)": "Bash",
    "Task(a, b)": "Agent(a, b)",
    "Bash(echo ')' (a))": "Bash(echo ')' (a))",
    "mcp__kit__*": "mcp__kit__*",
    "WebFetch(domain:example.com)": "WebFetch(domain:example.com)",
  };
  for (const [text, wanted] of Object.entries(rows)) assert.equal(ruleText(parseRule(text)), wanted);
});

Deno.test("a rule that could not do what it says is an error", () => {
  const texts = [
    "",
    "Bash(",
    "Bash()",
    "Bash(:*)",
    "Read, Grep",
    "Bash(a) Bash(b)",
    "Ba*(ls)",
    "mcp__a(b)",
    "WebFetch(a)",
  ];
  assert.deepEqual(texts.filter((text) => !parseRule(text).error), []);
});

Deno.test("lists split outside parentheses only", () => {
  assert.deepEqual(splitRules("Read,Agent(a, b)  Bash(echo ')'), Grep;"), [
    "Read",
    "Agent(a, b)",
    "Bash(echo ')')",
    "Grep",
  ]);
});

Deno.test("any text is an error, or a rule that reads back the same", async () => {
  const text = fc.array(fc.constantFrom("Bash", "Read(", ..."()*:' \"\\a,\n")).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.property(text, (text) => {
      const rule = parseRule(text);
      if (!rule.error) assert.deepEqual(parseRule(ruleText(rule)), rule);
    }),
    { seed: 4, numRuns: 2000 },
  );
});

Deno.test("wildcards agree with regular expressions", async () => {
  const over = (...chars) => fc.string({ unit: fc.constantFrom(...chars), maxLength: 6 });
  await fc.assert(
    fc.property(over("a", "b", "*"), over("a", "b"), (pattern, text) => {
      assert.equal(matchesWildcard(pattern, text), new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

Deno.test("a deny rule that was pasted with a dash or an invisible character is refused", () => {
  assert.match(parseRestriction("Bash(rm \u2013rf *)").error, /U\+2013/);
  assert.match(parseRestriction("Bash(rm -rf *\u200b)").error, /U\+200B/);
});
