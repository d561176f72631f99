import assert from "node:assert/strict";
import { BYPASS, isAlive } from "../testing/host_probes.ts";
import { call, until, Workbench } from "../testing/workbench.ts";

const onLinux = { ignore: Deno.build.os !== "linux" };

/** A job, a job with no environment, a daemon, and that daemon's child with no environment. */
const LITTER = `sleep 60 & echo $! >> pids
(env -i sleep 60 & echo $! >> pids)
(setsid sh -c 'env -i setsid sleep 60 & echo $! $$ >> pids; wait' >/dev/null 2>&1 &)
`;
const pidsIn = (bench) => bench.has("pids") ? bench.read("pids").trim().split(/\s+/) : [];

for (const target of ["deputy", "its group"]) {
  Deno.test(`process: SIGKILL of ${target} ends all that commands started`, onLinux, async () => {
    using bench = new Workbench();
    const main = [call("Bash", { command: LITTER }), call("Bash", { command: `${LITTER} echo $$ >> pids; sleep 60` })];
    const args = [...bench.argv, ...bench.runArgs({ main }, BYPASS)];
    const options = { args, cwd: bench.work, env: bench.env, clearEnv: true };
    const child = new Deno.Command("setsid", { ...options, stdin: "null", stdout: "piped", stderr: "piped" }).spawn();
    await until(() => pidsIn(bench).length === 9);
    assert.ok(pidsIn(bench).every(isAlive));
    Deno.kill(target === "deputy" ? child.pid : -child.pid, "SIGKILL");
    await child.output();
    await until(() => !pidsIn(bench).some(isAlive));
  });
}

Deno.test("process: SIGKILL ends a git that hangs", onLinux, async () => {
  using bench = new Workbench();
  bench.commit();
  bench.write({ "../bin/git": `#!/bin/sh\ntrap '' TERM; sleep 60 & echo $! $$ > pids; wait\n` });
  bench.sh("chmod +x ../bin/git");
  const env = { ...bench.env, PATH: `${bench.path("../bin")}:${bench.env.PATH}`, TMPDIR: bench.home };
  const { child, done } = bench.spawn(["review", "--base", "main"], { env });
  await until(() => pidsIn(bench).length === 2);
  child.kill("SIGKILL");
  await done;
  await until(() => !pidsIn(bench).some(isAlive));
});
