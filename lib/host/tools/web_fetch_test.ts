import assert from "node:assert/strict";
import { fetchPage } from "./web_fetch.ts";

function serve(respond) {
  const hosts = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    hosts.push(new URL(request.url).hostname);
    return respond(request);
  });
  const get = (host, more = {}, path = "/") =>
    fetchPage(new URL(`http://${host}:${server.addr.port}${path}`), {
      addresses: { allowed: ["*", "127.0.0.1"], denied: [] },
      env: {},
      redactor: { redact: (text) => text.replaceAll("top_secret", "GONE") },
      resolve: () => Promise.resolve(["127.0.0.1"]),
      ...more,
    });
  return { hosts, get, [Symbol.asyncDispose]: () => server.shutdown() };
}

const typed = (body, type) => new Response(body, { headers: { "content-type": type } });

Deno.test("a page becomes Markdown, from the address that was checked", async () => {
  const html = '<script>no()</script><h1>Title</h1><p>top_secret <a href="/b">b</a><img src="data:image/png,AAAA"></p>';
  await using web = serve(() => typed(html, "text/html"));
  let lookups = 0;
  const resolve = () => Promise.resolve(lookups++ ? [] : ["127.0.0.1"]);
  const { text } = await web.get("docs.test", { resolve, env: { NO_PROXY: "*" } });
  assert.match(text, /^# Title\n\nGONE \[b\]\(http:\/\/docs\.test:\d+\/b\)/);
  assert.doesNotMatch(text, /AAAA|no\(\)/);
  assert.deepEqual([web.hosts, lookups], [["docs.test"], 1]);
});

Deno.test("an address that is private, denied or behind a proxy is never reached", async () => {
  await using web = serve(() => new Response("inside"));
  for (const host of ["127.0.0.1", "docs.test", "2130706433", "[::ffff:127.0.0.1]"]) {
    await assert.rejects(web.get(host, { addresses: { allowed: ["*"], denied: [] } }), /private address/);
  }
  await assert.rejects(web.get("docs.test", { addresses: { allowed: ["*"], denied: ["127.0.0.1"] } }), /deny rule/);
  await assert.rejects(web.get("docs.test", { env: { HTTPS_PROXY: "http://proxy.test" } }), /through a proxy/);
  assert.deepEqual(web.hosts, []);
});

Deno.test("text is decoded by its charset, and errors and other types fail", async () => {
  const pages = {
    "/latin": () => typed(new Uint8Array([0x3c, 0xe9]), "text/plain; charset=ISO-8859-1"),
    "/pdf": () => typed("%PDF", "application/pdf"),
    "/gone": () => new Response("no", { status: 404 }),
  };
  await using web = serve(({ url }) => pages[new URL(url).pathname]());
  assert.deepEqual(await web.get("127.0.0.1", {}, "/latin"), { text: "<é" });
  await assert.rejects(web.get("127.0.0.1", {}, "/pdf"), /application\/pdf, not text/);
  await assert.rejects(web.get("127.0.0.1", {}, "/gone"), /\/gone: HTTP 404/);
});

Deno.test("a page that never ends is cut, and one that stalls times out", async () => {
  const chunk = new Uint8Array(65536).fill(97);
  await using endless = serve(() => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(chunk) })));
  assert.equal((await endless.get("127.0.0.1")).text, `${"a".repeat(100_000)}\n[truncated: the page goes on]`);
  await using stalled = serve(() => new Response(new ReadableStream({ start: (stream) => stream.enqueue(chunk) })));
  await assert.rejects(stalled.get("127.0.0.1", { timeoutMs: 200 }), /longer than 0.2 s/);
});
