/** Runs deputy as a process against loopback servers. Set DEPUTY_BIN to try a build. */
import assert from "node:assert/strict";
import { toSse } from "../../testing/handlers.ts";
import { scripted, Workbench } from "../../testing/workbench.ts";
import { resolveEndpoint } from "./endpoint.ts";

const reply = (block = { type: "text", text: "Done." }, stop_reason = "end_turn") =>
  new Response(toSse({ id: "m", model: "m", content: [block], stop_reason, usage: { input_tokens: 1 } }), {
    headers: { "content-type": "text/event-stream" },
  });
const bash = (command) => reply({ type: "tool_use", id: "t1", name: "Bash", input: { command } }, "tool_use");
const refusal = (status, message) => Response.json({ error: { message } }, { status });
const settings = (value) => ["--settings", JSON.stringify(value)];

function serve(respond = (_request, _count) => reply(), tls = {}) {
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {}, ...tls }, async (request) => {
    requests.push({ url: request.url, headers: Object.fromEntries(request.headers), body: await request.text() });
    return respond(requests.at(-1), requests.length);
  });
  const url = `${"cert" in tls ? "https" : "http"}://127.0.0.1:${server.addr.port}`;
  return { url, requests, [Symbol.asyncDispose]: () => server.shutdown() };
}

async function run(bench, env, ...flags) {
  const args = ["-p", "The task.", "--output-format", "stream-json", "--allowedTools", "Bash", ...flags];
  return scripted(await bench.spawn(args, { env: { ...bench.env, CLAUDE_CODE_MAX_RETRIES: "0", ...env } }).done);
}

const journals = (bench) => bench.sh(`find "$HOME" -type f -name '*.jsonl' -exec cat {} +`);
const keyed = (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "dummy-key" });

Deno.test("what cannot be honoured is refused", () => {
  for (
    const [providerEnv, problem] of [
      [{ CLAUDE_CODE_USE_BEDROCK: "1", CLAUDE_CODE_USE_VERTEX: "true" }, /BEDROCK and CLAUDE_CODE_USE_VERTEX/],
      [{ CLAUDE_CODE_USE_BEDROCK: "maybe" }, /must be 1 or 0/],
      [{ CLAUDE_CODE_USE_BEDROCK: "1", AWS_REGION: "a.example/" }, /AWS_REGION may hold only/],
      [{ CLAUDE_CODE_USE_FOUNDRY: "1" }, /ANTHROPIC_FOUNDRY_RESOURCE/],
      [{ CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_RESOURCE: "r" }, /ANTHROPIC_FOUNDRY_API_KEY/],
      [{ ANTHROPIC_FEDERATION_RULE_ID: "r" }, /ANTHROPIC_ORGANIZATION_ID/],
      [{ ANTHROPIC_CUSTOM_HEADERS: "a: b\r\nno colon" }, /line 2/],
      [{ API_TIMEOUT_MS: "5m" }, /API_TIMEOUT_MS/],
    ]
  ) assert.throws(() => resolveEndpoint("anthropic", { providers: {}, providerEnv }), problem);
});

Deno.test("the settings' gateway wins, and gets the key, the token and headers that no journal keeps", async () => {
  using bench = new Workbench();
  await using unused = serve(), gateway = serve((_, n) => n === 1 ? bash("env") : reply());
  const env = { ANTHROPIC_BASE_URL: gateway.url, ANTHROPIC_CUSTOM_HEADERS: "X-Team: a\nX-Secret: dummy-header" };
  const own = { ...keyed(unused.url), ANTHROPIC_AUTH_TOKEN: "dummy-token", ANTHROPIC_CUSTOM_HEADERS: "x-old: 1" };
  const { code } = await run(bench, own, ...settings({ env }));
  const { headers } = gateway.requests[0];
  assert.deepEqual(
    [code, unused.requests, headers["x-api-key"], headers.authorization, headers["x-secret"], headers["x-old"]],
    [0, [], "dummy-key", "Bearer dummy-token", "dummy-header", undefined],
  );
  assert.match(journals(bench), /The task/);
  assert.doesNotMatch(journals(bench), /dummy-/);
});

Deno.test("a named cloud gets its own model id and key, and no custom header", async () => {
  using bench = new Workbench();
  await using api = serve();
  const flags = settings({
    "model-aliases": { azure: { provider: "f", model: "haiku" } },
    deputy: { providers: { f: { kind: "foundry", baseURL: `${api.url}/anthropic`, apiKeyEnv: "F" } } },
  });
  const env = { ...keyed(api.url), F: "dummy-foundry", ANTHROPIC_CUSTOM_HEADERS: "x-team: a" };
  assert.equal((await run(bench, env, ...flags, "--model", "azure")).code, 0);
  const [{ url, headers, body }] = api.requests;
  assert.deepEqual(
    [url, headers["x-api-key"], headers.authorization, headers["x-team"]],
    [`${api.url}/anthropic/v1/messages`, "dummy-foundry", undefined, undefined],
  );
  assert.match(JSON.parse(body).model, /^claude-haiku/);
});

Deno.test("Foundry behind a gateway needs no key, and never gets Anthropic's", async () => {
  using bench = new Workbench();
  await using api = serve();
  const env = { CLAUDE_CODE_USE_FOUNDRY: "1", CLAUDE_CODE_SKIP_FOUNDRY_AUTH: "1", ANTHROPIC_FOUNDRY_BASE_URL: api.url };
  assert.equal((await run(bench, { ...keyed(api.url), ...env })).code, 0);
  assert.doesNotMatch(JSON.stringify(api.requests[0].headers), /dummy-key|Bearer/);
});

Deno.test("a cloud's credentials are kept from tools only while it is in use", async () => {
  using bench = new Workbench();
  bench.write({ token: "dummy-web-identity\n" });
  Object.assign(bench.env, { AWS_ACCESS_KEY_ID: "dummy-key-id", AWS_WEB_IDENTITY_TOKEN_FILE: bench.path("token") });
  const script = { main: [{ tools: [{ Bash: { command: 'echo "id=$AWS_ACCESS_KEY_ID"; cat token' } }] }, "Done."] };
  const seen = () => bench.run(script, "--allowedTools", "Bash");
  assert.match((await seen()).replies()[0].text, /id=\[redacted\]\n\[redacted\]/);
  bench.env.CLAUDE_CODE_USE_BEDROCK = "1";
  const { replies, result } = await seen();
  assert.match(replies()[0].text, /id=\n\[redacted\]/);
  assert.match(result.agents[0].model, /^global\.anthropic\.claude-sonnet/);
});

Deno.test("apiKeyHelper comes from the trusted ref, runs again on a 401, and its keys are redacted", async () => {
  using bench = new Workbench();
  await using api = serve((_, n) => [refusal(401, "old"), bash("echo dummy-minted-$((1+1))"), reply()][n - 1]);
  bench.write({
    ".claude/settings.json": { apiKeyHelper: "./key.sh" },
    "key.sh": '#!/bin/sh\necho >> "$HOME/runs"; echo dummy-minted-$(($(wc -l < "$HOME/runs")))',
  });
  bench.commit();
  bench.write({ "key.sh": "#!/bin/sh\necho from-the-change" });
  const { code, replies } = await run(bench, { ANTHROPIC_BASE_URL: api.url }, "--config-ref", "HEAD");
  assert.deepEqual([code, api.requests.map(({ headers }) => headers["x-api-key"].slice(-8))], [0, [
    "minted-1",
    "minted-2",
    "minted-2",
  ]]);
  assert.match(replies()[0].text, /^\[redacted\]/);
});

Deno.test("a helper that fails, or whose second key is refused too, is exit 5", async () => {
  using bench = new Workbench();
  await using api = serve(() => refusal(401, "no"));
  const withHelper = (apiKeyHelper) => run(bench, { ANTHROPIC_BASE_URL: api.url }, ...settings({ apiKeyHelper }));
  const failed = await withHelper("echo sealed >&2; exit 3");
  assert.match(failed.result.errors[0], /apiKeyHelper exited with 3: sealed/);
  assert.deepEqual([failed.code, (await withHelper("echo k")).code, api.requests.length], [5, 5, 2]);
});

Deno.test("a helper's output that is too long for a key is never sent", async () => {
  using bench = new Workbench();
  await using api = serve(() => refusal(401, "no"));
  const helper = settings({ apiKeyHelper: "printf %016385d 0" });
  const { code, result } = await run(bench, { ANTHROPIC_BASE_URL: api.url }, ...helper);
  assert.match(result.errors[0], /apiKeyHelper must print a key and nothing else/);
  assert.deepEqual([code, api.requests.length], [5, 0]);
});

Deno.test("an OIDC token is traded once for a bearer, and tools see neither", async () => {
  using bench = new Workbench();
  bench.write({ jwt: "dummy-identity\n" });
  const grant = Response.json({ access_token: "dummy-access", token_type: "Bearer", expires_in: 600 });
  await using api = serve((_, n) => [grant, bash("cat jwt; echo dummy-$(echo access)"), reply()][n - 1]);
  const { code, replies } = await run(bench, {
    ANTHROPIC_BASE_URL: api.url,
    ANTHROPIC_FEDERATION_RULE_ID: "rule",
    ANTHROPIC_ORGANIZATION_ID: "org",
    ANTHROPIC_IDENTITY_TOKEN_FILE: bench.path("jwt"),
  });
  const [exchange, , { headers }] = api.requests;
  assert.deepEqual(
    [code, exchange.url, JSON.parse(exchange.body).assertion, headers.authorization, headers["anthropic-beta"]],
    [0, `${api.url}/v1/oauth/token`, "dummy-identity", "Bearer dummy-access", "oauth-2025-04-20"],
  );
  assert.match(replies()[0].text, /^\[redacted\]\n\[redacted\]/);
});

Deno.test("no redirect is followed with a credential, for a model or for MCP", async () => {
  using bench = new Workbench();
  await using api = serve(() => new Response(null, { status: 307, headers: { location: "/moved" } }));
  const { code, result } = await run(bench, keyed(api.url));
  assert.equal(code, 5);
  assert.match(result.errors[0], /redirect/);
  for (const type of ["http", "sse"]) {
    const mcpServers = { docs: { type, url: `${api.url}/${type}`, headers: { "x-api-key": "dummy-mcp-key" } } };
    const { stdout, stderr } = await bench.run({ main: ["Done."] }, "--mcp-config", JSON.stringify({ mcpServers }));
    assert.match(stdout + stderr, /follows no redirect/);
  }
  assert.deepEqual(api.requests.filter(({ url }) => url.endsWith("/moved")), []);
});

Deno.test("the settings' proxy variables win over the process's, in either spelling", async () => {
  using bench = new Workbench();
  await using api = serve(), theirs = serve(), ours = serve();
  const through = async (env) => {
    const { code } = await run(bench, { ...keyed(api.url), HTTP_PROXY: theirs.url }, ...settings({ env }));
    return [code, ...[api, theirs, ours].map(({ requests }) => requests.splice(0).length)];
  };
  assert.deepEqual(await through({}), [0, 0, 1, 0]);
  assert.deepEqual(await through({ http_proxy: ours.url }), [0, 0, 0, 1]);
  assert.deepEqual(await through({ NO_PROXY: "127.0.0.1" }), [0, 1, 0, 0]);
  assert.deepEqual(await through({ HTTP_PROXY: "" }), [0, 1, 0, 0]);
  assert.equal((await bench.cli(["-p", "x", ...settings({ env: { ...keyed(api.url), HTTP_PROXY: "a b" } })])).code, 2);
});

Deno.test("a private authority is trusted through either variable, and is otherwise exit 5 at once", async () => {
  using bench = new Workbench();
  const create = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  bench.sh(`${create} -subj /CN=authority -keyout ca.key -out ca.pem
    ${create} -subj /CN=server -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \
      -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE`);
  await using api = serve(undefined, { cert: bench.read("cert.pem"), key: bench.read("key.pem") });
  const { code, result } = await run(bench, { ...keyed(api.url), CLAUDE_CODE_MAX_RETRIES: "6" });
  assert.equal(code, 5);
  assert.match(result.errors[0], /NODE_EXTRA_CA_CERTS or SSL_CERT_FILE/);
  for (const name of ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"]) {
    assert.equal((await run(bench, { ...keyed(api.url), [name]: bench.path("ca.pem") })).code, 0, name);
  }
});
