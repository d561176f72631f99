import assert from "node:assert/strict";
import { isAlive } from "../testing/host_probes.ts";
import { until, Workbench } from "../testing/workbench.ts";

const onLinux = { ignore: Deno.build.os !== "linux" };
const JSON_OUT = ["--output-format", "json"];

for (
  const [step, stop, code] of [["ls-files --others", "SIGHUP", 129], ["read-tree", "SIGTERM", 143], [
    "read-tree",
    "",
    4,
  ]]
) {
  Deno.test(`process: ${stop || "--timeout"} ends a review whose git ${step} hangs`, onLinux, async () => {
    using bench = new Workbench();
    bench.commit();
    const hang = `sleep 60 & echo $! > ${bench.path("../pid")}; wait`;
    const git = bench.sh("command -v git").trim();
    bench.write({ "../bin/git": `#!/bin/sh\ncase "$*" in *"${step}"*) ${hang};; esac\nexec ${git} "$@"\n` });
    bench.sh("chmod +x ../bin/git; mkdir ../tmp");
    const env = { ...bench.env, PATH: `${bench.path("../bin")}:${bench.env.PATH}`, TMPDIR: bench.path("../tmp") };
    const args = [
      "review",
      "--base",
      "main",
      "--format",
      "json",
      "--out",
      "text=../out",
      "--timeout",
      stop ? "60" : "5",
    ];
    const { child, done } = bench.spawn(args, { env });
    await until(() => bench.has("../pid") && bench.read("../pid"));
    if (stop) child.kill(stop);
    const ran = await done;
    assert.deepEqual([ran.code, JSON.parse(ran.stdout).exit_code, bench.sh("ls ../tmp | sed /^deno-/d")], [
      code,
      code,
      "",
    ]);
    assert.match(bench.read("../out"), /did not complete/);
    await until(() => !isAlive(bench.read("../pid")));
  });
}

for (const args of [["-p"], ["-p", "Hi.", "--settings", "fifo"], ["review", "--diff", "fifo"]]) {
  Deno.test(`process: --timeout ends the wait for input of ${args.join(" ")}`, onLinux, async () => {
    using bench = new Workbench();
    bench.sh("mkfifo fifo");
    const { child, done } = bench.spawn([...args, ...JSON_OUT, "--timeout", "0.3"], { stdin: "piped" });
    const { code, stdout } = await done;
    await child.stdin.close();
    assert.deepEqual([code, JSON.parse(stdout).subtype], [4, "error_timeout"]);
  });
}

Deno.test("process: a pipe that is written to is read whole", onLinux, () => {
  using bench = new Workbench();
  const words = [...bench.argv, "-p", "Hi.", "--script", "fifo"].map((word) => `'${word}'`).join(" ");
  assert.equal(bench.sh(`mkfifo fifo; echo 'main: [Done.]' > fifo & ${words}`), "Done.\n");
});

for (const [stop, code] of [["", 4], ["SIGTERM", 143]]) {
  Deno.test(`process: ${stop || "--timeout"} holds while nobody reads stdout`, onLinux, async () => {
    using bench = new Workbench();
    const script = bench.script({ main: ["x".repeat(200_000)] });
    const [program, ...args] = [
      ...bench.argv,
      "-p",
      "Hi.",
      ...script,
      ...JSON_OUT,
      "--verbose",
      "--timeout",
      stop ? "60" : "3",
    ];
    const pipes = { stdin: "null", stdout: "piped", stderr: "null" };
    const child = new Deno.Command(program, { args, cwd: bench.work, env: bench.env, clearEnv: true, ...pipes })
      .spawn();
    const reader = child.stdout.getReader();
    await reader.read();
    if (stop) child.kill(stop);
    const status = await child.status;
    assert.deepEqual([status.code, status.signal], [code, null]);
    await reader.cancel();
  });
}

Deno.test("process: workflow commands are defused if the run or its replay is on a runner", async () => {
  using bench = new Workbench();
  const [desk, runner] = [bench.env, { ...bench.env, GITHUB_ACTIONS: "true" }];
  const stdout = async (env, ...args) => (await bench.spawn(args, { env }).done).stdout;
  const run = ["-p", "Hi.", ...bench.script({ main: ["::error::x"] }), "--record"];
  const [plain, defused] = ["::error::x\n", ":\u200b:error::x\n"];
  assert.deepEqual([await stdout(desk, ...run, "desk"), await stdout(runner, ...run, "runner")], [plain, defused]);
  assert.equal(await stdout(desk, "replay", "desk"), plain);
  assert.equal(await stdout(runner, "replay", "desk"), defused);
  assert.equal(await stdout(desk, "replay", "runner"), defused);
});
