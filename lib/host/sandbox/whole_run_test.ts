import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { BYPASS, isAlive, runProcess } from "../../testing/host_probes.ts";
import { needsBwrap } from "../../testing/sandbox_bench.ts";
import { agentFile, call, until, Workbench } from "../../testing/workbench.ts";
import { namesIn } from "../files.ts";
import { findProgram } from "../programs.ts";

const bash = (command, more = {}) => call("Bash", { command, ...more });

/** The processes that have `text` in their environment. */
const processesWith = (text) =>
  namesIn("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && Deno.readTextFileSync(`/proc/${pid}/environ`).includes(text);
    } catch {
      return false;
    }
  });

for (const network of [undefined, { allowedDomains: ["example.invalid"] }]) {
  const ignore = needsBwrap.ignore || (!!network && !findProgram("socat", Deno.env.toObject()));
  Deno.test(
    `process: sandbox: SIGKILL leaves nothing${network ? ", with a domain list" : ""}`,
    { ignore },
    async () => {
      using bench = new Workbench();
      bench.write({ ".env": "x", "../tmp/.keep": "" });
      bench.commit();
      bench.env.TMPDIR = bench.path("../tmp");
      const litter = "(setsid sleep 60 &); touch /tmp/a; mkdir -p .claude; echo .. > .git/commondir; touch .mcp.json";
      const main = [bash("sleep 60", { run_in_background: true }), bash(`${litter}; sleep 60`)];
      const settings = JSON.stringify({ sandbox: { network }, permissions: { deny: ["Read(.env)"] } });
      const { child, done } = bench.spawn(bench.runArgs({ main }, BYPASS, "--sandbox", "--settings", settings));
      await until(() => bench.has(".mcp.json"));
      const pids = processesWith(`HOME=${bench.home}\0`);
      assert.ok(pids.length >= 8);
      // One of them may be `touch`, which has ended by now.
      const mounts = bench.sh(`cat ${pids.map((pid) => `/proc/${pid}/mountinfo`).join(" ")} || true`);
      const sockets = [...mounts.matchAll(/deputy-proxy-[\w.]+/g)].map(([name]) => `/dev/shm/${name}`);
      assert.equal(sockets.length > 0, !!network);
      const scratch = () => namesIn(bench.env.TMPDIR).filter((name) => name.startsWith("deputy-"));
      assert.equal(scratch().length, 1);

      child.kill("SIGKILL");
      await done;
      await until(() => !pids.some(isAlive) && !scratch().length);
      assert.equal(bench.sh("ls -A; git status --short --ignored"), ".env\n.git\n");
      assert.deepEqual([bench.path(".git/commondir"), ...sockets].filter((path) => existsSync(path)), []);
      assert.ok(!Deno.readTextFileSync("/proc/self/mountinfo").includes(bench.root));
    },
  );
}

Deno.test("process: sandbox: a child commits in its worktree, and cannot read deputy's key", needsBwrap, async () => {
  using bench = new Workbench();
  bench.write(agentFile("worker", "isolation: worktree"));
  bench.commit();
  bench.env.ANTHROPIC_API_KEY = "dummy-key-for-a-test";
  const search = "cat /proc/[0-9]*/environ | grep -c 'ANTHROPIC_API_KE[Y]=dummy-key-for-a-tes[t]'";
  const commit = "echo a > a && git add a && git commit -qm inside";
  const main = [
    call("Agent", { subagent_type: "worker", description: "d", prompt: "p", run_in_background: false }),
    "Done.",
  ];
  const ran = await runProcess(bench, { main, worker: [bash(commit), bash(search), "Done."] }, BYPASS, "--sandbox");
  assert.equal(ran.code, 0, ran.stderr);
  assert.match(bench.sh("git log --all --format=%s"), /^inside$/m);
  assert.match(ran.replies("0.1")[1].text, /^0\n/);
  assert.equal(bench.sh("git status --short"), "");
});

Deno.test(
  "process: sandbox: the model and the user learn of a move, which outlasts an unstored session",
  needsBwrap,
  async () => {
    using bench = new Workbench();
    bench.write({ "../tmp/.keep": "" });
    bench.env.TMPDIR = bench.path("../tmp");
    const main = [bash("echo mine > .mcp.json"), "Done."];
    const ran = await runProcess(bench, { main }, BYPASS, "--sandbox", "--no-session-persistence");
    const [sentence, to] = /The sandbox moved \S+ to (\S+): .*/.exec(ran.stderr);
    assert.ok(ran.replies()[0].text.includes(sentence));
    await runProcess(bench, { main: ["Done."] });
    assert.equal(bench.read(to), "mine\n");
  },
);
