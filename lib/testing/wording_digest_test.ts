import assert from "node:assert/strict";
import { digestWording } from "./wording_digest.ts";
import { Workbench } from "./workbench.ts";

const SOURCE = 'export const greet = (name: string) => `Hello, ${name || "you"}. Bye.`;\nconst T = { a: "One" };';

function digest(files) {
  using w = new Workbench();
  w.write(files);
  return digestWording(w.work);
}

Deno.test("the digest changes with any text of any wording file", () => {
  const changes = [["Hello", "Hi"], ['"you"', '"all"'], ["One", "Two"], [', ${name || "you"}.', '${name || "you"}, .']];
  const digests = [
    digest({ "wording.ts": SOURCE }),
    digest({ "wording.ts": SOURCE, "deep/new_wording.ts": 'export const NEW = "New.";' }),
    ...changes.map(([from, to]) => digest({ "wording.ts": SOURCE.replace(from, to) })),
  ];
  assert.equal(new Set(digests).size, digests.length);
});

Deno.test("the digest ignores comments, imports, types, names, formatting and other files", () => {
  const rewritten = `// A "comment".
    import { x } from "./x.ts";
    export function welcome(who: Person["name"]) {
      return 'Hello, ' + \`\${who || 'you'}. \` +
        "Bye.";
    }
    const TABLE = { "b-c": \`One\` } as const;`;
  assert.equal(digest({ "moved/my_wording.ts": rewritten, "other.ts": '"Other"' }), digest({ "wording.ts": SOURCE }));
});
