import assert from "node:assert/strict";
import { Network } from "../host/providers/network.ts";
import { BadInput, getErrorMessage } from "./bad_input.ts";
import { ConnectionError } from "./runtime_errors.ts";

/** Answers each connection with `reply`, and closes it. */
function serve(reply) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  (async () => {
    for await (using connection of listener) {
      await connection.read(new Uint8Array(9999));
      await connection.write(new TextEncoder().encode(reply));
    }
  })();
  return listener;
}

async function describeFetch(url, env = {}) {
  const network = new Network(env);
  return await network.fetch(url).then((response) => response.text()).catch(getErrorMessage).finally(() =>
    network.close()
  );
}

Deno.test("a failed connection is one plain sentence, with the host and no more of the URL", async () => {
  for (
    const [scheme, reply, wanted] of [
      ["http", "", /^cannot connect to [\d.:]+: the connection closed before the answer was complete; try/],
      ["http", "hello\r\n\r\n", /^cannot connect to [\d.:]+: its answer is not HTTP; check/],
      ["https", "HTTP/1.1 400 No\r\n\r\n", /^cannot connect to [\d.:]+: it does not speak HTTPS; check/],
      ["http", "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\na", /^the connection closed before/],
    ]
  ) {
    using server = serve(reply);
    assert.match(await describeFetch(`${scheme}://127.0.0.1:${server.addr.port}/path?key=1`), wanted);
  }
  const closed = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  closed.close();
  const address = `127.0.0.1:${closed.addr.port}`;
  assert.match(
    await describeFetch(`http://${address}`),
    /^cannot connect to [\d.:]+: the connection was refused; check/,
  );
  const deadProxy = { HTTPS_PROXY: `http://${address}`, NO_PROXY: "", no_proxy: "" };
  assert.match(await describeFetch(`https://${address}`, deadProxy), /HTTPS_PROXY is set/);
  for (const [status, wanted] of [[403, /did not let the connection through/], [407, /wants a login/]]) {
    using proxy = serve(`HTTP/1.1 ${status} No\r\n\r\n`);
    const env = { HTTPS_PROXY: `http://127.0.0.1:${proxy.addr.port}`, NO_PROXY: "", no_proxy: "" };
    assert.match(await describeFetch(`https://${address}`, env), wanted);
  }
});

Deno.test("only a certificate's fault is final", () => {
  for (
    const [said, wanted, isFinal] of [
      ["invalid peer certificate: UnknownIssuer", /its certificate is not trusted/, true],
      ["invalid peer certificate: Expired", /out of date/, true],
      ["invalid peer certificate: NotValidForName", /for another name/, true],
      ["dns error: failed to lookup address information: Name or service not known", /name was not found/, false],
      ["tcp connect error: Too many open files (os error 24)", /a\.example: Too many open files$/, false],
    ]
  ) {
    const cause = new Error(`error sending request for url (https://a.example/): client error (Connect): ${said}`);
    const error = new ConnectionError(new TypeError("fetch failed", { cause }));
    assert.match(error.message, wanted);
    assert.equal(error.isFinal, isFinal);
  }
});

Deno.test("the runtime's other errors lose their jargon, and deputy's own stay as they are", () => {
  for (
    const [fail, wanted] of [
      [() => Deno.readFileSync("/no/such/file"), "No such file or directory: '/no/such/file'"],
      [() => JSON.parse("<html>"), "the data that arrived is not valid JSON"],
      [() => new RegExp("(".repeat(1)), "/(/ is not a regular expression (unterminated group)"],
      [
        () => new Deno.Command("no-such-program").spawn(),
        "the program 'no-such-program' was not found; install it, or check PATH",
      ],
    ]
  ) assert.throws(fail, (error) => (assert.equal(getErrorMessage(error), wanted), true));
  assert.equal(getErrorMessage(new BadInput("fetch failed (os error 1)")), "fetch failed (os error 1)");
});
