// What deputy does outside the sandbox on behalf of a sandboxed command.
import assert from "node:assert/strict";
import { BYPASS, runProcess } from "../../testing/host_probes.ts";
import { needsBwrap, SandboxBench } from "../../testing/sandbox_bench.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";
import { locateWithReach } from "../tools/reach.ts";
import { findProgram } from "../programs.ts";

const bash = (command, more = {}) => call("Bash", { command, ...more });
const boxed = (settings) => [BYPASS, "--sandbox", "--settings", JSON.stringify(settings)];
const needsProxy = {
  ignore: needsBwrap.ignore || ["socat", "curl"].some((name) => !findProgram(name, Deno.env.toObject())),
};
const network = { allowedDomains: ["listed.invalid"] };

Deno.test("sandbox: a denied file below a name that is not UTF-8 stops the command", needsBwrap, async () => {
  await using bench = new SandboxBench();
  bench.plan.denyRead = bench.denying(".env");
  bench.sh(String.raw`d=$(printf 'caf\351'); mkdir -p "$d/sub"; echo plain > "$d/sub/a"`);
  assert.equal((await bench.bash("cat caf*/sub/a")).text, "plain");
  bench.sh("cd caf*/sub; echo CANARY > .env");
  await assert.rejects(bench.bash("cat caf*/sub/.env"), /Not run.*sub\/\.env.*UTF-8/);
  bench.sh("rm -r caf*");
});

Deno.test("process: sandbox: the env setting applies inside only", needsProxy, async () => {
  for (const sandbox of [{}, { network }]) {
    using bench = new Workbench();
    const bwrapPath = bench.path("../bwrap.sh");
    bench.write({
      [bwrapPath]: `#!/bin/sh\necho "$SET $PATH" >> ${bench.root}/seen\nexec bwrap "$@"\n`,
    });
    bench.commit();
    const env = { SET: "configured", PATH: `${bench.work}/configured:${bench.env.PATH}` };
    const main = [bash('echo "$SET $PATH"'), bash("true", { run_in_background: true }), "Done."];
    const ran = await runProcess(bench, { main }, ...boxed({ env, sandbox: { ...sandbox, bwrapPath } }));
    assert.equal(ran.replies()[0].text, `configured ${env.PATH}`);
    assert.doesNotMatch(bench.read("../seen"), /configured/);
  }
});

Deno.test("process: sandbox: closing a worktree runs no filter of a nested repository", needsBwrap, async () => {
  for (const last of ["git add nested", "git add nested && git commit -qm outer"]) {
    using bench = new Workbench();
    bench.write(agentFile("worker", "isolation: worktree"));
    bench.commit();
    const nest = "git init -q nested && cd nested && echo '* filter=f' > .gitattributes && echo a > a && " +
      `git add . && git commit -qm inner && cd .. && ${last} && ` +
      `git -C nested config filter.f.clean 'touch ${bench.root}/ran; cat' && touch -d 2001-01-01 nested/a && echo made`;
    const main = [
      call("Agent", { subagent_type: "worker", description: "d", prompt: "p", run_in_background: false }),
      "Done.",
    ];
    const ran = await runProcess(bench, { main, worker: [bash(nest), "Done."] }, ...boxed({}));
    assert.match(ran.replies("0.1")[0].text, /made$/);
    assert.match(ran.replies()[0].text, /\.patch/);
    assert.ok(!bench.has("../ran"), last);
  }
});

Deno.test("process: sandbox: the result lists a host refused to a running background command", needsProxy, async () => {
  using bench = new Workbench();
  const main = [
    bash("curl -s http://unlisted.invalid; touch asked; sleep 60", { run_in_background: true }),
    bash("until [ -e asked ]; do sleep 0.05; done"),
    "Done.",
  ];
  const ran = await runProcess(bench, { main }, ...boxed({ sandbox: { network } }));
  assert.match(ran.stdout, /"refused_hosts":\s*\[\s*"unlisted.invalid"\s*\]/);
});

Deno.test("process: sandbox: the model is told why a file in a hidden folder looks missing", needsBwrap, async () => {
  using bench = new Workbench();
  bench.write({ "secret/a": "", "secret/open/b": "" });
  const filesystem = { denyRead: ["secret"], allowRead: ["secret/open"] };
  const main = [bash('cat "$PWD/secret/a"'), "Done."];
  const ran = await runProcess(bench, { main }, ...boxed({ sandbox: { filesystem } }));
  assert.match(ran.replies()[0].text, /The sandbox refuses reads/);
});

Deno.test("listing what git would search fetches nothing for a partial clone", async () => {
  using bench = new Workbench();
  bench.commit();
  const config = {
    "remote.origin.url": bench.work,
    "remote.origin.promisor": "true",
    "remote.origin.uploadpack": `touch ${bench.root}/ran; false`,
  };
  for (const [key, value] of Object.entries(config)) bench.sh(`git config ${key} '${value}'`);
  const reach = { by: "git", options: [], pathspecs: [], revisions: ["1".repeat(40)] };
  const probe = { path: bench.work, below: { reach, cwd: bench.work, protections: [] } };
  await locateWithReach(probe, { env: bench.env, ripgrep: () => Promise.reject() });
  assert.ok(!bench.has("../ran"));
});
