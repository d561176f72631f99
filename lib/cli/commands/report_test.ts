import assert from "node:assert/strict";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";

Deno.test("process: the page has every agent, denial and cost, and keeps all text as text", async () => {
  using bench = new Workbench();
  const hostile = '</pre></style><script src="//x.test">\n@@ -1 +1 @@\n+<img>\n';
  const { result } = await bench.run(
    {
      main: [call("Agent", { description: "d", prompt: hostile, model: "haiku" }), hostile],
      "0.1": [call("Bash", { command: "rm '<img>'" }), "THE-REPORT"],
    },
    "--record",
    "r.jsonl",
  );
  assert.equal((await bench.spawn(["report", "r.jsonl", "-o", "out/r.html"]).done).code, 0);
  const page = bench.read("out/r.html");
  assert.doesNotMatch(page, /<script|<img|<link|url\(|href="[^#]/);
  assert.match(page, /<h2>Denials<\/h2>.*0\.1.*Bash.*&lt;img&gt;/);
  assert.match(page, /id="agent-0\.1"[^]*THE-REPORT/);
  assert.match(page, /<details class="agent" open>/);
  for (const { model, cost_usd } of result.agents) {
    assert.ok(page.includes(model) && page.includes(cost_usd.toFixed(4)));
  }
  const bars = [...page.matchAll(/"left:(.*?)%;width:(.*?)%/g)].map(([, left, width]) => [Number(left), Number(width)]);
  assert.ok(bars.length >= 6 && bars.every(([left, width]) => left >= 0 && width >= 0 && left + width < 100.1));
  assert.equal((await bench.cli(["report", "r.jsonl"])).stdout, page);
});

Deno.test("findings come worst first, each with the reviewers that found it", async () => {
  using bench = new Workbench();
  bench.write(agentFile("a"), agentFile("b"));
  bench.commit();
  bench.write({ x: "1\n2\n" });
  const verdict = (...findings) => [call("StructuredOutput", { approve: true, findings })];
  const minor = { file: "x", line: 1, severity: "minor", note: "Small." };
  const script = {
    a: verdict(minor),
    b: verdict({ ...minor, file: "./x" }, { file: "x", line: 2, severity: "critical", note: "Big." }),
  };
  await bench.cli([
    "review",
    "--base",
    "main",
    "--reviewers",
    "a,b",
    "--record",
    "../r.jsonl",
    ...bench.script(script),
  ]);
  const { stdout } = await bench.cli(["report", "../r.jsonl"]);
  const rows = stdout.split("<tr>").filter((row) => row.includes('class="badge'));
  assert.match(stdout, /<h1>Review blocked<\/h1>/);
  assert.deepEqual(rows.map((row) => row.match(/x:\d|#agent-[\d.]+/g)), [["x:2", "#agent-0.2"], [
    "x:1",
    "#agent-0.1",
    "#agent-0.2",
  ]]);
});

Deno.test("a verified review shows each verifier's answer, and the numbered diff in colour", async () => {
  using bench = new Workbench();
  bench.write(agentFile("a"), { x: "old\n" });
  bench.commit();
  bench.write({ x: "one\ntwo\nthree\n" });
  const answer = (value) => [call("StructuredOutput", value)];
  const findings = [1, 2, 3].map((line) => ({ file: "x", line, severity: "critical", note: "Bad." }));
  const script = bench.script({
    a: answer({ approve: false, findings }),
    "0.2": answer({ upheld: true, reason: "IT-IS" }),
    "0.3": answer({ upheld: false, reason: "IT-IS-NOT" }),
  });
  await bench.cli(["review", "--base", "main", "--reviewers", "a", "--verify", "--record", "../r.jsonl", ...script]);
  const { stdout } = await bench.cli(["report", "../r.jsonl"]);
  assert.match(stdout, /2 findings · 1 refuted/);
  assert.match(stdout, /Set aside.*x:2.*IT-IS-NOT.*Verification.*badge upheld.*IT-IS<.*badge refuted.*badge failed/);
  assert.match(stdout, /<span class="bad"> +-old\n<\/span><span class="good">1 \+one\n/);
});

Deno.test("a file that is no recording, and a page in the recording's place, are refused", async () => {
  using bench = new Workbench();
  await bench.run({ main: ["Done."] }, "--record", "r.jsonl");
  bench.write({ other: "text\n" });
  for (const [args, message] of [[["other"], /other:1: /], [["r.jsonl", "-o", "./r.jsonl"], /the recording itself/]]) {
    const { code, stderr } = await bench.cli(["report", ...args]);
    assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
  }
});
