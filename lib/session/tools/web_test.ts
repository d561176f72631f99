import assert from "node:assert/strict";
import { toSse } from "../../testing/handlers.ts";
import { agentFile, call, scripted, Workbench } from "../../testing/workbench.ts";

const LOCAL = ["--allowedTools", "WebFetch(domain:127.0.0.1)"];

function serve(respond) {
  const paths = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    paths.push(new URL(request.url).pathname);
    return respond(request);
  });
  return { paths, url: `http://127.0.0.1:${server.addr.port}`, [Symbol.asyncDispose]: () => server.shutdown() };
}

/** Redirects to its `to` parameter, or to itself at `/loop`. */
const serveSite = () =>
  serve(({ url }) => {
    const location = url.endsWith("/loop") ? url : new URL(url).searchParams.get("to");
    return location ? new Response(null, { status: 302, headers: { location } }) : new Response("THE PAGE");
  });

const fetchAs = async (w, url, ...flags) =>
  (await w.run({ main: [call("WebFetch", { url, prompt: "Read." }), "Done."] }, ...flags)).replies()[0];

Deno.test("web tools are offered under a rule, bypassPermissions or a tool list, and a list allows no call", async () => {
  using w = new Workbench();
  w.write(agentFile("reader", "tools: WebFetch"));
  const offered = async (...flags) =>
    (await w.run({ main: ["Done."] }, ...flags)).events.find(({ tools }) => tools).tools.filter((name) =>
      name.startsWith("Web")
    );
  assert.deepEqual(await offered(), []);
  assert.deepEqual(await offered(...LOCAL), ["WebFetch"]);
  assert.deepEqual(await offered("--permission-mode", "bypassPermissions"), ["WebSearch", "WebFetch"]);
  assert.deepEqual(await offered("--agent", "reader"), ["WebFetch"]);
  await using site = serveSite();
  const { replies } = await w.run({
    main: [call("Agent", { subagent_type: "reader", prompt: "Go." }), "Done."],
    reader: [call("WebFetch", { url: site.url }), "Done."],
  });
  assert.match(replies("0.1")[0].text, /WebFetch\(domain:127\.0\.0\.1\)/);
  assert.deepEqual(site.paths, []);
});

Deno.test("a command's allowed-tools bring in a web tool", async () => {
  using w = new Workbench();
  await using site = serveSite();
  w.write({ ".claude/commands/read.md": "---\nallowed-tools: WebFetch(domain:127.0.0.1)\n---\nRead." });
  const script = w.script({ main: [call("WebFetch", { url: site.url }), "Done."] });
  const ran = scripted(await w.cli(["-p", "/read", "--output-format", "stream-json", ...script]));
  assert.equal(ran.replies()[0].text, "THE PAGE");
});

Deno.test("each redirect meets the rules and the hooks, and a replay fetches nothing", async () => {
  using w = new Workbench();
  await using site = serveSite();
  const go = (to, ...flags) => fetchAs(w, `${site.url}/?to=${to}`, ...LOCAL, ...flags);
  assert.match(
    (await go("/end", "--record", "run.jsonl", "--max-budget-usd", "1")).text,
    /redirects to .*\n\nTHE PAGE/,
  );
  assert.equal((await w.cli(["replay", "run.jsonl"])).code, 0);
  assert.deepEqual(site.paths.splice(0), ["/", "/end"]);

  assert.match((await go(site.url.replace("127.0.0.1", "localhost"))).text, /WebFetch\(domain:localhost\)/);
  assert.match((await go("data:,text")).text, /http or https URL/);
  const command = `if grep -q '[0-9]/end'; then echo GUARDED >&2; exit 2; fi`;
  const hooks = { PreToolUse: [{ matcher: "WebFetch", hooks: [{ type: "command", command }] }] };
  assert.match((await go("/end", "--settings", JSON.stringify({ hooks }))).text, /GUARDED/);
  assert.deepEqual(site.paths.splice(0), ["/", "/", "/"]);

  assert.match((await fetchAs(w, `${site.url}/loop`, ...LOCAL)).text, /more than 10 redirects/);
  assert.equal(site.paths.length, 11);
});

Deno.test("no mode or wide rule opens a private address, and no spelling passes a deny", async () => {
  using w = new Workbench();
  await using site = serveSite();
  for (const flags of [["--permission-mode", "bypassPermissions"], ["--allowedTools", "WebFetch"]]) {
    assert.match((await fetchAs(w, site.url, ...flags)).text, /private address/);
  }
  const deny = [...LOCAL, "--disallowedTools", "WebFetch(domain:127.0.0.1)"];
  assert.match((await fetchAs(w, site.url.replace("127.0.0.1", "0x7f.1"), ...deny)).text, /--disallowed/);
  assert.match((await fetchAs(w, site.url.replace("//", "//a.test@"), ...LOCAL)).text, /no user name/);
  assert.deepEqual(site.paths, []);
});

/** A run whose agent searches once, against a Messages API that answers the search with `found`. */
async function search(found, ...flags) {
  using w = new Workbench();
  const bodies = [];
  await using api = serve(async (request) => {
    const body = await request.json();
    bodies.push(body);
    const isSearch = body.tools[0].name === "web_search";
    const input = { query: "rounding", allowed_domains: ["a.test"], blocked_domains: [] };
    const use = bodies.length === 1 && { type: "tool_use", id: "toolu_1", name: "WebSearch", input };
    const results = isSearch ? [{ type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: found }] : [];
    const reply = {
      id: "msg_1",
      model: body.model,
      content: [...results, use || { type: "text", text: "Half to even." }],
      stop_reason: use ? "tool_use" : "end_turn",
      usage: { input_tokens: 1, output_tokens: 1, server_tool_use: { web_search_requests: isSearch ? 2 : 0 } },
    };
    return new Response(toSse(reply), { headers: { "content-type": "text/event-stream" } });
  });
  Object.assign(w.env, { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: "dummy-key-for-tests" });
  const args = ["-p", "Go.", "--output-format", "stream-json", "--allowedTools", "WebSearch", ...flags];
  return { ...scripted(await w.cli(args)), bodies };
}

Deno.test("WebSearch is a request of its own on the caller's model, and its fees are charged", async () => {
  const { bodies, replies, result } = await search([{ title: "Floats", url: "https://a.test/" }], "--model", "opus");
  assert.ok(bodies[0].tools.every((tool) => tool.input_schema));
  assert.deepEqual([bodies[1].model, bodies[1].tools], [bodies[0].model, [
    { type: "web_search_20250305", name: "web_search", max_uses: 3, allowed_domains: ["a.test"] },
  ]]);
  assert.equal(replies()[0].text, "Half to even.\n\n- Floats: https://a.test/");
  assert.deepEqual([result.total_cost_usd.toFixed(2), result.num_turns], ["0.02", 2]);
});

Deno.test("a search that the API could not make is a failed call", async () => {
  const { replies } = await search({ type: "web_search_tool_result_error", error_code: "unavailable" });
  assert.deepEqual(replies(), [{ text: "The search failed: unavailable", isError: true }]);
});

Deno.test("a search is not sent unless the cap covers its results and its fees", async () => {
  // On this model the results alone reserve about $0.11, and the fees $0.03.
  const under = (cap) => search([], "--model", "claude-haiku-4-5", "--max-budget-usd", cap);
  const { result, bodies } = await under("0.13");
  assert.deepEqual([result.subtype, bodies.length], ["error_max_budget_usd", 1]);
  assert.equal((await under("0.17")).bodies.length, 3);
});
