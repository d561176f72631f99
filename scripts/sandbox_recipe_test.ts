import assert from "node:assert/strict";
import { probeSandbox } from "../lib/host/sandbox/probe.ts";
import { call, Workbench } from "../lib/testing/workbench.ts";
import { ROOT } from "./shell.ts";

const ignore = !(await probeSandbox({ needsNetwork: false }, Deno.env.toObject())).ok;

const TEST = `require("node:test")("total", () => {
  try { require("node:fs").writeFileSync("planted", ""); } catch {}
  require("node:assert").equal(6 * 7, 42);
});`;

Deno.test("the reviewer of security.md runs the tests, cannot write, and decides the job", { ignore }, () => {
  using bench = new Workbench();
  const page = Deno.readTextFileSync(`${ROOT}/docs/security.md`);
  for (const [, file, text] of page.matchAll(/`([^`\s]+)`:\n\n```\w*\n([^]*?)^```$/gm)) bench.write({ [file!]: text! });
  bench.write({ "total.test.js": TEST });
  bench.commit();
  bench.sh("git update-ref refs/remotes/origin/main main");
  const job = (approve: boolean) => {
    const turns = [call("Bash", { command: "node --test" }), call("StructuredOutput", { approve, reason: "Ran." })];
    const flags = [...bench.script({ main: turns }), "--record", `../${approve}.jsonl`].join(" ");
    return bench.sh(`deputy() { ${bench.argv.join(" ")} "$@" ${flags}; }; . ./review-tests.sh`);
  };
  assert.match(job(true), /"approve":true/);
  assert.match(bench.read("../true.jsonl"), /pass 1/);
  assert.ok(!bench.has("planted"));
  assert.throws(() => job(false));
  assert.match(bench.read("../false.jsonl"), /pass 1/);
});
