import assert from "node:assert/strict";
import { call, scripted, until, Workbench } from "../../testing/workbench.ts";
import { findProgram } from "../programs.ts";
import { probeSandbox } from "./probe.ts";

const env = Deno.env.toObject();
const ignore = !(await probeSandbox({ needsNetwork: true }, env)).ok || !findProgram("curl", env);

const LISTED = { allowedDomains: ["127.0.0.1"] };

function flags(sandbox: object): string[] {
  return ["--allowedTools", "Bash", "--settings", JSON.stringify({ sandbox: { enabled: true, ...sandbox } })];
}

/** What each command printed. */
async function outputs(bench: Workbench, sandbox: object, ...commands: string[]): Promise<string[]> {
  const script = { main: [...commands.map((command) => call("Bash", { command })), "Done."] };
  const ran = scripted(await bench.spawn(bench.runArgs(script, ...flags(sandbox))).done);
  assert.equal(ran.code, 0, ran.stderr);
  return ran.replies().map(({ text }) => text);
}

function serve(paths: string[] = []) {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    paths.push(new URL(request.url).pathname);
    return new Response("REACHED");
  });
}

Deno.test("process: a command reaches a listed address, through the proxy only", { ignore }, async () => {
  using bench = new Workbench();
  await using listed = serve();
  await using other = serve();
  const [url, otherUrl] = [listed, other].map(({ addr }) => `http://127.0.0.1:${addr.port}`);
  const commands = [`curl -sS ${url}`, `curl -sSp ${url}`, `curl -sS --noproxy '*' ${url}`, `curl -sSf ${otherUrl}`];
  const reached = (texts: string[]) => texts.map((text) => text.includes("REACHED"));
  assert.deepEqual(reached(await outputs(bench, { enabled: false }, ...commands)), [true, true, true, true]);
  assert.deepEqual(reached(await outputs(bench, {}, ...commands)), [false, false, false, false]);
  const network = { allowedDomains: [`127.0.0.1:${listed.addr.port}`] };
  const texts = await outputs(bench, { network }, ...commands, "exit 7");
  assert.deepEqual(reached(texts), [true, true, false, false, false]);
  assert.match(texts[3]!, /sandbox[^]*127\.0\.0\.1/i);
  assert.match(texts[4]!, /Exit code 7/);
  assert.doesNotMatch(texts[4]!, /127\.0\.0\.1/);
});

Deno.test("process: git obeys the proxy variables", { ignore }, async () => {
  using bench = new Workbench();
  const paths: string[] = [];
  await using server = serve(paths);
  await outputs(bench, { network: LISTED }, `git ls-remote http://127.0.0.1:${server.addr.port}/repo`);
  assert.equal(paths[0], "/repo/info/refs");
});

Deno.test("process: a Unix socket is out of reach with and without a list, and pairs work", { ignore }, async () => {
  using bench = new Workbench();
  await using _server = Deno.serve({ path: bench.path("own.sock"), onListen() {} }, () => new Response("REACHED"));
  const connect = "curl -sS --noproxy '*' --unix-socket own.sock http://localhost/";
  // Node gives a child socket pairs for its streams.
  const pair = `node -p 'String(require("child_process").execSync("expr 6 + 36"))'`;
  assert.match((await outputs(bench, { enabled: false }, connect))[0]!, /REACHED/);
  for (const sandbox of [{}, { network: LISTED }]) {
    const [connected, paired] = await outputs(bench, sandbox, connect, pair);
    assert.match(connected!, /curl: \(7\)/);
    assert.equal(paired, "42");
  }
});

Deno.test("process: a kill leaves neither the proxy's socket nor socat", { ignore }, async () => {
  using bench = new Workbench();
  const socatPath = bench.path("../socat.sh");
  const noteMount = `grep -o 'deputy-proxy-[^/]*' /proc/self/mountinfo > ${bench.root}/folder`;
  bench.write({ [socatPath]: `#!/bin/sh\n${noteMount}\necho $$ > ${bench.root}/pid\nexec socat "$@"\n` });
  const script = { main: [call("Bash", { command: "touch started; sleep 60" })] };
  const { child, done } = bench.spawn(bench.runArgs(script, ...flags({ network: LISTED, socatPath })));
  await until(() => bench.has("started"));
  const [folder, pid] = ["../folder", "../pid"].map((name) => bench.read(name).trim());
  const isRunning = () => bench.sh(`cat /proc/${pid}/cmdline 2>/dev/null || true`).includes("socat");
  assert.ok(folder && isRunning());
  child.kill("SIGKILL");
  await done;
  await until(() => !isRunning());
  assert.ok(!bench.has(`/dev/shm/${folder}`));
});
