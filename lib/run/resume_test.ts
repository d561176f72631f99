import assert from "node:assert/strict";
import { call, scripted, until, Workbench } from "../testing/workbench.ts";

const bash = (command) => call("Bash", { command });

for (const signal of ["SIGKILL", "SIGTERM"]) {
  Deno.test(`process: after ${signal}, resume goes on with the settings that were given inline`, async () => {
    using w = new Workbench();
    const main = [bash("echo once >> log; sleep 60"), bash('echo "$PLAIN $MY_TOKEN" > seen'), "Done."];
    const settings = JSON.stringify({ env: { PLAIN: "plain", MY_TOKEN: "hush-hush-value" } });
    const first = w.spawn(
      w.runArgs({ main }, "--allowedTools", "Bash", "--settings", settings, "--record", "../run.jsonl"),
    );
    await until(() => w.has("log"));
    first.child.kill(signal);
    await first.done;

    const resumed = scripted(await w.spawn(["resume", "../run.jsonl"]).done);
    assert.deepEqual([resumed.code, w.read("log"), w.read("seen")], [0, "once\n", "plain hush-hush-value\n"]);
    assert.match(resumed.replies()[0].text, /may have happened/);
    assert.equal((await w.cli(["replay", resumed.result.session_id])).stdout, resumed.stdout);
    assert.equal(w.sh("grep -rl hush-hush-value ../home/.local ../run.jsonl || true"), "");
  });
}
