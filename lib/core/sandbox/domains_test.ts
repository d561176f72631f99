import assert from "node:assert/strict";
import {
  entriesBehindUpstream,
  isDomainEntry,
  parseDestination,
  proxyVariables,
  refusalOfAddress,
  refusalOfHost,
} from "./domains.ts";
import { parseProxyRequest } from "./proxy_request.ts";

const to = (text: string) => parseDestination(text)!;

Deno.test("a host matches in any spelling, a wildcard only below its name, and denied wins", () => {
  const list = {
    allowed: ["Example.COM.", "*.wild.test", "port.test:8443", "bücher.test", "192.0.2.1", "2001:DB8:0::1", "[::1]:81"],
    denied: ["bad.wild.test", "example.com:22"],
  };
  const expected = {
    "EXAMPLE.com.:443": undefined,
    "a.b.wild.test:80": undefined,
    "port.test:8443": undefined,
    "xn--bcher-kva.test:80": undefined,
    "0xc0.0.2.1:80": undefined,
    "[::ffff:192.0.2.1]:80": undefined,
    "[2001:db8::1]:80": undefined,
    "[0::1]:81": undefined,
    "[::1]:82": "unlisted",
    "www.example.com:443": "unlisted",
    "example.com.other.test:443": "unlisted",
    "wild.test:80": "unlisted",
    "notwild.test:80": "unlisted",
    "port.test:443": "unlisted",
    "BAD.wild.test.:80": "denied",
    "example.com:22": "denied",
  };
  for (const [host, refusal] of Object.entries(expected)) assert.equal(refusalOfHost(list, to(host)), refusal, host);
});

Deno.test("what is no name or address is neither an entry nor a destination", () => {
  const bad = ["", "https://a.test", "a.test/x", "u@a.test", "a.*.test", "a..test", "a b", "10.0.0.0/8", "a\0.test"];
  for (const text of bad) assert.deepEqual([isDomainEntry(text), to(`${text}:80`)], [false, undefined], text);
  for (const text of ["a.test:0", "a.test:65536", "*.1.2.3.4"]) assert.ok(!isDomainEntry(text), text);
  for (const text of ["a.test", "*:80", "*.a.test:80"]) assert.equal(to(text), undefined);
});

Deno.test("a private address passes only when it is listed outright", () => {
  const list = { allowed: ["*", "10.1.1.1", "10.1.1.2:80"], denied: ["198.51.100.7"] };
  const refusal = (address: string) => refusalOfAddress(list, to(`${address}:443`));
  const ipv4 = "0.0.0.0 10.1.1.2 100.64.0.1 127.9.9.9 169.254.1.1 172.31.255.255 192.168.0.1 255.255.255.255";
  const ipv6 = "[::] [::1] [fe80::1] [fd00::1] [ff02::1] [::ffff:10.0.0.1] [64:ff9b::10.0.0.1] [2002:a00:1::]";
  for (const address of `${ipv4} ${ipv6}`.split(" ")) assert.equal(refusal(address), "private", address);
  for (const address of ["10.1.1.1", "172.32.0.1", "192.0.2.1", "[2001:db8::1]", "[64:ff9b::192.0.2.1]"]) {
    assert.equal(refusal(address), undefined, address);
  }
  assert.equal(refusal("198.51.100.7"), "denied");
});

Deno.test("the runner's own proxy covers all but loopback and NO_PROXY", () => {
  const list = { allowed: ["a.test", "x.inside.test", "*.inside.test", "127.0.0.1"], denied: [] };
  assert.deepEqual(entriesBehindUpstream(list, {}), []);
  assert.deepEqual(entriesBehindUpstream(list, { https_proxy: "http://p", NO_PROXY: "b, .inside.test" }), ["a.test"]);
  assert.deepEqual(entriesBehindUpstream(list, { ALL_PROXY: "http://p", no_proxy: "*" }), []);
});

Deno.test("loopback goes through the proxy only when the list names it", () => {
  const direct = (entry: string) => proxyVariables({ allowed: [entry], denied: [] }, "http://p").NO_PROXY;
  assert.deepEqual([direct("a.test"), direct("127.0.0.1:80")], ["localhost,127.0.0.1,::1", ""]);
});

Deno.test("a plain request is forwarded for the host that was checked", () => {
  assert.deepEqual(parseProxyRequest("GET http://A.test?q HTTP/1.1\r\nHost: b.test\r\nProxy-Connection: x\r\nX: 1"), {
    to: { host: "a.test", port: 80 },
    head: "GET /?q HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\nX: 1\r\n\r\n",
  });
  for (
    const text of [
      "GET / HTTP/1.1",
      "GET https://a.test/ HTTP/1.1",
      "CONNECT a.test HTTP/1.1",
      "GET http://a.test/ HTTP/1.1\r\nX: 1\nHost: b.test",
    ]
  ) assert.equal(parseProxyRequest(text), undefined, text);
});
