import assert from "node:assert/strict";
import { toSse } from "../../testing/handlers.ts";
import { Workbench } from "../../testing/workbench.ts";

Deno.test("all the trials of an eval live on one identity token", async () => {
  using bench = new Workbench();
  bench.write({ "tax.py": "rate = 1\n" });
  bench.commit();
  bench.sh("echo 'rate = 2' > tax.py; git commit -qam 'Raise the rate'");
  bench.write({ "../suite.yaml": { cases: [{ name: "clean", base: "main~1", head: "main" }] } });
  const verdict = { type: "tool_use", id: "t1", name: "StructuredOutput", input: { approve: true, findings: [] } };
  const reply = toSse({ id: "m", model: "m", content: [verdict], stop_reason: "tool_use", usage: { input_tokens: 1 } });
  const paths = [];
  await using api = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    await request.text();
    paths.push(new URL(request.url).pathname);
    if (request.url.endsWith("/oauth/token")) return Response.json({ access_token: "dummy-access", expires_in: 600 });
    return new Response(reply, { headers: { "content-type": "text/event-stream" } });
  });
  const env = {
    ...bench.env,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${api.addr.port}`,
    ANTHROPIC_FEDERATION_RULE_ID: "rule",
    ANTHROPIC_ORGANIZATION_ID: "org",
    ANTHROPIC_IDENTITY_TOKEN: "dummy-identity",
  };
  const { code, stderr } = await bench.spawn(["eval", "../suite.yaml", "--repeat", "2"], { env }).done;
  assert.equal(code, 0, stderr);
  assert.deepEqual(paths, ["/v1/oauth/token", "/v1/messages", "/v1/messages"]);
});
