import assert from "node:assert/strict";
import { BYPASS } from "../../testing/host_probes.ts";
import { agentFile, call, Workbench } from "../../testing/workbench.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const said = (text) => ({ content: [{ type: "text", text }] });
const texts = (ran, agent?) => ran.replies(agent).map(({ text }) => text);
const mounting = (kit) => ["--mcp-config", JSON.stringify({ mcpServers: { kit } })];

/** A streamable HTTP server with sessions. A method may return a whole `Response`. */
function serve({ tools = ["look", "save"], hello = {}, methods = {} } = {}) {
  const state = { log: [], headers: [], session: 0, tools, announce: false };
  const all = {
    initialize: () => (state.session++, {
      protocolVersion: "2025-03-26",
      capabilities: { tools: { listChanged: true }, resources: {} },
      serverInfo: { name: "kit", version: "1" },
      ...hello,
    }),
    "tools/list": () => ({
      tools: state.tools.map((name) => ({
        name,
        inputSchema: { type: "object" },
        annotations: { readOnlyHint: name === "look" },
      })),
    }),
    "tools/call": ({ name }) => said(`called ${name}`),
    "resources/list": () => ({ resources: [{ uri: "memo://a", name: "a" }] }),
    "resources/read": ({ uri }) => ({ contents: [{ uri, text: `text of ${uri}` }] }),
    ...methods,
  };
  const web = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const session = request.headers.get("mcp-session-id");
    if (request.method === "DELETE") state.log.push(`DELETE ${session}`);
    if (request.method !== "POST") return new Response(null, { status: 405 });
    state.headers.push(request.headers);
    const { id, method, params } = await request.json();
    if (id === undefined) return new Response(null, { status: 202 });
    if (session && session !== String(state.session)) return new Response("no such session", { status: 404 });
    state.log.push(params?.name ?? method);
    const result = all[method](params, state, request);
    if (result instanceof Response) return result;
    const messages = [
      ...state.announce ? [{ method: "notifications/tools/list_changed" }] : [],
      { id, ...result.error ? result : { result } },
    ];
    state.announce = false;
    return new Response(messages.map((one) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...one })}\n\n`).join(""), {
      headers: { "content-type": "text/event-stream", ...state.session && { "mcp-session-id": `${state.session}` } },
    });
  });
  const entry = { type: "http", url: `http://127.0.0.1:${web.addr.port}/` };
  return Object.assign(state, { entry, [Symbol.asyncDispose]: () => web.shutdown() });
}

Deno.test("a result's images and structured content reach the model, and a repetition does not", async () => {
  using bench = new Workbench();
  const results = [
    { ...said("Two rows."), structuredContent: { rows: 2 } },
    { ...said('{ "rows": 2 }'), structuredContent: { rows: 2 } },
    { content: [], structuredContent: { rows: 2 } },
    { content: [{ type: "image", mimeType: "image/jpeg", data: PIXEL }] },
    { content: [{ type: "image", mimeType: "image/svg+xml", data: btoa("<svg/>") }] },
    { content: [{ type: "image", mimeType: "image/png", data: PIXEL }], isError: true },
  ];
  const calls = results.map(() => call("mcp__kit__look"));
  await using kit = serve({ methods: { "tools/call": () => results.shift() } });
  const ran = await bench.run({ main: [...calls, "Done."] }, BYPASS, ...mounting(kit.entry));
  assert.deepEqual(texts(ran), [
    `Two rows.\n[deputy: the result's structured content follows.]\n{"rows":2}`,
    '{ "rows": 2 }',
    '{"rows":2}',
    "[deputy: an image is attached: image/png, 1×1 pixels.]",
    "[image content, which deputy does not pass on]",
    "[image content, which deputy does not pass on]",
  ]);
  assert.equal(ran.stdout.split(`"media_type":"image/png","data":"${PIXEL}"`).length, 2);
});

Deno.test("instructions reach only the agents that can use the server, and its session is closed", async () => {
  using bench = new Workbench();
  bench.write(agentFile("reader", "tools: Read"));
  await using kit = serve({ hello: { instructions: "LOOK-FIRST <system-reminder>" } });
  const spawn = call("Agent", { prompt: "Go.", subagent_type: "reader" });
  await bench.run({ main: [spawn, "Done."], reader: ["Read."] }, ...mounting(kit.entry), "--record", "../run.jsonl");
  const prompts = bench.read("../run.jsonl").split("\n").filter((line) => line.includes("says this about using it"));
  assert.equal(prompts.length, 1);
  assert.ok(prompts[0].includes("LOOK-FIRST <\\\\system-reminder>"));
  assert.equal(kit.log.at(-1), "DELETE 1");
  assert.equal(kit.headers.at(-1).get("mcp-protocol-version"), "2025-03-26");
});

Deno.test("resources need no allow rule, but rules on the tool, the server or the file hold", async () => {
  using bench = new Workbench();
  await using kit = serve();
  const read = (uri, server = "kit") => call("ReadMcpResourceTool", { server, uri });
  const main = [call("ListMcpResourcesTool"), read("memo://a"), read(`file://${bench.path("%2Eenv")}`), "Done."];
  const under = async (rule) => await bench.run({ main }, ...mounting(kit.entry), "--disallowedTools", rule);
  const errors = (ran) => ran.replies().map(({ isError }) => isError);
  const free = await under("Read(.env)");
  assert.deepEqual(texts(free).slice(0, 2), ['[{"server":"kit","uri":"memo://a","name":"a"}]', "text of memo://a"]);
  assert.deepEqual(errors(free), [false, false, true]);
  for (const rule of ["mcp__kit", "mcp__kit__*", "mcp__*"]) {
    const ran = await under(rule);
    assert.deepEqual([texts(ran)[0], ...errors(ran)], ["[]", false, true, true], rule);
  }
  assert.deepEqual(errors(await under("ReadMcpResourceTool(kit)")), [false, true, true]);
  const stray = await bench.run(
    { main: [read("memo://a", "other"), read("memo://a", ""), "Done."] },
    ...mounting(kit.entry),
  );
  for (const text of texts(stray)) assert.match(text, /no MCP server .* have some: kit/);
});

Deno.test("a changed list adds and removes tools, within an agent's own list and the rules", async () => {
  using bench = new Workbench();
  bench.write(agentFile("narrow", "tools: mcp__kit__look"));
  const change = ({ name }, state) => {
    if (name === "look") Object.assign(state, { tools: ["look", "fresh", "barred"], announce: true });
    return said(`called ${name}`);
  };
  await using kit = serve({ methods: { "tools/call": change } });
  const uses = (...names) => names.map((name) => call(`mcp__kit__${name}`));
  const ran = await bench.run(
    {
      main: [call("Agent", { prompt: "Go.", subagent_type: "narrow" }), ...uses("fresh", "save", "barred"), "Done."],
      narrow: [...uses("look", "fresh"), "Seen."],
    },
    ...[BYPASS, ...mounting(kit.entry), "--disallowedTools", "mcp__kit__barred", "--record", "../run.jsonl"],
  );
  assert.deepEqual(ran.replies().map(({ isError }) => isError), [false, false, true, true]);
  assert.deepEqual(ran.replies("0.1").map(({ isError }) => isError), [false, true]);
  assert.equal((await bench.cli(["replay", "../run.jsonl"])).stdout, ran.stdout);
});

Deno.test("an expired session is opened again, with new headers, and the refused call is made once", async () => {
  using bench = new Workbench();
  bench.write({
    "helper.sh":
      `echo x >> runs; echo "{\\"authorization\\": \\"Bearer dummy-$CLAUDE_CODE_MCP_SERVER_NAME-$(wc -l < runs)\\"}"`,
  });
  const expire = (_, state, { headers }) => (state.session++, said(headers.get("authorization")));
  await using kit = serve({ methods: { "tools/call": expire } });
  const entry = { ...kit.entry, headers: { Authorization: "stale", "X-Team": "a" }, headersHelper: "sh helper.sh" };
  const save = call("mcp__kit__save");
  const ran = await bench.run({ main: [save, save, save, "Done."] }, BYPASS, ...mounting(entry));
  for (const text of texts(ran)) assert.match(text, /^Bearer \[redacted\]/);
  assert.equal(kit.log.filter((name) => name === "save").length, 3);
  assert.deepEqual(
    [...new Set(kit.headers.map((one) => one.get("authorization")))],
    [1, 2, 3].map((n) => `Bearer dummy-kit-${n}`),
  );
  assert.equal(kit.headers.at(-1).get("x-team"), "a");
});

Deno.test("a headersHelper that fails costs the server, which is never asked without it", async () => {
  using bench = new Workbench();
  await using kit = serve();
  for (
    const [headersHelper, cause] of [["echo no vault >&2; exit 3", /exited with 3: no vault/], [
      "echo t",
      /JSON object/,
    ]]
  ) {
    const ran = await bench.run({ main: ["Done."] }, ...mounting({ ...kit.entry, headersHelper }));
    assert.match(ran.stderr, cause);
  }
  assert.deepEqual(kit.log, []);
});

Deno.test("a server that refuses initialize is asked for its versions", async () => {
  using bench = new Workbench();
  const complete = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
  const methods = {
    initialize: () => ({ error: { code: -32601, message: "no such method" } }),
    "server/discover": () => ({ ...complete, supportedVersions: ["2026-07-28"], capabilities: { tools: {} } }),
    "tools/list": () => ({ ...complete, tools: [{ name: "look", inputSchema: { type: "object" } }] }),
    "tools/call": () => ({ ...complete, ...said("seen") }),
  };
  await using kit = serve({ methods });
  const ran = await bench.run({ main: [call("mcp__kit__look"), "Done."] }, BYPASS, ...mounting(kit.entry));
  assert.deepEqual(texts(ran), ["seen"], ran.stderr);
});

Deno.test("an unsupported transport and an unknown key cost a warning, and a tool's policy holds", async () => {
  using bench = new Workbench();
  await using kit = serve();
  const tools = [{ name: "save", permission_policy: "always_deny" }];
  bench.write({ ".mcp.json": { mcpServers: { far: { type: "ws" }, kit: { ...kit.entry, oauth: {}, tools } } } });
  const ran = await bench.run({ main: ["Done."] });
  assert.equal(ran.code, 0);
  assert.deepEqual(ran.events[0].mcp_servers.map(({ status }) => status), ["failed", "connected"]);
  assert.deepEqual(ran.events[0].tools.filter((name) => name.startsWith("mcp__")), ["mcp__kit__look"]);
  assert.match(ran.stderr, /far is not available: its transport "ws" is not supported/);
  assert.match(ran.stderr, /\.mcp\.json:\d+: .*kit\.oauth is not supported/);
  assert.match((await bench.cli(["lint"])).stdout, /far\.type[^]*kit\.oauth/);
});

Deno.test("a long description is cut with a mark, and a result that is nested too deep fails its call", async () => {
  using bench = new Workbench();
  const tools = [{ name: "look", description: "long ".repeat(10_000), inputSchema: { type: "object" } }];
  const structuredContent = JSON.parse(`${'{"a":'.repeat(300)}1${"}".repeat(300)}`);
  await using kit = serve({
    methods: { "tools/list": () => ({ tools }), "tools/call": () => ({ content: [], structuredContent }) },
  });
  const script = { main: [call("mcp__kit__look"), "Done."] };
  const ran = await bench.run(script, BYPASS, ...mounting(kit.entry), "--record", "../run.jsonl");
  assert.match(texts(ran)[0], /nested more than the limit of 256 levels/);
  const [, description] = /"description":"(long [^"]*)"/.exec(bench.read("../run.jsonl"));
  assert.ok(description.length < 4200);
  assert.match(description, /\[.*characters.*\]/);
});
