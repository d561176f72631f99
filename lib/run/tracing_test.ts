import assert from "node:assert/strict";
import { agentFile, call, scripted, until, Workbench } from "../testing/workbench.ts";

interface WireSpan {
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  status: { code?: number };
  attributes: { key: string; value: Record<string, unknown> }[];
}

/** A collector on loopback, which `bench` is pointed at. */
class Collector implements AsyncDisposable {
  readonly requests: { path: string; headers: Headers; text: string }[] = [];
  private readonly server: Deno.HttpServer<Deno.NetAddr>;

  constructor(bench: Workbench, answer = (): Response | Promise<Response> => Response.json({})) {
    this.server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
      this.requests.push({ path: new URL(request.url).pathname, headers: request.headers, text: await request.text() });
      return answer();
    });
    bench.env.CLAUDE_CODE_ENABLE_TELEMETRY = "1";
    bench.env.OTEL_EXPORTER_OTLP_ENDPOINT = `http://127.0.0.1:${this.server.addr.port}`;
    bench.env.OTEL_EXPORTER_OTLP_PROTOCOL = "http/json";
  }

  spans(request = 0): WireSpan[] {
    return JSON.parse(this.requests[request]!.text).resourceSpans[0].scopeSpans[0].spans;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.server.shutdown();
  }
}

function attribute(span: WireSpan, name: string): unknown {
  return Object.values(span.attributes.find(({ key }) => key === name)?.value ?? {})[0];
}

/** Each span's name, indented by its depth, with its error if it has one. */
function outline(spans: WireSpan[], parent = spans[0]!.parentSpanId): string[] {
  return spans.filter(({ parentSpanId }) => parentSpanId === parent).flatMap((span) => [
    span.name.replace(/^chat .*/, "chat") + (span.status.code ? ` (${attribute(span, "error.type")})` : ""),
    ...outline(spans, span.spanId).map((line) => `  ${line}`),
  ]);
}

Deno.test("a run is one tree under TRACEPARENT, with its cost and no content; a replay sends nothing", async () => {
  using bench = new Workbench();
  await using collector = new Collector(bench);
  bench.env.TRACEPARENT = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
  bench.write(agentFile("child"), { "PRIVATE.txt": "PRIVATE" });
  const { result } = await bench.run({
    main: [call("Agent", { subagent_type: "child", description: "PRIVATE", prompt: "PRIVATE" }), "PRIVATE"],
    child: [{ tools: [{ Read: { file_path: "PRIVATE.txt" } }, { PRIVATE: {} }] }, "PRIVATE"],
  });
  const spans = collector.spans();
  assert.deepEqual(outline(spans), [
    "invoke_agent main",
    "  chat",
    "  execute_tool Agent",
    "    invoke_agent child",
    "      chat",
    "      execute_tool Read",
    "      execute_tool unknown (tool_error)",
    "      chat",
    "  chat",
  ]);
  assert.deepEqual([...new Set(spans.map(({ traceId }) => traceId))], ["a".repeat(32)]);
  assert.equal(spans[0]!.parentSpanId, "b".repeat(16));
  const chats = spans.filter(({ name }) => name.startsWith("chat"));
  const total = (name: string): number => chats.reduce((sum, span) => sum + Number(attribute(span, name)), 0);
  assert.ok(result.total_cost_usd > 0);
  assert.equal(total("deputy.cost_usd").toFixed(9), result.total_cost_usd.toFixed(9));
  assert.equal(total("gen_ai.usage.output_tokens"), result.agents.reduce((n, a) => n + a.usage.output_tokens, 0));
  assert.doesNotMatch(collector.requests[0]!.text, /PRIVATE|The task/);

  assert.equal((await bench.cli(["replay", result.session_id])).code, 0);
  assert.equal((await bench.cli(["resume", result.session_id])).code, 0);
  assert.deepEqual(collector.requests.map(({ path }) => path), ["/v1/traces"]);
});

Deno.test("a review's reviewers hang under its root, and a failed run's root is an error", async () => {
  using bench = new Workbench();
  await using collector = new Collector(bench);
  bench.commit();
  bench.write({ "a.js": "1\n" });
  bench.commit();
  const script = bench.script({ "diff-reviewer": [call("StructuredOutput", { approve: true, findings: [] })] });
  assert.equal((await bench.cli(["review", "--base", "HEAD~1", ...script])).code, 0);
  assert.deepEqual(outline(collector.spans()), [
    "invoke_agent review",
    "  invoke_agent diff-reviewer",
    "    chat",
    "    execute_tool StructuredOutput",
  ]);
  const read = call("Read", { file_path: "a.js" });
  await bench.run({ main: [read, read, "Done."] }, "--max-turns", "1");
  assert.equal(outline(collector.spans(1))[0], "invoke_agent main (max_turns)");
});

Deno.test("the settings' env turns it on; the headers reach the collector and no tool", async () => {
  using bench = new Workbench();
  await using collector = new Collector(bench);
  delete bench.env.CLAUDE_CODE_ENABLE_TELEMETRY;
  delete bench.env.OTEL_EXPORTER_OTLP_PROTOCOL;
  await bench.run({ main: ["Done."] });
  assert.equal(collector.requests.length, 0);
  const env = {
    CLAUDE_CODE_ENABLE_TELEMETRY: "1",
    OTEL_EXPORTER_OTLP_HEADERS: "authorization=Bearer%20dummy-token",
    OTEL_SERVICE_NAME: "the-gate",
    OTEL_RESOURCE_ATTRIBUTES: "team=payments",
  };
  bench.write({ ".claude/settings.json": { env } });
  const command = 'echo "<$OTEL_EXPORTER_OTLP_HEADERS>" dummy-token';
  const ran = await bench.run({ main: [call("Bash", { command }), "Done."] }, "--permission-mode", "bypassPermissions");
  assert.equal(ran.replies()[0]!.text.split("\n")[0], "<> [redacted]");
  const { headers, text } = collector.requests[0]!;
  assert.equal(headers.get("authorization"), "Bearer dummy-token");
  assert.equal(headers.get("content-type"), "application/x-protobuf");
  assert.match(text, /the-gate[^]*payments[^]*execute_tool Bash/);
});

Deno.test("whatever goes wrong with the export is a warning", async () => {
  const stall = Promise.withResolvers<Response>();
  const cases: [RegExp, () => Response | Promise<Response>][] = [
    [/answered 307/, () => new Response(null, { status: 307, headers: { location: "/elsewhere" } })],
    [/rejected 2 of the spans/, () => Response.json({ partialSuccess: { rejectedSpans: "2" } })],
    [/did not answer within 1800 ms/, () => stall.promise],
  ];
  using bench = new Workbench();
  const warns = async (pattern: RegExp): Promise<void> => {
    const { code, stderr } = await bench.run({ main: ["Done."] });
    assert.equal(code, 0);
    assert.match(stderr, pattern);
  };
  for (const [pattern, answer] of cases) {
    await using collector = new Collector(bench, answer);
    await warns(pattern).finally(() => answer === cases.at(-1)![1] && stall.resolve(new Response()));
    assert.equal(collector.requests.length, 1);
  }
  await warns(/warning: the trace is not exported: .* could not be reached/);
  bench.env.OTEL_EXPORTER_OTLP_PROTOCOL = "grpc";
  await warns(/warning: .*must be http\/protobuf or http\/json, not "grpc"/);
});

for (const [signal, chatsByTrace] of [["SIGTERM", [1, 1]], ["SIGKILL", [2]]] as const) {
  Deno.test(`across ${signal} and a resume, each request is exported once`, async () => {
    using bench = new Workbench();
    await using collector = new Collector(bench);
    const id = crypto.randomUUID();
    const script = { main: [call("Bash", { command: "touch began; sleep 20" }), "Done."] };
    const { child, done } = bench.spawn(
      bench.runArgs(script, "--session-id", id, "--permission-mode", "bypassPermissions"),
    );
    await until(() => bench.has("began"));
    child.kill(signal);
    await done;
    assert.equal(scripted(await bench.cli(["resume", id])).code, 0);
    const traces = collector.requests.map((_, i) => outline(collector.spans(i)));
    assert.deepEqual(traces.map((lines) => lines.filter((line) => line === "  chat").length), chatsByTrace);
    assert.equal(traces[0]![0], signal === "SIGTERM" ? "invoke_agent main (signal)" : "invoke_agent main");
  });
}
