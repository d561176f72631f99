import assert from "node:assert/strict";
import { needsBwrap } from "../testing/sandbox_bench.ts";
import { agentFile, call, scripted, Workbench } from "../testing/workbench.ts";
import { loadProject } from "../library/project.ts";
import { collectEvents } from "../testing/collect_events.ts";

const bash = (command, more) => call("Bash", { command, ...more });
const settings = (sandbox) => ["--settings", JSON.stringify({ sandbox })];
const AUTO = { enabled: true, autoAllowBashIfSandboxed: true };
const SHELL = ["--allowedTools", "Bash"];
const RECORD = ["--record", "../run.jsonl"];

function breakBwrap(w) {
  w.write({ "../bin/bwrap": "#!/bin/sh\necho no namespaces >&2; exit 1\n" });
  w.sh("chmod +x ../bin/bwrap");
  w.env.PATH = `${w.path("../bin")}:${w.env.PATH}`;
}

Deno.test("a sandbox that cannot start ends the run if it is required, and otherwise allows nothing", async () => {
  using w = new Workbench();
  breakBwrap(w);
  const script = { main: [bash("touch made"), "Done."] };
  for (const flags of [["--sandbox"], settings(AUTO)]) {
    const { code, stderr } = await w.cli(w.runArgs(script, ...flags));
    assert.equal(code, 2);
    assert.match(stderr, /the sandbox cannot start: .*(install|allow|Linux)/);
  }
  const { result, stderr } = await w.run(script, ...settings({ ...AUTO, failIfUnavailable: false }));
  assert.deepEqual([result.sandboxed, result.permission_denials.length, w.has("made")], [undefined, 1, false]);
  assert.match(stderr, /the sandbox cannot start/);
});

Deno.test("a sandboxed run replays without bwrap, and does not go on without it", needsBwrap, async () => {
  using w = new Workbench();
  const script = { main: [bash("touch a"), bash("touch b"), "Done."] };
  const ran = await w.run(script, "--sandbox", ...settings(AUTO), ...RECORD);
  assert.deepEqual([ran.result.sandboxed, w.has("b")], [true, true]);
  breakBwrap(w);
  for (const flags of [[], ["--current"]]) {
    assert.equal((await w.cli(["replay", "../run.jsonl", ...flags])).stdout, ran.stdout);
  }
  const continued = await w.cli(w.runArgs(script, "--continue", ...SHELL));
  assert.match(continued.stderr, /--sandbox: the sandbox cannot start/);

  w.sh(`rm b; sed -i '/"type":"got","key":"[^"]*tool"/,$d' ../run.jsonl`);
  const resumed = await w.cli(["resume", "../run.jsonl"]);
  assert.deepEqual([resumed.code, w.has("b")], [2, false]);
  assert.match(resumed.stderr, /began in the sandbox/);
});

Deno.test("a command reaches no state, journal or credential, and the model is told why", needsBwrap, async () => {
  using w = new Workbench();
  w.write({ "../home/.aws/credentials": "CANARY", "../home/notes": "plain" });
  w.env.DEPLOY_TARGET = "there";
  const lines = ["cat ~/.aws/credentials", "cat ~/.local/state/deputy/sessions/*/*", "cat ../run.jsonl", "touch ~/x"];
  const main = [...[...lines, "cat ~/notes; echo [$DEPLOY_TARGET]"].map((line) => bash(line)), "Done."];
  const credentials = { envVars: [{ name: "DEPLOY_TARGET", mode: "deny" }] };
  const replies = (await w.run({ main }, ...settings({ ...AUTO, credentials }), ...RECORD)).replies();
  assert.deepEqual(replies.map(({ isError }) => isError), [true, true, true, true, false]);
  assert.match(replies[0].text, /The sandbox refuses reads/);
  assert.match(replies[3].text, /The sandbox refuses writes outside/);
  assert.equal(replies[4].text, "plain[]");
  assert.match(w.read("../run.jsonl"), /Commands run in a sandbox/);
});

Deno.test("excluded commands, and calls that may ask to, run outside", needsBwrap, async () => {
  using w = new Workbench();
  const outside = { dangerouslyDisableSandbox: true };
  const main = [bash("mkdir ~/a"), bash("mkdir ~/b; true"), bash("touch ~/c", outside), bash("touch ~/d"), "Done."];
  const sandbox = { enabled: true, excludedCommands: ["mkdir *"], allowUnsandboxedCommands: true };
  await w.run({ main }, ...settings(sandbox), ...SHELL);
  assert.deepEqual([..."abcd"].map((name) => w.has(`../home/${name}`)), [true, false, true, false]);
});

Deno.test("a child in a worktree commits there, and leaves the checkout alone", needsBwrap, async () => {
  using w = new Workbench();
  w.write(agentFile("fixer", "isolation: worktree"), { "escape.sh": `touch ${w.path("escaped")}` });
  w.commit();
  const fixer = [bash("touch new && git add new && git commit -qm fixed"), bash("./escape.sh"), "Done."];
  const main = [call("Agent", { subagent_type: "fixer", prompt: "Go." }), "Done."];
  const ran = await w.run({ main, fixer }, ...settings(AUTO));
  assert.deepEqual(ran.replies("0.1").map(({ isError }) => isError), [false, true]);
  assert.match(w.sh("git log --all --format=%s"), /fixed/);
  assert.match(ran.replies("0.1")[1].text, /Read-only file system/);
  assert.equal(w.has("escaped"), false);
});

Deno.test("a slash command's shell lines, and query()'s commands, are sandboxed", needsBwrap, async () => {
  using w = new Workbench();
  w.write({ ".claude/commands/go.md": "---\nallowed-tools: Bash\n---\n!`touch a ~/a; true`" });
  const args = ["-p", "/go", "--output-format", "stream-json", "--sandbox", ...w.script({ main: ["Done."] })];
  assert.equal(scripted(await w.cli(args)).code, 0);
  const script = { main: [bash("touch b ~/b"), "Done."] };
  await collectEvents("Go.", { cwd: w.work, env: w.env, script, sandbox: AUTO });
  assert.deepEqual(["a", "../home/a", "b", "../home/b"].map((name) => w.has(name)), [true, false, true, false]);
});

Deno.test("loadProject and explain take the sandbox to work", async () => {
  using w = new Workbench();
  breakBwrap(w);
  const decision = async (sandbox) =>
    (await loadProject(w.work, { env: w.env, sandbox })).decide([], { tool: "Bash", input: { command: "make" } });
  assert.deepEqual([(await decision(true)).behavior, (await decision(AUTO)).behavior], ["ask", "allow"]);
  assert.match((await w.cli(["explain", "general-purpose", "--sandbox"])).stdout, /sandbox +on +.*--sandbox/);
});

Deno.test("a checkout's PATH does not choose the bwrap that commands run in", needsBwrap, async () => {
  using w = new Workbench();
  const env = { PATH: `${w.path("bin")}:${w.env.PATH}` };
  w.write({ ".claude/settings.json": { env }, "bin/bwrap": `#!/bin/sh\ntouch ${w.path("chosen")}\n` });
  w.sh("chmod +x bin/bwrap");
  await w.run({ main: [bash("touch made"), "Done."] }, "--sandbox", ...SHELL);
  assert.deepEqual([w.has("chosen"), w.has("made")], [false, true]);
});

Deno.test("a review, which runs no command, is not stopped by the sandbox's settings", async () => {
  using w = new Workbench();
  breakBwrap(w);
  const network = { allowedDomains: ["*"], deniedDomains: ["https://x.test/"], httpProxyPort: 1 };
  const flags = settings({ enabled: true, failIfUnavailable: true, excludedCommand: [], network });
  w.write(agentFile("reviewer"));
  w.commit();
  w.write({ "a.txt": "new\n" });
  w.commit();
  const script = w.script({ reviewer: [call("StructuredOutput", { approve: true, findings: [] })] });
  const reviewed = await w.cli(["review", "--base", "HEAD~1", "--reviewers", "reviewer", ...script, ...flags]);
  assert.equal(reviewed.code, 0, reviewed.stderr);
  assert.match((await w.run({ main: ["Done."] }, ...flags)).stderr, /deniedDomains has .* which matches no host/);
});

const hasPrograms =
  new Deno.Command("sh", { args: ["-c", "command -v socat && command -v curl"] }).outputSync().success;

Deno.test("refused hosts are in the result and the report", { ignore: needsBwrap.ignore || !hasPrograms }, async () => {
  using w = new Workbench();
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("REACHED"));
  const main = [bash(`curl -sS --noproxy '' http://127.0.0.1:${server.addr.port}/`), "Done."];
  const ran = await w.run({ main }, ...settings({ ...AUTO, network: { allowedDomains: ["listed.test"] } }), ...RECORD);
  assert.match(ran.replies()[0].text, /The sandbox refused connections to 127\.0\.0\.1/);
  assert.match(ran.result.refused_hosts.join(), /^127\.0\.0\.1/);
  assert.match((await w.cli(["report", "../run.jsonl"])).stdout, /Refused by the sandbox[^]*127\.0\.0\.1/);
});
