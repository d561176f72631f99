import assert from "node:assert/strict";
import { fc } from "../../../testing/mod.ts";
import { parseDiff } from "../diff/diff.ts";
import { numbered } from "../diff/numbering.ts";
import { splitIntoParts } from "./parts.ts";
import { widenFile, widenPieces } from "./widen.ts";

const widened = (file, source) => widenFile(file, source, { bytes: Infinity });

/** A patch with no context that replaces the lines at `indexes`, each by way of two old ones. */
function patchOf(lines, indexes) {
  const hunks = indexes.map((at, i) =>
    `@@ -${at + 1 + i},2 +${at + 1} @@\n-${lines[at]} 1\n-${lines[at]} 2\n+${lines[at]}\n`
  );
  return parseDiff(`--- a/f\n+++ b/f\n${hunks.join("")}`, "p")[0];
}

/** The new side of what is shown when the line with HERE has changed. */
function shown(source) {
  const lines = source.split("\n");
  const text = widened(patchOf(lines, [lines.findIndex((line) => line.includes("HERE"))]), source);
  return text?.split("\n").slice(3, -1).filter((line) => line[0] !== "-").map((line) => line.slice(1)).join("\n");
}

const FUNCTIONS = {
  "Python": [
    "class A(B):\n  x = 1\n",
    "  @cached\n  def f(\n    a,\n  ) -> int:\n    if a:\n      HERE\n\n    return 1",
    "\n  def g():\n    pass",
  ],
  "TypeScript method": [
    "export class A {\n  x = f(1);",
    "  async run(a: T): Promise<void> {\n    for (const b of a) {\n      HERE\n    }\n  }",
    "  y = 2;\n}",
  ],
  "TypeScript arrow": ["let a;", "export const f = async (a) => {\n  g(\n    HERE,\n  );\n};", "let b;"],
  "a signature of several lines": ["let a;", "const f = (a: {\n  b: B;\n}): C => {\n  g();\n  HERE\n};", "let b;"],
  "a method with such a signature": ["class A {", "  run(\n    a,\n  ): B {\n    HERE\n  }", "}"],
  "a returned arrow": ["function f() {\n  a();", "  return async (c) => {\n    b();\n    HERE\n  };", "}"],
  "a test": ['describe("a", () => {\n  a();', '  it("b", () => {\n    f({\n      HERE\n    });\n  });', "});"],
  "a Rust match": ["use a;", "fn f() {\n  match a {\n    Some(b) => {\n      HERE\n    }\n  }\n}", "use b;"],
  "Go": ['import (\n\t"os"\n)', "func (s *S) Run() error {\n\tif a {\n\t} else {\n\t\tHERE\n\t}\n}", "var b = 1"],
  "Rust": [
    "impl A {",
    "    #[inline]\n    pub fn f<T>(a: T) -> u8\n    where\n        T: B,\n    {\n        HERE\n    }",
    "}",
  ],
  "C": ["int a;", "static int f(int a,\n\t     int b)\n{\n#ifdef A\n\tHERE;\n#endif\nout:\n\treturn 0;\n}", "int b;"],
  "Java": [
    "public class A {",
    "  @Override\n  public List<B> f() throws C {\n    try {\n      HERE;\n    } finally {\n    }\n  }",
    "}",
  ],
  "C#": ["namespace N\n{\n  class A\n  {", "    public void F()\n    {\n      HERE;\n    }", "  }\n}"],
  "Ruby": ["class A", "  def f\n    a\n  rescue B\n    HERE\n  end", "end"],
  "PHP": ["<?php", "function f($a)\n{\n    HERE;\n}", "f(1);"],
  "shell": ["set -e", "f() {\n  HERE\n}", "f"],
};

for (const [language, [before, body, after]] of Object.entries(FUNCTIONS)) {
  Deno.test(`a hunk is widened to its function in ${language}`, () => {
    assert.equal(shown([before, body, after].join("\n")), body);
  });
}

Deno.test("what is in no function is not widened", () => {
  for (
    const source of [
      "a = 1\nHERE\nb = 2",
      '{\n  "a": {\n    "b": HERE\n  }\n}',
      "class A:\n  a = 1\n  HERE",
      'describe("a", () => {\n  a();\n  HERE\n});',
    ]
  ) {
    assert.equal(shown(source), undefined);
  }
});

Deno.test("a long function is shown as far as the cap", () => {
  const around = (line) => shown(`def f():\n${line.repeat(500)}  HERE\n${line.repeat(500)}`);
  assert.equal(around("  a\n").split("\n").length, 51);
});

Deno.test("widening stops where the brief would pass one and a half times the diff, and leaves data alone", () => {
  const lines = `def f():\n${"  step()\n".repeat(20)}  HERE\n`.repeat(300).split("\n");
  const file = patchOf(lines, lines.flatMap((line, i) => line.includes("HERE") ? i : []));
  const widen = (path) => widenPieces(splitIntoParts([{ ...file, path }])[0], 1000, () => lines.join("\n"));
  const ratio = (numbered(widen("f.py")).length + 1000) / splitIntoParts([file])[0][0].text.length;
  assert.ok(ratio > 1.4 && ratio <= 1.5, `${ratio}`);
  for (const path of ["a.yml", "README.md", "x/go.mod"]) assert.equal(widen(path), undefined);
});

Deno.test("a source that does not hold the hunk is not used", () => {
  assert.equal(widened(patchOf(["def f():", "  a"], [1]), "def f():\n  b\n"), undefined);
});

Deno.test("a widened diff has the same changes, and each line of the source once under its own number", async () => {
  const line = fc.tuple(fc.constantFrom("def f():", "  if a:", "    b", "  c", "}", "", "x = 1"), fc.boolean());
  let gained = 0;
  await fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 40, size: "max" }), (rows) => {
      const lines = rows.map(([text]) => text);
      const file = patchOf(lines, rows.flatMap(([, isChanged], i) => isChanged ? i : []));
      const text = widened(file, `${lines.join("\n")}\n`);
      if (!text) return;
      gained++;
      const changes = ({ hunks }) => hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind !== "context"));
      assert.deepEqual(changes(parseDiff(text, "wide")[0]), changes(file));
      const numbers = [...numbered(text).matchAll(/^ *(\d+) [ +](.*)$/gm)];
      for (const [, number, content] of numbers) assert.equal(content, lines[number - 1]);
      assert.equal(new Set(numbers.map(([, number]) => number)).size, numbers.length);
    }),
    { seed: 3, numRuns: 300 },
  );
  assert.ok(gained > 50);
});

Deno.test("a deleted file has its old numbers, and a header has none", () => {
  const header = "--- a/f\n+++ /dev/null\n@@ -1,2 +0,0 @@\n";
  assert.equal(
    numbered(`${header}--- a\n-b\n\\ No newline\n${header}`.trim()),
    `${header}1 --- a\n2 -b\n\\ No newline\n${header}`.trim(),
  );
});
