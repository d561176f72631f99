import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { findCases } from "./cases.ts";
import { differenceFrom } from "./compare.ts";
import { runCase } from "./run_case.ts";

const ROOT = resolve(import.meta.dirname!, "../../..");
const RELEASED = join(ROOT, "testdata/transcript1");
const CASES = findCases(join(ROOT, "golden"), ROOT);

/** Edits of a released transcript that stand for a real change, each with a line of the diff that it must give. */
const CHANGES = {
  "delegate-and-validate": [
    ["Read, Grep, Glob\n", "Read, Grep, Glob, Bash\n", "-tools:  Read, Grep, Glob, Bash"],
    ["result: price.py\n", "result: cost.py\n", "-result: cost.py"],
    ["        Only price.py.", "        None.", "-result: None."],
    ["exit 0", "exit 3", "-exit 3"],
    ["claude-haiku-5-5", "other", "-model:  other"],
  ],
  "rules-at-depth": [
    ["denied: Bash, Bash, Write", "denied: Bash, Write", "+denied: Bash"],
    ["result: Created", "error:  Created", "-error"],
    ["added total.txt", "added sum.txt", "-added sum.txt"],
  ],
  "continue-and-release": [
    ["        Third answer.", "        Other.", "-report: Other."],
    ["exit 2", "exit 0", "-exit 0"],
  ],
  "review-blocks": [['"line":2', '"line":1', '-success: {"approve":false,"findings":[{"file":"price.py","line":1']],
};
const PROSE =
  /Review this change|Running in the|SendMessage continues|Permission denied|You are in|you have not|Budget limit|takes no|Accepted|has finished/g;

for (const { name: file } of Deno.readDirSync(RELEASED)) {
  const name = file.replace(/\.txt$/, "");
  Deno.test(`the released transcript of ${name} passes, and notices a real change`, async () => {
    const saved = Deno.readTextFileSync(join(RELEASED, file));
    const facts = await runCase(CASES.find((one) => one.name === name), Deno.env.toObject());
    for (const same of [saved, saved.replaceAll("\n", "\r\n"), saved.replace(PROSE, "Other words")]) {
      assert.equal(differenceFrom(same, facts), undefined);
    }
    for (const [from, to, line] of [[": completed|: stopped|: failed", ": partial", "-== 0"], ...CHANGES[name] ?? []]) {
      const difference = differenceFrom(saved.replace(new RegExp(from), to), facts);
      assert(difference?.includes(`\n${line}`), `${to}: ${difference}`);
    }
  });
}
