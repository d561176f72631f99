// A build splits its chunks where the source has `await import`, so it loads what the source loads.
import assert from "node:assert/strict";
import { toSse } from "../testing/handlers.ts";
import { agentFile, Workbench } from "../testing/workbench.ts";

const LIB = new URL("..", import.meta.url).href;
const PACKAGES = ["@anthropic-ai/sdk", "@exodus/bytes", "commander", "ignore", "valibot"];
/** What the SDK itself imports. */
const OF_THE_SDK = ["@opentelemetry/api", "standardwebhooks", "@stablelib/base64", "fast-sha256"];
const FEATURES = [
  /^cli\/(commands\/(?!run\.ts)|forge|golden|report|scaffold)/,
  /^(doctor|eval|forge|library|rules|workflow|review(?!\/(core\/(result|verdict)|formats\/ci_report)\.ts))\//,
  /^core\/(telemetry|permissions\/shell)\//,
  /^host\/(mcp|sandbox)\//,
  /^host\/(manual|http_hook|otlp|config\/plugins|config\/settings_reader|tools\/built_in)\.ts/,
  /^host\/providers\/(bedrock|vertex|openai|responses)/,
  /^journal\/(format1|migrations|request_unpacker|verify)/,
  /^run\/(replay|resume|reuse|sandbox|streamed|tracing)/,
  /^session\/streamed\//,
];

Deno.test(
  "a run of one turn loads no feature that it does not use",
  { ignore: !!Deno.env.get("DEPUTY_BIN") },
  async () => {
    using bench = new Workbench();
    bench.write(agentFile("reviewer", "tools: Read, Grep"));
    const reply = toSse({
      id: "msg_1",
      model: "claude-sonnet-5-6",
      content: [{ type: "text", text: "Hello." }],
      stop_reason: "end_turn",
      usage: { input_tokens: 1, output_tokens: 1 },
    });
    await using api = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => new Response(reply, { headers: { "content-type": "text/event-stream" } }),
    );
    const [program, ...args] = bench.argv.toSpliced(-1, 0, "--preload", `${LIB}testing/list_modules.ts`);
    const env = {
      ...bench.env,
      ANTHROPIC_API_KEY: "dummy",
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${api.addr.port}`,
      MODULE_LIST: bench.path("../modules"),
    };
    const options = { args: [...args, "-p", "Hi."], cwd: bench.work, env, clearEnv: true, stdin: "null" };
    const { stdout, stderr } = await new Deno.Command(program, options).output();
    assert.equal(new TextDecoder().decode(stdout), "Hello.\n", new TextDecoder().decode(stderr));

    const urls = bench.read("../modules").split("\n");
    const packages = new Set(urls.flatMap((url) => /\/((?:@[^/]+\/)?[^/]+)\/\d+\.\d+\.\d+\//.exec(url)?.[1] ?? []));
    assert.deepEqual([...packages].filter((name) => !OF_THE_SDK.includes(name)).sort(), PACKAGES);
    const own = urls.filter((url) => url.startsWith(LIB)).map((url) => url.slice(LIB.length));
    assert.ok(own.includes("session/session.ts"));
    assert.deepEqual(own.filter((path) => FEATURES.some((feature) => feature.test(path))), []);
  },
);
