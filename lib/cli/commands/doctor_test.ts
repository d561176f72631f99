import assert from "node:assert/strict";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { fetchThrough, messagesHandlers, type RequestBody, type Served } from "../../testing/handlers.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";

const KEY = "dummy-key-for-doctor";

/** A scripted model that does as it is asked. */
function obliging({ messages }: RequestBody): Served {
  return messages.length === 1 ? call("ping") : "done";
}

function scripted(turn: (body: RequestBody) => Served): (request: Request) => Promise<Response> {
  const fetch = fetchThrough(messagesHandlers(turn));
  return (request) => fetch(request);
}

function refusing(status: number, message: string): () => Response {
  return () => Response.json({ type: "error", error: { type: "api_error", message } }, { status });
}

/** Runs doctor with a server on loopback as the default provider. */
async function doctor(
  bench: Workbench,
  respond: (request: Request) => Response | Promise<Response>,
  ...flags: string[]
): Promise<{ code: number; stdout: string; lines: string[] }> {
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, respond);
  Object.assign(bench.env, { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.addr.port}` });
  const { code, stdout } = await bench.cli(["doctor", ...flags]);
  return { code, stdout, lines: stdout.trimEnd().split("\n") };
}

Deno.test("doctor makes one round trip for each distinct route, and stores nothing", async () => {
  using bench = new Workbench();
  bench.write(agentFile("a", "model: haiku"), agentFile("b", "model: haiku"), agentFile("c", "model: opus"));
  bench.commit();
  const sent: RequestBody[] = [];
  const recording = scripted((body) => {
    sent.push(body);
    return obliging(body);
  });
  const { code, lines, stdout } = await doctor(bench, recording, "--model", "opus");
  assert.equal(code, 0, stdout);
  assert.deepEqual(lines.map((line) => line.split(/ +/)[1]), ["configuration:", "git:", "ripgrep:", "model", "model"]);
  assert.match(stdout, /opus\S+ on anthropic \(main\).*\n.*haiku\S+ on anthropic \(a\)/);
  assert.deepEqual(sent.map(({ messages }) => messages.length).sort(), [1, 1, 3, 3]);
  assert.match(JSON.stringify(sent.at(-1)!.messages[2]), /tool_result.*pong/);
  assert.ok(!bench.has("../home/.local"));
});

Deno.test("a refusal gets its fix, and the server's text stays one line with no secret", async () => {
  using bench = new Workbench();
  bench.env.ANTHROPIC_CUSTOM_HEADERS = "X-Gate: Bearer gateway-pass";
  const message = `bad ${KEY} gateway-pass http://me:hunter2@gate/?k=v\nok    git\x1b[2J ##[error]x`;
  const { code, lines, stdout } = await doctor(bench, refusing(401, message));
  assert.deepEqual([code, lines.length], [1, 4]);
  assert.match(lines[3]!, /^FAIL {2}model .*401.*Fix: check ANTHROPIC_API_KEY/);
  for (const text of [KEY, "gateway-pass", "hunter2", "k=v", "\x1b", "##["]) assert.ok(!stdout.includes(text), text);
  assert.match((await doctor(bench, refusing(404, "no"))).stdout, /Fix: check the model's name.*ANTHROPIC_BASE_URL/);
  assert.match((await doctor(bench, refusing(529, "no"))).stdout, /Fix: .*try again later/);
});

Deno.test("a route fails when the tool is not called, its result is refused, or no answer comes", async () => {
  using bench = new Workbench();
  const talker = await doctor(bench, scripted(() => "Hello."));
  assert.deepEqual([talker.code, /FAIL.*did not call the tool/.test(talker.stdout)], [1, true]);

  let count = 0;
  const half = await doctor(bench, (request) => count++ ? refusing(400, "no results")() : scripted(obliging)(request));
  assert.deepEqual([half.code, /FAIL.*no results/.test(half.stdout)], [1, true]);

  const late = (): Promise<Response> => new Promise((resolve) => setTimeout(() => resolve(new Response()), 300));
  const silent = await doctor(bench, late, "--timeout", "0.05");
  assert.deepEqual([silent.code, /FAIL.*no answer within 0.05 s/.test(silent.stdout)], [1, true]);
});

Deno.test("a provider with no key fails alone", async () => {
  using bench = new Workbench();
  bench.write(agentFile("a", "model: local"), {
    ".claude/settings.json": {
      "model-aliases": { local: { model: "small", provider: "own" } },
      deputy: { providers: { own: { baseURL: "http://127.0.0.1:1", apiKeyEnv: "OWN_KEY" } } },
    },
  });
  const { code, stdout } = await doctor(bench, scripted(obliging));
  assert.equal(code, 1);
  assert.match(stdout, /^ok +model .*\nFAIL +model small on own \(a\): .*OWN_KEY/m);
});

Deno.test("bad settings and bad agent files are failed lines with their place", async () => {
  using bench = new Workbench();
  bench.write(agentFile("bad", "max_turns: 3"));
  const agent = await doctor(bench, scripted(obliging));
  assert.equal(agent.code, 1);
  assert.match(agent.stdout, /^FAIL +configuration: .*bad\.md:4[^]*^ok +model/m);

  bench.write({ ".claude/settings.json": '{\n"model": }' });
  const settings = await doctor(bench, scripted(obliging));
  assert.equal(settings.code, 1);
  assert.match(settings.stdout, /^FAIL +configuration: .*settings\.json:2.*\nok +git.*\nok +ripgrep.*\n$/);
});

Deno.test("a missing git, a broken repository and a program that is not ripgrep each fail", async () => {
  using bench = new Workbench();
  bench.write({ ".git": "nonsense", "rg.sh": "#!/bin/sh\necho hello\n" });
  bench.env.DEPUTY_RIPGREP = bench.path("rg.sh");
  const broken = await doctor(bench, scripted(obliging));
  assert.equal(broken.code, 1);
  assert.match(broken.stdout, /^FAIL +git: .*Fix: repair.*\nFAIL +ripgrep: .*Fix: set DEPUTY_RIPGREP/m);
  bench.env.PATH = bench.home;
  assert.match((await doctor(bench, scripted(obliging))).stdout, /^FAIL +git: .*Fix: install git/m);
});

/** An MCP server with one tool. */
const SERVER = `
const info = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
const list = { tools: [{ name: "one", inputSchema: { type: "object" } }] };
for await (const line of (await import("node:readline")).createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "initialize" ? info : list }));
}`;

Deno.test("each MCP server gets a line, an agent's too, unless --strict-mcp-config leaves it out", async () => {
  using bench = new Workbench();
  const good = { command: Deno.execPath(), args: ["run", "-A", "server.js"] };
  const dying = { command: "sh", args: ["-c", "echo refused $PASS >&2"], env: { PASS: "server-password" } };
  bench.write(
    { "server.js": SERVER, ".mcp.json": { mcpServers: { good } } },
    agentFile("a", `mcpServers: ${JSON.stringify(["absent", { dying }])}`),
  );
  const { code, stdout } = await doctor(bench, scripted(obliging));
  assert.equal(code, 1);
  assert.match(stdout, /^ok +MCP server good: 1 tool$/m);
  assert.match(stdout, /^FAIL +MCP server absent: .*a\.md:4 names it/m);
  assert.match(stdout, /^FAIL +MCP server dying \(a\): .*refused \[redacted\].*Fix: /m);
  const strict = await doctor(bench, scripted(obliging), "--strict-mcp-config");
  assert.deepEqual([strict.code, strict.stdout.includes("MCP")], [0, false]);
});

Deno.test("doctor sends the output limit and the thinking that a run would", async () => {
  using bench = new Workbench();
  bench.env.MAX_THINKING_TOKENS = "5000";
  const sent: RequestBody[] = [];
  await doctor(bench, scripted((body) => (sent.push(body), obliging(body))), "--model", "claude-haiku-4-5");
  assert.match(JSON.stringify(sent[0]), /"max_tokens":32000.*"budget_tokens":5000/);
});

Deno.test("a connection that closes under the second request is tried once more, and no other", async () => {
  for (const [dropped, expected] of [[[2], [0, 3]], [[2, 3], [1, 3]], [[1], [1, 1]]]) {
    using bench = new Workbench();
    let count = 0;
    const server = createServer(async (request, response) => {
      const body = await readText(request);
      if (dropped.includes(++count)) return void request.socket.destroy();
      const headers = { "x-api-key": KEY, "anthropic-version": "2023-06-01", "content-type": "application/json" };
      const reply = await scripted(obliging)(
        new Request(`http://127.0.0.1${request.url}`, { method: "POST", headers, body }),
      );
      // Deno 2, unlike 1.41, itself resends what a reused connection drops, which would hide doctor's part.
      response.writeHead(reply.status, { "content-type": "text/event-stream", connection: "close" }).end(
        await reply.text(),
      );
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    const address = `http://127.0.0.1:${server.address().port}`;
    Object.assign(bench.env, { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: address });
    const { code, stdout } = await bench.cli(["doctor"]);
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
    assert.deepEqual([code, count], expected, stdout);
  }
});
