import assert from "node:assert/strict";
import { resolve } from "node:path";
import { BYPASS, isAlive, runProcess } from "../../testing/host_probes.ts";
import { agentFile, call, until, Workbench } from "../../testing/workbench.ts";

const ROOT = resolve(import.meta.dirname, "../../..");
const deno = (...args) => new Deno.Command(Deno.execPath(), { args, cwd: ROOT }).outputSync();
const { denoDir } = JSON.parse(new TextDecoder().decode(deno("info", "--json").stdout));

/** Starts a script of testdata/mcp. Its packages are fetched first, so that the time limit is not spent on that. */
function server(name, args = [], env = {}) {
  const script = `${ROOT}/testdata/mcp/${name}.js`;
  if (name !== "fake") assert.ok(deno("cache", script).success);
  const flags = ["run", "-A", "--quiet", "--cached-only", "--config", `${ROOT}/deno.json`];
  return { command: Deno.execPath(), args: [...flags, script, ...args], env: { DENO_DIR: denoDir, ...env } };
}
const mounting = (mcpServers) => [BYPASS, "--mcp-config", JSON.stringify({ mcpServers })];
const mcpTools = ({ events }) => events[0].tools.filter((name) => name.startsWith("mcp__"));
const texts = (ran, agent?) => ran.replies(agent).map(({ text }) => text);

Deno.test("process: the reference servers work over stdio, and the run replays without them", async () => {
  using bench = new Workbench();
  bench.write({
    "a.txt": "on disk",
    ".mcp.json": { mcpServers: { all: server("everything"), files: server("filesystem", ["${CLAUDE_PROJECT_DIR}"]) } },
  });
  const ran = await runProcess(
    bench,
    {
      main: [
        call("mcp__all__echo", { message: "żółw" }),
        call("mcp__all__get-sum", { a: "one", b: 2 }),
        call("mcp__all__get-structured-content", { location: "Chicago" }),
        call("mcp__all__get-tiny-image"),
        call("mcp__files__read_text_file", { path: bench.path("a.txt") }),
        call("mcp__files__read_text_file", { path: bench.path("missing.txt") }),
        call("ListMcpResourcesTool"),
        call("ReadMcpResourceTool", { server: "all", uri: "demo://resource/dynamic/text/1" }),
        call("mcp__files__list_allowed_directories"),
        "Done.",
      ],
    },
    BYPASS,
    "--record",
    "../run.jsonl",
  );
  assert.deepEqual(ran.replies().map(({ isError }) => isError), [
    false,
    true,
    false,
    false,
    false,
    true,
    false,
    false,
    false,
  ], ran.stderr);
  const [echo, , structured, image, file, , resources, resource, roots] = texts(ran);
  assert.equal(JSON.parse(resources)[0].server, "all");
  assert.match(resource, /Resource 1/);
  assert.ok(roots.includes(bench.path(".")));
  assert.deepEqual([echo, file], ["Echo: żółw", "on disk"]);
  assert.match(structured, /temperature/);
  assert.match(image, /an image is attached: image\/png/);
  Deno.removeSync(bench.path(".mcp.json"));
  assert.equal((await bench.cli(["replay", "../run.jsonl"])).stdout, ran.stdout);
});

Deno.test("process: the reference server works over streamable HTTP", async () => {
  using bench = new Workbench();
  const { command, args, env } = server("everything", ["streamableHttp", bench.path("port")]);
  await using _ = new Deno.Command(command, { args, env, stdout: "null", stderr: "null" }).spawn();
  await until(() => bench.has("port") && bench.read("port"));
  const all = { type: "http", url: `http://127.0.0.1:${bench.read("port")}/mcp` };
  const ran = await runProcess(
    bench,
    { main: [call("mcp__all__get-sum", { a: 1, b: 2 }), "Done."] },
    ...mounting({ all }),
  );
  assert.match(texts(ran)[0], /is 3/, ran.stderr);
});

Deno.test("every page of a tool list is read, and names that the API would refuse are mended", async () => {
  using bench = new Workbench();
  const ran = await bench.run(
    { main: [call("mcp__my_kit__a_b"), "Done."] },
    ...mounting({ "my.kit": server("fake", ["a.b", "a_b", "c", "d", "e"]) }),
  );
  assert.deepEqual(mcpTools(ran), ["a_b", "c", "d", "e"].map((name) => `mcp__my_kit__${name}`));
  assert.deepEqual(texts(ran), ["called a.b"]);
});

Deno.test("past 30 tools they are deferred until ToolSearch loads them", async () => {
  using bench = new Workbench();
  const kit = server("fake", Array.from({ length: 31 }, (_, i) => `t${i}`));
  const use = call("mcp__kit__t30");
  const ran = await bench.run(
    { main: [use, call("ToolSearch", { query: "select:mcp__kit__t30" }), use, "Done."] },
    ...mounting({ kit }),
  );
  assert.deepEqual(ran.replies().map(({ isError }) => isError), [true, false, false]);
  assert.equal(texts(ran)[2], "called t30");
});

Deno.test("explore carries Serena's lookup tools and no other", async () => {
  using bench = new Workbench();
  const ran = await bench.run({
    main: [call("Agent", { prompt: "Look.", subagent_type: "explore" }), "Done."],
    explore: [call("mcp__serena__find_symbol"), call("mcp__serena__replace_symbol_body"), "Seen."],
  }, ...mounting({ serena: server("fake", ["find_symbol", "replace_symbol_body"]) }));
  assert.deepEqual(ran.replies("0.1").map(({ isError }) => isError), [false, true]);
});

Deno.test("process: each agent has its own inline server, which ends with it", async () => {
  using bench = new Workbench();
  bench.write(agentFile("user", `mcpServers: ${JSON.stringify([{ own: server("fake", ["pid", "daemon"]) }])}`));
  const spawn = { Agent: { prompt: "Go.", subagent_type: "user" } };
  const { child, done } = bench.spawn(bench.runArgs(
    {
      main: [{ tools: [spawn, spawn] }, call("mcp__own__pid"), call("Bash", { command: "touch ready; sleep 300" })],
      user: [call("mcp__own__pid"), call("mcp__own__daemon"), "Used."],
    },
    BYPASS,
    "--record",
    "../run.jsonl",
  ));
  await until(() => bench.has("ready"));
  const pids = new Set([...bench.read("../run.jsonl").matchAll(/"outcome":\{"text":"(\d+)"/g)].map(([, pid]) => pid));
  try {
    assert.equal(pids.size, 4);
    await until(() => ![...pids].some(isAlive));
  } finally {
    child.kill("SIGTERM");
  }
  assert.match((await done).stdout, /mcp__own__pid[^\n]*"is_error":true/);
});

Deno.test("process: a server gets no provider key, its own secrets stay out of the journal, and nothing survives", async () => {
  using bench = new Workbench();
  bench.env.ANTHROPIC_API_KEY = "dummy-provider-key";
  bench.env.PASS = "header-value";
  const seen = [];
  await using web = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ headers }) => {
    seen.push(headers.get("authorization"));
    return new Response(`${seen[0]} is wrong`, { status: 500 });
  });
  const ran = await runProcess(
    bench,
    { main: [call("mcp__kit__env"), call("mcp__kit__pid"), call("mcp__kit__daemon"), "Done."] },
    ...mounting({
      kit: server("fake", ["env", "pid", "daemon"], { KIT_TOKEN: "dummy-kit-token" }),
      loud: { command: "sh", args: ["-c", "echo $DSN >&2"], env: { DSN: "dummy-address" } },
      quiet: server("fake", [], { PLAIN: "dummy-plain-value" }),
      web: { url: `http://127.0.0.1:${web.addr.port}/`, headers: { Authorization: "Bearer ${PASS}" } },
    }),
    ...["--record", "../run.jsonl"],
  );
  const [env, ...pids] = texts(ran);
  const [json, note] = env.split("\n[deputy: ");
  assert.match(note, /were redacted/);
  assert.deepEqual([JSON.parse(json).KIT_TOKEN, JSON.parse(json).ANTHROPIC_API_KEY], ["[redacted]", undefined]);
  assert.equal(seen[0], "Bearer header-value");
  assert.match(ran.stderr, /Bearer \[redacted\] is wrong/);
  assert.doesNotMatch(bench.read("../run.jsonl") + ran.stderr, /dummy-/);
  await until(() => !pids.some(isAlive));
});

Deno.test("process: a server that cannot start, exits or hangs costs a warning", async () => {
  using bench = new Workbench();
  bench.env.MCP_TIMEOUT = "1500";
  const closing = new AbortController();
  await using web = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Promise((resolve) => closing.signal.addEventListener("abort", () => resolve(new Response()))),
  );
  const url = `http://127.0.0.1:${web.addr.port}/`;
  const servers = {
    missing: { command: "no-such-program" },
    crashes: { command: "sh", args: ["-c", "echo no licence >&2; exit 1"] },
    mute: { command: "sh", args: ["-c", "echo $$ > mute; exec sleep 300"] },
    unlisted: server("fake", ["a"], { IGNORES: "tools/list" }),
    unset: { command: "${NOT_SET}" },
    stalled: { type: "http", url },
    unopened: { type: "sse", url },
  };
  const ran = await runProcess(bench, { main: ["Done."] }, ...mounting(servers));
  closing.abort();
  assert.deepEqual([ran.code, mcpTools(ran)], [0, []]);
  for (const word of [...Object.keys(servers), "no licence", "NOT_SET"]) assert.ok(ran.stderr.includes(word), word);
  await until(() => !isAlive(bench.read("mute")));
});

Deno.test("process: a call that fails, floods, hangs or kills its server gets a result", async () => {
  using bench = new Workbench();
  const calls = ["fail", "flood", "die", "fail"].map((name) => call(`mcp__kit__${name}`));
  const ran = await runProcess(
    bench,
    { main: [...calls, "Done."] },
    ...mounting({ kit: server("fake", ["fail", "flood", "die"]) }),
  );
  assert.deepEqual([ran.code, ...ran.replies().map(({ isError }) => isError)], [0, true, false, true, true]);
  assert.equal(texts(ran)[3], "it went wrong");
  assert.ok(texts(ran)[1].length <= 100_000 && texts(ran)[1].includes("truncated"));

  bench.env.MCP_TOOL_TIMEOUT = "50";
  const kit = server("fake", ["a"], { IGNORES: "tools/call" });
  const hung = await runProcess(bench, { main: [call("mcp__kit__a"), "Done."] }, ...mounting({ kit }));
  assert.match(texts(hung)[0], /kit failed: .*timed out/i);
});

Deno.test("the run's time limit ends a server's start", async () => {
  using bench = new Workbench();
  const ran = await bench.run(
    { main: ["Done."] },
    "--timeout",
    "0.2",
    ...mounting({ mute: { command: "sleep", args: [300] } }),
  );
  assert.equal(ran.result.subtype, "error_timeout");
  assert.ok(ran.result.duration_ms < 10_000);
});

Deno.test("process: a dead server is started again, and only a call that cannot have written is repeated", async () => {
  using bench = new Workbench();
  const kit = server("fake", ["die", "pid", "flaky"]);
  const calls = ["pid", "die", "pid", "flaky", "die", "die", "pid"].map((name) => call(`mcp__kit__${name}`));
  const ran = await runProcess(bench, { main: [...calls, "Done."] }, ...mounting({ kit }));
  const [first, died, second, flaky, , , last] = texts(ran);
  assert.match(died, /may have taken effect/);
  assert.ok(Number(second) > 0 && first !== second);
  assert.equal(flaky, "it worked this time");
  assert.match(last, /ended again after it was reconnected/);
});
