import assert from "node:assert/strict";
import { Workbench } from "../../testing/workbench.ts";
import { DomainProxy } from "./proxy.ts";

/** A loopback server, and a proxy for which every name leads to it. */
function setUp(allowed: string[], denied: string[] = [], env = {}) {
  const bench = new Workbench();
  const seen = { requests: [] as string[], lookups: [] as string[] };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    seen.requests.push(new URL(request.url).hostname);
    return new Response(`REACHED ${(await request.text()).length}`);
  });
  const path = bench.path("socket");
  const proxy = new DomainProxy(path, { allowed, denied }, env, (name) => {
    seen.lookups.push(name);
    return Promise.resolve(name === "nowhere.test" ? [] : ["127.0.0.1"]);
  });
  const { port } = server.addr;
  async function send(text: string): Promise<string> {
    const connection = await Deno.connect({ transport: "unix", path });
    await connection.writable.getWriter().write(new TextEncoder().encode(text));
    return await new Response(connection.readable).text();
  }
  return {
    seen,
    proxy,
    port,
    send,
    get: (host: string) => send(`GET http://${host}:${port}/ HTTP/1.1\r\n\r\n`),
    async [Symbol.asyncDispose]() {
      proxy.close();
      await server.shutdown();
      bench[Symbol.dispose]();
    },
  };
}

Deno.test("the proxy forwards a body and a tunnel, with one lookup for each", async () => {
  await using it = setUp(["a.test", "127.0.0.1"]);
  const post = `POST http://a.test:${it.port}/ HTTP/1.1\r\nContent-Length: 300000\r\n\r\n${"x".repeat(300_000)}`;
  assert.match(await it.send(post), /REACHED 300000$/);
  const inner = "GET / HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\n\r\n";
  assert.match(await it.send(`CONNECT a.test:${it.port} HTTP/1.1\r\n\r\n${inner}`), /established[^]*REACHED 0$/);
  assert.deepEqual([it.seen.lookups, it.proxy.refusedHosts], [["a.test", "a.test"], []]);
});

Deno.test("the proxy refuses and reports a host, and looks up only listed names", async () => {
  await using it = setUp(["*.test"], ["denied.test"]);
  assert.match(await it.get("other.invalid"), /^HTTP\/1.1 403[^]*not in sandbox.network.allowedDomains/);
  assert.match(await it.get("denied.test"), /403[^]*deniedDomains/);
  assert.match(await it.get("a.test"), /403[^]*private address/);
  assert.match(await it.send(`CONNECT 127.0.0.1:${it.port} HTTP/1.1\r\n\r\n`), /403/);
  assert.match(await it.get("nowhere.test"), /502[^]*no address/);
  assert.match(await it.send("nonsense\r\n\r\n"), /400/);
  assert.deepEqual(it.seen, { requests: [], lookups: ["a.test", "nowhere.test"] });
  assert.deepEqual(it.proxy.refusedHosts, ["other.invalid", "denied.test", "a.test", "127.0.0.1"]);
});

Deno.test("the proxy does not go round the runner's own", async () => {
  await using it = setUp(["*.test", "127.0.0.1"], [], { HTTPS_PROXY: "http://unused.invalid", NO_PROXY: "b.test" });
  assert.match(await it.get("a.test"), /403[^]*another proxy/);
  assert.match(await it.get("b.test"), /REACHED/);
  assert.deepEqual(it.seen, { requests: ["b.test"], lookups: ["b.test"] });
});
