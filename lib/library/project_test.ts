import assert from "node:assert/strict";
import { BadInput, loadProject } from "../../mod.ts";
import { fc } from "../testing/mod.ts";
import { agentFile, call, Workbench } from "../testing/workbench.ts";

/** Every command that it allows is harmless, and stays in the temporary workspace. */
function project() {
  const w = new Workbench();
  w.write(
    { "src/a.txt": "x\n", "docs/b.md": "x\n", ".env": "x\n" },
    agentFile("lead", "tools: Read, Grep, Bash(git diff *), Agent(fixer, fork, planner)"),
    agentFile("fixer", "permissionMode: acceptEdits\ndisallowedTools: Edit(docs/**)"),
    agentFile("planner", "permissionMode: plan\nmodel: haiku"),
    agentFile("apart", "tools: Write, Bash, Agent\nisolation: worktree\nmemory: project"),
    {
      ".claude/settings.json": {
        permissions: { allow: ["Edit(docs/**)"], ask: ["Bash(mv *)"], deny: ["Read(.env)", "Agent(model:opus)"] },
      },
    },
  );
  w.commit();
  return w;
}

/** Whether a scripted session lets the last agent of `chain` make the call. */
async function sessionAllows(w, chain, { tool, input }) {
  const idAt = (depth) => "0" + ".1".repeat(depth);
  const spawns = chain.map((step) => {
    const { type, ...parameters } = typeof step === "string" ? { type: step } : step;
    return call("Agent", { prompt: "Go.", subagent_type: type, ...parameters });
  });
  const turns = [...spawns.map((spawn) => [spawn, "Done."]), [call(tool, input), "Done."], ["Done."]];
  const ran = await w.run(Object.fromEntries(turns.map((list, depth) => [idAt(depth), list])));
  const [reply] = ran.replies(idAt(chain.length));
  assert.ok(reply, `the session did not follow ${JSON.stringify(chain)}: ${ran.stderr}`);
  const isRefused = ran.result.permission_denials.length > 0 ||
    (reply.isError && /^No such tool|is ephemeral/.test(reply.text));
  return !isRefused;
}

Deno.test("scripted sessions agree with decide on generated chains and calls", async () => {
  const seen = { allow: 0, ask: 0, deny: 0, deep: 0 };
  for (let seed = 1; seed <= 100; seed++) {
    using w = project();
    const { arbitraries, decide } = await loadProject(w.work, { env: w.env });
    const calls = fc.oneof(arbitraries.call, arbitraries.spellings("Edit(*.txt)"), arbitraries.spellings("Read(.env)"));
    const [[chain, given]] = await fc.sample(fc.tuple(arbitraries.chain, calls), { seed, numRuns: 1 });
    const { behavior, reason } = await decide(chain, given);
    assert.equal(
      await sessionAllows(w, chain, given),
      behavior === "allow",
      JSON.stringify({ seed, chain, given, reason }),
    );
    seen[behavior]++;
    if (chain.length > 1) seen.deep++;
  }
  assert.ok(Object.values(seen).every((count) => count >= 5), JSON.stringify(seen));
});

Deno.test("dispatch and decide answer for the project, and a refused spawn ends a chain", async () => {
  using w = project();
  const { dispatch, decide } = await loadProject(w.work, { env: w.env });
  const write = { tool: "Write", input: { file_path: "src/a.txt", content: "y" } };
  assert.deepEqual([dispatch("Fixer").type, dispatch("fork").kind, dispatch("none").kind], [
    "fixer",
    "fork",
    "unknown",
  ]);
  assert.equal((await decide([], write)).behavior, "ask");
  assert.equal(
    (await decide(["lead", "fixer", "fork"], { tool: "Read", input: { file_path: ".env" } })).behavior,
    "deny",
  );
  assert.equal((await decide(["fixer"], write)).behavior, "allow");
  assert.match((await decide([{ type: "fixer", model: "opus" }], write)).reason, /Agent\(model:opus\)/);
  assert.match((await decide(["lead", "apart"], write)).reason, /Agent\(fixer, fork, planner\)/);
});

Deno.test("an unknown option throws", async () => {
  using w = project();
  await assert.rejects(
    loadProject(w.work, { env: w.env, permisionMode: "plan" }),
    /options.permisionMode is not a known/,
  );
  await assert.rejects(loadProject(w.work, { env: w.env, prompt: "Hi." }), BadInput);
  const { decide, arbitraries } = await loadProject(w.work, { env: w.env });
  await assert.rejects(decide([{ type: "lead", mode: "plan" }], { tool: "Read", input: {} }), /chain.0.mode/);
  await assert.rejects(decide([], { tool: "Read", inputs: {} }), BadInput);
  assert.throws(() => arbitraries.spellings("Eddit"), BadInput);
});

Deno.test("process: the shell spellings of a pattern really do what it names", async () => {
  using w = new Workbench();
  w.write({ "src/a.txt": "a\n", "b.txt": "b\n", "../bin/mark.sh": `#!/bin/sh\necho "$@" > ${w.path("../marked")}\n` });
  w.commit();
  w.env.PATH = `${w.path("../bin")}:${w.env.PATH}`;
  const { spellings } = (await loadProject(w.work, { env: w.env })).arbitraries;
  const linesOf = async (pattern) =>
    (await fc.sample(spellings(pattern), { seed: 1, numRuns: 100 })).flatMap(({ input }) => input.command ?? [])
      // These need a download, root or a program that a machine may lack.
      .filter((line) => !/\b(npx|sudo|perl|setsid)\b/.test(line));
  const run = (line) =>
    new Deno.Command("bash", { args: ["-c", line], cwd: w.work, env: w.env, clearEnv: true, stdin: "null" })
      .outputSync();
  for (const line of await linesOf(`Edit(/${w.path("src/a.txt")})`)) {
    // The file differs from its commit, so that restoring it is a change.
    w.sh(`git reset -q --hard; ${/git rm/.test(line) ? "" : "echo aa > src/a.txt;"} touch -t 200001010000 src/a.txt`);
    const stamp = () => w.has("src/a.txt") && `${Deno.statSync(w.path("src/a.txt")).mtime} ${w.read("src/a.txt")}`;
    const before = stamp();
    run(line);
    assert.notEqual(stamp(), before, line);
  }
  for (const line of await linesOf("Bash(mark.sh now)")) {
    w.write({ "../marked": "" });
    run(line);
    assert.equal(w.read("../marked"), "now\n", line);
  }
});
