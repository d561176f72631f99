import assert from "node:assert/strict";
import { call, scripted, until, Workbench } from "../../testing/workbench.ts";

const ID = "11111111-2222-4333-8444-555555555555";
const DELEGATE = call("Agent", { description: "d", prompt: "Look around." });
const tasks = (bench, line, ...rest) => bench.cli(["tasks", ...line.replace("ID", ID).split(" "), ...rest]);
const listing = async (bench) => JSON.parse((await tasks(bench, "ID --json")).stdout || "{}");

/** A run whose child waits in a command until the file `go` exists. */
async function live(bench) {
  const wait = call("Bash", { command: "touch waiting; for i in $(seq 600); do [ -e go ] && break; sleep 0.05; done" });
  const script = { main: [DELEGATE, "Done."], "0.1": [wait, "Looked."] };
  const run = bench.spawn(bench.runArgs(script, "--session-id", ID, "--dangerously-skip-permissions"));
  await until(() => bench.has("waiting"));
  return run;
}

Deno.test("a finished session is listed and shown, and its child continued and released", async () => {
  using bench = new Workbench();
  assert.equal((await bench.cli(["tasks"])).stdout, "No sessions.\n");
  await bench.run({ main: [DELEGATE, "Done."], "0.1": ["Looked.\x1b[2J"] }, "--session-id", ID);
  assert.match((await bench.cli(["tasks"])).stdout, new RegExp(`^${ID} +finished .* The task\\.$`, "m"));
  assert.match((await tasks(bench, ID.slice(0, 8))).stdout, /^0\.1 +general-purpose +completed +1 +\$0\.\d+$/m);
  const shown = "0.1 general-purpose: completed\nuser:   Look around.\nsays:   Looked.\\u001b[2J\n";
  for (const verb of ["show", "attach"]) assert.equal((await tasks(bench, `${verb} ID 0.1`)).stdout, shown);

  const sent = await tasks(bench, "send ID 0.1 Once more.", ...bench.script({ "0.1": ["Again."] }));
  assert.deepEqual([sent.code, sent.stdout], [0, "Again.\n"]);
  assert.match((await tasks(bench, "show ID 0.1")).stdout, /Looked[^]*Once more\.[^]*Again\./);
  assert.equal((await tasks(bench, "release ID 0.1")).code, 0);
  assert.match((await tasks(bench, "ID")).stdout, /completed, released/);

  for (
    const [line, message] of [
      ["send ID 0.1 hi", /released/],
      ["send ID 0.1", /there is no message/],
      ["send ID 0 hi", /--resume/],
      ["stop ID 0.1", /not running/],
      ["show ID 0.9", /has no agent 0\.9; it has 0, 0\.1/],
      ["abcdef", /no such session/],
    ]
  ) {
    const { code, stderr } = await tasks(bench, line);
    assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
  }
});

Deno.test("process: a live child is listed, steered and followed to its end", async () => {
  using bench = new Workbench();
  const run = await live(bench);
  const { state, agents } = await listing(bench);
  assert.deepEqual([state, agents.map(({ status }) => status)], ["live", ["running", "running"]]);
  assert.equal((await tasks(bench, "send ID 0.1 SENT")).code, 0);
  const attached = bench.spawn(["tasks", "attach", ID, "0.1"], { stdin: "piped" });
  await new Blob(["TYPED"]).stream().pipeTo(attached.child.stdin);
  await until(() => bench.sh(`cat "$HOME"/.local/state/deputy/sessions/${ID}/1.jsonl`).includes("TYPED"));
  bench.write({ go: "" });
  const { code, stdout } = await attached.done;
  assert.deepEqual([code, (await run.done).code], [0, 0]);
  assert.match(stdout, /Look around\.[^]*SENT[^]*TYPED[^]*says: +Looked\.\n0\.1: completed\n$/);
});

Deno.test("process: a live child is stopped or released, and its parent goes on", async () => {
  for (const verb of ["stop", "release"]) {
    using bench = new Workbench();
    const run = await live(bench);
    assert.equal((await tasks(bench, `${verb} ID 0.1`)).code, 0);
    const { code, result } = scripted(await run.done);
    assert.deepEqual([code, result.agents[1].status], [0, "stopped"]);
    assert.equal((await listing(bench)).agents[1].released, verb === "release");
  }
});

Deno.test("process: a killed session says so, and takes orders only after a resume", async () => {
  using bench = new Workbench();
  const run = await live(bench);
  run.child.kill("SIGKILL");
  bench.write({ go: "" });
  await run.done;
  await until(async () => (await listing(bench)).state === "killed");
  assert.match((await tasks(bench, "send ID 0.1 hi")).stderr, /deputy resume/);
  assert.match((await bench.cli(["report", ID])).stdout, /<h1>The run has not ended/);
  assert.equal((await bench.spawn(["resume", ID]).done).code, 0);
  assert.equal((await listing(bench)).state, "finished");
});
