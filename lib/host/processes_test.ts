import assert from "node:assert/strict";
import { BYPASS, hooks, isAlive, runProcess } from "../testing/host_probes.ts";
import { call, scripted, until, Workbench } from "../testing/workbench.ts";

const onLinux = { ignore: Deno.build.os !== "linux" };

/** Leaves three processes behind: a job, a job with no environment, and a daemon that ignores SIGTERM. */
const LITTER = `sleep 300 & echo $! >> pids
env -i sleep 300 & echo $! >> pids
(trap '' TERM; setsid sleep 300 >/dev/null 2>&1 & echo $! >> pids)
`;
const pidsIn = (bench) => bench.read("pids").trim().split("\n");
const results = ({ events }) => events.filter(({ type }) => type === "result");

Deno.test("process: after a success nothing survives of tools or hooks", onLinux, async () => {
  using bench = new Workbench();
  bench.write({ ".claude/settings.json": hooks({ SessionStart: LITTER, SessionEnd: LITTER }) });
  const count = 'for pid in $(cat pids); do kill -0 "$pid" && echo alive; done | wc -l';
  const ran = await runProcess(bench, {
    main: [call("Bash", { command: LITTER }), call("Bash", { command: count }), "Done."],
  }, BYPASS);
  assert.deepEqual([ran.code, ran.replies()[1].text, pidsIn(bench).length], [0, "6", 9]);
  await until(() => !pidsIn(bench).some(isAlive));
});

for (const [ending, code] of [["--timeout", 4], ["SIGINT", 130], ["SIGTERM", 143]]) {
  Deno.test(`process: ${ending} leaves one result, a SubagentStop for each child and no process`, onLinux, async () => {
    using bench = new Workbench();
    bench.write({
      ".claude/settings.json": hooks({ SubagentStart: "cat >> started", SubagentStop: "cat >> stopped" }),
    });
    // The last one has neither the group nor the mark, only its parent.
    const command = `${LITTER}env -i setsid sleep 300 & echo $! >> pids; wait`;
    const { child, done } = bench.spawn(bench.runArgs(
      {
        main: [call("Agent", { prompt: "Go.", run_in_background: true }), call("Agent", { prompt: "Go." })],
        "0.1": [{ text: "Late.", delayMs: 300_000 }],
        "0.2": [call("Agent", { prompt: "Go." })],
        "0.2.1": [call("Bash", { command })],
      },
      BYPASS,
      "--timeout",
      ending === "--timeout" ? "3" : "60",
    ));
    if (ending !== "--timeout") {
      await until(() => bench.has("pids") && pidsIn(bench).length === 4);
      child.kill(ending);
    }
    const ran = scripted(await done);
    assert.deepEqual([ran.code, results(ran).length], [code, 1]);
    const ids = (name) => bench.read(name).trim().split("\n").map((line) => JSON.parse(line).agent_id).sort();
    assert.deepEqual(ids("stopped"), ["0.1", "0.2", "0.2.1"]);
    assert.deepEqual(ids("started"), ids("stopped"));
    await until(() => !pidsIn(bench).some(isAlive));
  });
}

Deno.test("a run that ends leaves the processes of another alone", onLinux, async () => {
  using bench = new Workbench();
  const command = "setsid sleep 300 & touch ready; until [ -e over ]; do sleep 0.05; done; kill -0 $! && echo alive";
  const first = bench.run({ main: [call("Bash", { command }), "Done."] }, BYPASS);
  await until(() => bench.has("ready"));
  await bench.run({ main: [call("Bash", { command: "true" }), "Done."] }, BYPASS);
  bench.write({ over: "" });
  assert.equal((await first).replies()[0].text, "alive");
});

Deno.test("process: tools and hooks get no provider key, and other secrets are redacted", async () => {
  using bench = new Workbench();
  const keys = { ANTHROPIC_API_KEY: "dummy-key-1", ANTHROPIC_AUTH_TOKEN: "dummy-key-2", OTHER: "dummy-key-3" };
  Object.assign(bench.env, keys, { NPM_TOKEN: "dummy-token" });
  const deputy = { providers: { other: { baseURL: "http://127.0.0.1:1", apiKeyEnv: "OTHER" } } };
  bench.write({
    ".claude/settings.json": { deputy, env: { GREETING: "hello" }, ...hooks({ PreToolUse: "env > hook.env" }) },
    "keys.txt": Object.values(keys).join(" "),
  });
  const command = "env > tool.env; echo $NPM_TOKEN $GREETING; cat keys.txt";
  const ran = await runProcess(bench, { main: [call("Bash", { command }), "Done."] }, BYPASS);
  assert.match(ran.replies()[0].text, /^\[redacted\] hello\n\[redacted\] \[redacted\] \[redacted\]\n\[deputy: secrets/);
  for (const name of ["tool.env", "hook.env"]) {
    assert.doesNotMatch(bench.read(name), /dummy-key/);
    assert.match(bench.read(name), /NPM_TOKEN=dummy-token/);
  }
});
