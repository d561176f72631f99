import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { call, Workbench } from "../../testing/workbench.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const GIF = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";
const bytes = (base64) => Buffer.from(base64, "base64");
const read = (file_path) => call("Read", { file_path });

Deno.test("Read shows an image by its content, refuses what the API would, and the run replays", async () => {
  using bench = new Workbench();
  const wide = bytes(PNG);
  wide.writeUInt32BE(8001, 16);
  bench.write({
    "a.png": bytes(PNG),
    "misnamed.png": bytes(GIF),
    "text.png": "not an image",
    "wide.png": wide,
    "large.png": Buffer.concat([bytes(PNG), Buffer.alloc(4_000_000)]),
    "cut.png": bytes(PNG).subarray(0, 14),
  });
  const files = ["a", "misnamed", "text", "wide", "large", "cut"];
  const ran = await bench.run(
    { main: [...files.map((name) => read(`${name}.png`)), "Done."] },
    "--record",
    "../run.jsonl",
  );
  const expected = [
    /image\/png, 1×1/,
    /image\/gif/,
    /^1\tnot an image$/,
    /8001×1 pixels/,
    /larger than/,
    /binary file/,
  ];
  expected.forEach((pattern, i) => assert.match(ran.replies()[i].text, pattern));
  assert.equal(ran.stdout.match(/"type":"image"/g).length, 2);
  assert.equal((await bench.cli(["replay", "../run.jsonl"])).stdout, ran.stdout);
  assert.equal((await bench.cli(["replay", "--current", "../run.jsonl"])).code, 0);
  const page = await bench.cli(["report", "../run.jsonl"]);
  assert.ok(page.stdout.includes("an image is attached") && !page.stdout.includes(PNG), page.stderr);
});

Deno.test("a chat server gets the image, and an agent goes on without it when it is refused", async () => {
  using bench = new Workbench();
  const bodies = [];
  await using web = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const body = await request.text();
    bodies.push(body);
    if (body.includes("image_url")) return Response.json({ error: { message: "no image input" } }, { status: 400 });
    const use = {
      index: 0,
      id: "c1",
      type: "function",
      function: { name: "Read", arguments: '{"file_path":"a.png"}' },
    };
    const choice = bodies.length === 1
      ? { delta: { tool_calls: [use] }, finish_reason: "tool_calls" }
      : { delta: { content: "Done." }, finish_reason: "stop" };
    const chunk = { choices: [{ index: 0, ...choice }], usage: { prompt_tokens: 9, completion_tokens: 9 } };
    return new Response(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`, {
      headers: { "content-type": "text/event-stream" },
    });
  });
  const providers = { local: { kind: "openai", baseURL: `http://127.0.0.1:${web.addr.port}/v1` } };
  bench.write({
    "a.png": bytes(PNG),
    ".claude/settings.json": {
      deputy: { providers },
      "model-aliases": { small: { provider: "local", model: "small" } },
    },
  });
  const ran = await bench.cli(["-p", "Look.", "--model", "small"]);
  assert.deepEqual([ran.code, bodies.length], [0, 3], ran.stderr);
  assert.ok(bodies[1].includes(`data:image/png;base64,${PNG}`));
  assert.match(bodies[2], /this image was removed/);
  assert.match(ran.stderr, /goes on without its images/);
});
