import assert from "node:assert/strict";
import { mapStrings } from "../../core/data.ts";
import { journalAt, readHistory } from "../../run/journals.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";
import { differenceFrom } from "./compare.ts";
import { collectRunFacts, pinnedAnswer } from "./facts.ts";
import { render } from "./render.ts";

const factsOf = (history) => ({ commands: [{ exitCode: 0, run: collectRunFacts(history) }], fileChanges: [] });

async function recorded(bench, script, ...flags) {
  await bench.run(script, "--record", "../run.jsonl", ...flags);
  return await readHistory(journalAt(bench.path("../run.jsonl")), (message) => message);
}

// This runs the real tools, so it fails when one of their notes is reworded and `steps.ts` does not know the new words.
Deno.test("a tool's output is pinned, and the notes that deputy adds are not", async () => {
  using bench = new Workbench();
  bench.write({ "two.txt": "a\na\n", "empty.txt": "" });
  const rows = [
    [call("Read", { file_path: "two.txt", limit: 1 }), "result", "1\ta"],
    [call("Read", { file_path: "empty.txt" }), "result", ""],
    [call("Read", { file_path: "missing.txt" }), "error", ""],
    [call("Grep", { pattern: "^a", output_mode: "content", head_limit: 1 }), "result", "two.txt:1:a"],
    [call("Grep", { pattern: "nowhere" }), "result", ""],
    [call("Glob", { pattern: "*.none" }), "result", ""],
    [call("Bash", { command: "true" }), "result", ""],
    [call("Bash", { command: "echo broke; exit 3" }), "error", "broke\nexit 3"],
    [call("Bash", { command: "sleep 5", timeout: 1 }), "error", ""],
    [call("Bash", { command: "true", run_in_background: true }), "result", ""],
    [call("Write", { file_path: "new.txt", content: "x" }), "result", ""],
  ];
  const script = { main: [...rows.map(([turn]) => turn), "Done."] };
  const [{ steps }] = collectRunFacts(await recorded(bench, script, "--dangerously-skip-permissions")).agents;
  assert.deepEqual(
    steps.filter(({ kind }) => kind === "result" || kind === "error"),
    rows.map(([, kind, text]) => ({ kind, text })),
  );
});

Deno.test("a new built-in tool or other wording fails neither format, and a denial shows its rule", async () => {
  using bench = new Workbench();
  bench.write(agentFile("solo", "tools: Bash, Later"));
  const script = { main: [call("Bash", { command: "git push" }), "No."] };
  const history = await recorded(bench, script, "--agent", "solo", "--model", "m", "--disallowedTools", "Bash(git *)");
  history.denials[0].rule = "Bash(git *)";
  const format2 = render(factsOf(history));
  assert.match(format2, /^deputy transcript 2\n[^]*\ntools: {2}Bash\nlisted: Later\ndenied: Bash by Bash\(git \*\)\n/);
  const format1 = "exit 0\nsuccess: No.\n\n== 0 solo: completed\nmodel:  m\ntools:  Bash\ndenied: Bash\nuser:   Go.\n" +
    'calls:  Bash {"command":"git push"}\nerror:  Permission denied: denied by the rule\nsays:   No.\n';

  const upgraded = mapStrings(history, (text) => text.replace("Permission denied", "Refused"));
  upgraded.agents[0].state.offered = ["Later", "Bash", "Unheard"];
  for (const saved of [format1, format2]) assert.equal(differenceFrom(saved, factsOf(upgraded)), undefined);
  upgraded.start.config.definitions.find(({ name }) => name === "solo").tools.pop();
  assert.match(differenceFrom(format2, factsOf(upgraded)), /^-listed: Later$/m);
});

Deno.test("a field that a later release adds to a review's answer is not pinned", () => {
  const answer = '{"approve":false,"score":1,"findings":[{"file":"a","id":"x"}]}';
  assert.equal(pinnedAnswer("review", answer), '{"approve":false,"findings":[{"file":"a"}]}');
  assert.equal(pinnedAnswer("prompt", answer), answer);
});
