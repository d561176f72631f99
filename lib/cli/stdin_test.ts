import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Workbench } from "../testing/workbench.ts";

const RECORD = ["--record", "../run.jsonl"];
const STREAMED = ["--input-format", "stream-json", "--output-format", "stream-json"];
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const frame = (content) => `{"type":"user","message":{"role":"user","content":${content}}}\n`;
const run = (bench, stdin, ...flags) =>
  bench.cli(["-p", ...bench.script({ main: ["Done."] }), ...RECORD, ...flags], { stdin });

Deno.test("process: a slow pipe is read to its end, with a notice", () => {
  using bench = new Workbench();
  const words = [...bench.argv, "-p", "Hi.", ...bench.script({ main: ["Done."] }), ...RECORD].map((word) =>
    `'${word}'`
  );
  const wait = "for i in $(seq 200); do grep -qs '</dev/null' err && break; sleep 0.1; done";
  bench.sh(`(${wait}; echo late) | ${words.join(" ")} 2> err`);
  assert.match(bench.read("err"), /waiting for stdin.*<\/dev\/null/);
  assert.ok(bench.read("../run.jsonl").includes("Hi.\\n\\nlate"));
});

Deno.test("process: a run with a prompt does not wait for an idle socket", async () => {
  using bench = new Workbench();
  const [program, ...args] = [...bench.argv, "-p", "Hi.", ...bench.script({ main: ["Done."] }), "--timeout", "30"];
  // The fourth descriptor is a socket in every runtime.
  const child = spawn("/bin/sh", ["-c", 'exec "$@" <&3', "sh", program, ...args], {
    cwd: bench.work,
    env: bench.env,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  assert.deepEqual(await once(child, "exit"), [0, null]);
  child.stdio[3].destroy();
});

Deno.test("a prompt may be UTF-16, and one that does not decode is refused with its line", async () => {
  using bench = new Workbench();
  for (const [text, flags] of [["żółw", []], [frame('"żółw"'), STREAMED]]) {
    assert.equal((await run(bench, utf16(text), ...flags)).code, 0);
    assert.ok(bench.read("../run.jsonl").includes("żółw"));
  }
  const plain = await run(bench, Buffer.from("a\ncafé", "latin1"));
  assert.deepEqual([plain.code, /stdin:2: not UTF-8/.test(plain.stderr)], [2, true]);
  const streamed = await run(bench, Buffer.from(frame('"a"') + frame('"café"'), "latin1"), ...STREAMED);
  assert.deepEqual([streamed.code, /stdin: line 2 is not UTF-8/.test(streamed.stderr)], [2, true]);
});

Deno.test("a frame that is nested too deep is refused with its line", async () => {
  using bench = new Workbench();
  const { code, stderr } = await run(bench, frame("[".repeat(50_000) + "]".repeat(50_000)), ...STREAMED);
  assert.deepEqual([code, /line 1 is nested more than the limit of 256/.test(stderr)], [2, true]);
});
