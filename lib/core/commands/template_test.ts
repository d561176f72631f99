import assert from "node:assert/strict";
import { expandCommandBody } from "./template.ts";

const filled = (body, args = "") =>
  expandCommandBody({ body, argumentNames: ["who"] }, args, { CLAUDE_SKILL_DIR: "/a b" });

Deno.test("a shell prints an argument as it was given, however the line quotes it", () => {
  const value = `it's "$(echo no)" \`echo no\` \\ ; * $0`;
  for (const place of ["$ARGUMENTS", '"$ARGUMENTS"', "'$ARGUMENTS'", '"$(printf %s "$ARGUMENTS")"']) {
    const { shell } = filled(`!\`printf %s ${place}\``, value).parts[1];
    const { stdout } = new Deno.Command("sh", { args: ["-c", shell] }).outputSync();
    assert.equal(new TextDecoder().decode(stdout), value, place);
  }
});

Deno.test("placeholders, shell lines and mentions are told from text that looks like them", () => {
  assert.deepEqual(filled("$who $1 \\$0 $9 `x!` and `y` a@b.c @$1", `"A B" c`), {
    parts: ["A B c $0 $9 `x!` and `y` a@b.c @c"],
    mentions: ["c"],
  });
  assert.deepEqual(filled("```!\nls ${CLAUDE_SKILL_DIR}\n```", "x").parts, [
    "",
    { shell: "ls '/a b'" },
    "",
    "\n\nArguments: x",
  ]);
});

Deno.test("a command past a limit is refused", () => {
  assert.match(filled("!`true` ".repeat(101)).error, /limit of 100/);
  assert.match(filled(Array.from({ length: 201 }, (_, i) => `@f${i}`).join(" ")).error, /limit of 200/);
  assert.match(filled("$ARGUMENTS".repeat(20), "x".repeat(2 ** 20)).error, /16 MiB/);
});
