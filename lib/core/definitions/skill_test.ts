import assert from "node:assert/strict";
import { parseSkill } from "./skill.ts";

Deno.test("a skill answers to its own name and its folder's", () => {
  const text = "---\nname: a\ndescription: Use: often\ndisable-model-invocation: true\n---\nBODY\n";
  assert.deepEqual(parseSkill(text, "/skills/b", "kit"), {
    ...{ names: ["kit:a", "kit:b", "a", "b"], description: "Use: often" },
    ...{ body: "BODY", dir: "/skills/b", invocable: false },
  });
  const { names, body, invocable } = parseSkill("BODY", "/skills/b");
  assert.deepEqual([names, body, invocable], [["b"], "BODY", true]);
});
