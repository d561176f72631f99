import assert from "node:assert/strict";
import { agentFile, call, scripted, Workbench } from "../testing/workbench.ts";

const command = (name, fields, body) => ({ [`.claude/commands/${name}.md`]: `---\n${fields}\n---\n${body}\n` });
const touch = (name) => call("Bash", { command: `touch ${name}` });
const DONE = { text: "Done." };

async function slash(bench, prompt, script = { main: [DONE] }, flags = [], stdin = "") {
  const args = ["-p", prompt, "--output-format", "stream-json", "--record", "../run.jsonl", ...bench.script(script)];
  bench.sh("rm -f ../run.jsonl");
  const ran = scripted(await bench.cli([...args, ...flags], { stdin }));
  return { ...ran, journal: bench.has("../run.jsonl") ? bench.read("../run.jsonl") : "" };
}

Deno.test("a command is filled in, and an argument stays text", async () => {
  using bench = new Workbench();
  const body = `A[$0] B[!\`echo $ARGUMENTS\`] C[!\`echo "x $1"\`] D[!\`echo 'y $1'\`] $7 (@note.txt). @nobody`;
  const file = `\uFEFF---\nargument-hint: [a] [b]\nAllowed-Tools: Bash(echo:*)\n---\n${body}`.replaceAll("\n", "\r\n");
  bench.write({ ".claude/commands/git/say.MD": file, "note.txt": "THE-NOTE", "other.txt": "THE-OTHER" });
  bench.write(command("unused", "description: Unused", "UNUSED-BODY"));
  const ran = await slash(bench, "/git:say @other.txt it's;$(id)", undefined, [], "PIPED");
  assert.equal(ran.code, 0, ran.stderr);
  assert.ok(ran.journal.includes("A[@other.txt] B[@other.txt it's;$(id)] C[x it's;$(id)] D[y it's;$(id)] $7"));
  assert.match(ran.journal, /THE-NOTE\\n\\nPIPED/);
  assert.doesNotMatch(ran.journal, /THE-OTHER|UNUSED-BODY/);
  assert.deepEqual(ran.events[0].slash_commands, ["git:say", "unused"]);
  assert.equal((await bench.cli(["replay", "../run.jsonl", "--current"])).code, 0);
  bench.write({ ".claude/commands/git/say.MD": "Other." });
  assert.notEqual((await bench.cli(["replay", "../run.jsonl", "--current"])).code, 0);
});

Deno.test("a mistaken name or a broken file is exit 2, and other prompts are text", async () => {
  using bench = new Workbench();
  bench.write(command("deploy", "", "THE-BODY"), command("bad", "disalowed-tools: Bash", "x"));
  bench.write(command("ps", "shell: powershell", "x"));
  bench.write(command("lost", "agent: nobody", "x"), command("doc", "", "!`cat <<E\n$0\nE`"));
  for (const prompt of ["/deplyo now", "/a:b c", "/nothing", "/bad", "/lost", "/ps", "/doc a;b"]) {
    assert.equal((await slash(bench, prompt)).code, 2, prompt);
  }
  for (
    const [prompt, flags, stdin] of [["/tmp is full"], ["", [], "/deploy"], ["/deploy", ["--disable-slash-commands"]]]
  ) {
    const { code, journal } = await slash(bench, prompt, undefined, flags, stdin);
    assert.deepEqual([code, journal.includes("THE-BODY")], [0, false], prompt);
  }
  assert.match((await bench.cli(["lint"])).stdout, /bad\.md:2.*disallowed-tools[^]*no agent nobody/);
});

Deno.test("a denied or failed shell line ends the run before any request", async () => {
  using bench = new Workbench();
  bench.write(command("a", "", "!`touch made`"), command("b", "", "!`cat gone`"), command("c", "", "!`grep x e`"), {
    e: "",
  });
  const { code, result } = await slash(bench, "/a");
  assert.deepEqual([code, result.num_turns, result.permission_denials.length, bench.has("made")], [3, 0, 1, false]);
  assert.deepEqual([(await slash(bench, "/b")).code, (await slash(bench, "/c")).code], [3, 0]);
});

Deno.test("allowed-tools needs the prompt or a rule, is below deny rules, and reaches no child", async () => {
  using bench = new Workbench();
  bench.write(command("go", "allowed-tools: Bash(touch *)", "Go."), agentFile("kid"));
  const byModel = (name) => ({ main: [call("Skill", { skill: "go" }), touch(name), DONE] });
  await slash(bench, "Go", byModel("bare"), ["--allowedTools", "Skill"]);
  await slash(bench, "Go", byModel("named"), ["--allowedTools", "Skill(go)"]);
  const spawn = call("Agent", { subagent_type: "kid", prompt: "Go" });
  const script = { main: [touch("own"), touch("denied"), spawn, DONE], kid: [touch("child"), DONE] };
  assert.equal((await slash(bench, "/go", script, ["--disallowedTools", "Bash(touch denied)"])).code, 0);
  assert.deepEqual(["bare", "named", "own", "denied", "child"].filter((name) => bench.has(name)), ["named", "own"]);
});

Deno.test("a forked command gives its model, rules and hooks to the subagent alone", async () => {
  using bench = new Workbench();
  const hooks = "hooks:\n  PreToolUse:\n    - hooks:\n        - command: '! grep -q guarded || exit 2'";
  bench.write(
    command("go", `context: fork\nagent: kid\nmodel: haiku\nallowed-tools: Bash\n${hooks}`, "Go."),
    agentFile("kid"),
  );
  const ran = await slash(bench, "/go", {
    main: [touch("parent"), DONE],
    kid: [touch("child"), touch("guarded"), DONE],
  });
  assert.equal(ran.code, 0, ran.stderr);
  assert.deepEqual(["parent", "child", "guarded"].filter((name) => bench.has(name)), ["child"]);
  assert.deepEqual(ran.result.agents.map(({ model }) => /haiku/.test(model)), [false, true]);
});

Deno.test("under a trusted ref, commands come from the ref", async () => {
  using bench = new Workbench();
  bench.write(command("go", "", "FROM-REF"));
  bench.commit();
  bench.write(command("go", "", "FROM-CHANGE"), command("added", "", "x"));
  const { journal } = await slash(bench, "/go", undefined, ["--config-ref", "main"]);
  assert.deepEqual([journal.includes("FROM-REF"), journal.includes("FROM-CHANGE")], [true, false]);
  assert.equal((await slash(bench, "/added", undefined, ["--config-ref", "main"])).code, 2);
});

Deno.test("who may run a command, and what it denies", async () => {
  using bench = new Workbench();
  bench.write(command("mine", "disable-model-invocation: true", "x"), command("yours", "user-invocable: false", "x"));
  bench.write(command("barred", "", "x"), command("safe", "disallowed-tools: Bash", "x"));
  const calls = ["mine", "yours", "barred", "safe"].map((skill) => call("Skill", { skill }));
  const flags = ["--allowedTools", "Bash", "--disallowedTools", "Skill(barred *)"];
  const ran = await slash(bench, "Go", { main: [...calls, touch("made"), DONE] }, flags);
  assert.deepEqual(ran.replies().map(({ isError }) => isError), [true, false, true, false, true]);
  assert.deepEqual([(await slash(bench, "/mine")).code, (await slash(bench, "/yours")).code], [0, 2]);
});

Deno.test("a command's model serves the main agent, and needs a price under a cap", async () => {
  using bench = new Workbench();
  bench.write(command("go", "model: haiku", "Go."), command("odd", "model: unpriced-1", "Go."));
  const { agents: [{ model }], modelUsage } = (await slash(bench, "/go")).result;
  assert.match(model, /haiku/);
  assert.deepEqual(Object.keys(modelUsage), [model]);
  assert.equal((await slash(bench, "/odd", undefined, ["--max-budget-usd", "5"])).code, 2);
});
