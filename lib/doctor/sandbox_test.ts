import assert from "node:assert/strict";
import { probeSandbox } from "../host/sandbox/probe.ts";
import { Workbench } from "../testing/workbench.ts";

const ignore = !(await probeSandbox({ needsNetwork: true }, Deno.env.toObject())).ok;

async function line(bench: Workbench, sandbox: object): Promise<string> {
  const { stdout } = await bench.cli(["doctor", "--sandbox", "--settings", JSON.stringify({ sandbox })]);
  return /^\w+ +sandbox:.*/m.exec(stdout)?.[0] ?? stdout;
}

Deno.test("doctor gives the fix for a sandbox that cannot start", async () => {
  using bench = new Workbench();
  bench.write({ "../bwrap.sh": "#!/bin/sh\necho no namespaces >&2; exit 1\n" });
  assert.match(await line(bench, { bwrapPath: bench.path("../bwrap.sh") }), /^FAIL.*no namespaces.*Fix:.*sysctl/);
  assert.match(await line(bench, { bwrapPath: bench.path("none") }), /^FAIL.*Fix:.*bubblewrap/);
});

Deno.test("doctor passes a sandbox that works, unless its way out does not", { ignore }, async () => {
  using bench = new Workbench();
  const network = { allowedDomains: ["a.test"] };
  assert.match(await line(bench, {}), /^ok.*no network/);
  assert.match(await line(bench, { network }), /^ok.*socat/);
  assert.match(await line(bench, { network, socatPath: "/bin/false" }), /^FAIL.*false did not start.*Fix:.*socat/);
  bench.env.HTTPS_PROXY = "http://unused.invalid";
  assert.match(await line(bench, { network }), /^FAIL.*a\.test.*NO_PROXY/);
});
