/**
 * Runs the Python example of docs/library.md against `dist/deputy`, with scripted turns. The argument is a Python that has
 * `claude-agent-sdk`.
 */
import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import type { Script } from "../lib/core/models/script.ts";
import { call, Workbench } from "../lib/testing/workbench.ts";
import { ROOT } from "./shell.ts";

const [python] = Deno.args;
assert(python, "name a Python that has claude-agent-sdk");
const example = /^```python\n([^]*?)^```$/m.exec(Deno.readTextFileSync(join(ROOT, "docs/library.md")))?.[1];
assert(example, "docs/library.md has no Python example");

const runExample = async (script: Script): Promise<{ code: number; printed: string; journal: string }> => {
  using bench = new Workbench();
  const words = [join(ROOT, "dist/deputy"), ...bench.script(script), "--record", bench.path("../run.jsonl")];
  bench.write({
    "review.py": example,
    "price.js": "export const total = (price, count) => price + count;\n",
    "secrets/key.txt": "THE-SECRET\n",
    "../bin/deputy": `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(" ")} "$@"\n`,
  });
  Deno.chmodSync(bench.path("../bin/deputy"), 0o755);
  const PATH = [bench.path("../bin"), bench.env.PATH].join(delimiter);
  const env = { ...bench.env, PATH, CLAUDE_AGENT_SDK_SKIP_VERSION_CHECK: "1" };
  const ran = await new Deno.Command(python, { args: ["review.py"], cwd: bench.work, env, clearEnv: true }).output();
  const printed = [ran.stdout, ran.stderr].map((bytes) => new TextDecoder().decode(bytes)).join("");
  assert(bench.has("../run.jsonl"), `deputy did not start:\n${printed}`);
  assert(!bench.has("notes.txt"), "a reviewer wrote a file");
  return { code: ran.code, printed, journal: bench.read("../run.jsonl") };
};

const [logic, security] = ["logic", "security"].map((subagent_type) =>
  call("Agent", { subagent_type, description: "Review", prompt: "Check price.js." })
);
assert(logic && security);
const reviewers = {
  logic: [call("Read", { file_path: "price.js" }), call("Write", { file_path: "notes.txt", content: "" }), "It adds."],
  security: [call("Read", { file_path: "secrets/key.txt" }), "Nothing."],
};
const approval = call("StructuredOutput", { approve: true });
const rejection = call("StructuredOutput", { approve: false });

const malformed = call("StructuredOutput", { approve: "maybe" });
const rejected = await runExample({ main: [logic, security, malformed, rejection], ...reviewers });
assert.equal(rejected.code, 1, rejected.printed);
assert.doesNotMatch(rejected.printed, /Traceback/);
assert.match(rejected.journal, /price \+ count[^]*Secrets are not under review/);
assert.doesNotMatch(rejected.journal, /THE-SECRET/);

const approved = await runExample({ main: [logic, security, approval], ...reviewers });
assert.equal(approved.code, 0, approved.printed);

const skipped = await runExample({ main: [logic, approval], ...reviewers });
assert.equal(skipped.code, 1, skipped.printed);
assert.match(skipped.printed, /ResultError: .*security.*exit code: 3/);

const costly = Array(100).fill({ tools: [{ Read: { file_path: "price.js" } }], outputTokens: 30_000 });
const capped = await runExample({ main: costly });
assert.equal(capped.code, 1, capped.printed);
assert.match(capped.printed, /ResultError: .*Budget limit.*exit code: 4/);

console.log("The Python example works.");
