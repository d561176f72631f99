/** Holds the library against the real Agent SDK: its typings, its in-process servers, and the manual's worked example. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { query } from "../mod.ts";
import { PROGRAM_ROWS } from "../lib/library/sdk/check_options.ts";
import type { Turn } from "../lib/core/models/script.ts";
import { SDK_OPTION_ROWS } from "../lib/core/support/sdk_options.ts";
import { fetchThrough, messagesHandlers, type RequestBody } from "../lib/testing/handlers.ts";
import { sdkProject } from "../lib/testing/sdk_project.ts";
import { call, type Ran, Workbench } from "../lib/testing/workbench.ts";
import { ROOT, sh } from "./shell.ts";

const [, EXAMPLE = ""] = /`review\.ts`:\n\n```ts\n([^]*?)^```$/m
  .exec(Deno.readTextFileSync(join(ROOT, "docs/library.md")))!;
/** The same program on the SDK itself. */
const SDK_EXAMPLE = EXAMPLE.replace("../deputy/mod.ts", "../sdk.ts")
  .replace("options: {", 'options: { pathToClaudeCodeExecutable: "../deputy.sh",')
  .replace('requireAgents: ["bugs", "security"]', 'extraArgs: { "require-agent": "bugs,security" }');
/** What the SDK's typings import. */
const IMPORTS = {
  "@anthropic-ai/sdk/": "npm:/@anthropic-ai/sdk@1.25.0/",
  "@modelcontextprotocol/sdk/": "npm:/@modelcontextprotocol/sdk@1.32.3/",
  "zod/": "npm:/zod@4.6.7/",
};
const HONOURED = Object.fromEntries([...PROGRAM_ROWS].filter(([, row]) => row.sdk).map(([name]) => [name, true]));
const TYPED_PROGRAM = `import type * as sdk from "../sdk.ts";
import { query } from "../deputy/mod.ts";

export async function steer(prompt: string | AsyncIterable<sdk.SDKUserMessage>, options?: sdk.Options, mode?: sdk.PermissionMode) {
  const messages = query({ prompt, options });
  if (mode) await messages.setPermissionMode(mode);
  // @ts-expect-error: the options are typed.
  query({ prompt, options: { hooks: { Stop: [() => {}] } } });
  // @ts-expect-error: so are the SDK's.
  const message: sdk.SDKUserMessage["message"] = { role: "user", content: 1 };
}

/** Every key of the SDK's options has a row, and no other key does. */
export const rows: Record<keyof sdk.Options, unknown> = ${JSON.stringify({ ...SDK_OPTION_ROWS, ...HONOURED })};
`;

let installed: string;
Deno.test.beforeAll(() => void (installed = sdkProject("zod@4.6.7")));
Deno.test.afterAll(() => Deno.removeSync(installed, { recursive: true }));

/** A change under review, with deputy and the SDK beside it. */
function project(): Workbench {
  const bench = new Workbench();
  Deno.symlinkSync(ROOT, join(bench.root, "deputy"));
  for (const file of ["sdk.mjs", "sdk.d.ts"]) {
    Deno.copyFileSync(
      join(installed, "node_modules/@anthropic-ai/claude-agent-sdk", file),
      bench.path(`../agent-${file}`),
    );
  }
  bench.write({
    "../sdk.ts": '// @ts-types="./agent-sdk.d.ts"\nexport * from "./agent-sdk.mjs";\n',
    "../deputy.sh": `#!/bin/sh\nexec ${bench.argv.map((word) => `'${word}'`).join(" ")} "$@"\n`,
    "../deno.json": { imports: IMPORTS, lock: false },
    "price.js": "export const total = (price, count) => price * count;\n",
  });
  bench.sh("chmod +x ../deputy.sh");
  bench.commit();
  bench.write({
    "price.js": "export const total = (price, count) => price + count;\n",
    "review.ts": EXAMPLE,
    "sdk_review.ts": SDK_EXAMPLE,
  });
  return bench;
}

/** Runs a program against a loopback server that has scripted turns for each agent. */
async function review(
  bench: Workbench,
  program: string,
  main: Turn[],
  security: Turn = "Nothing.",
): Promise<Ran & { bodies: RequestBody[] }> {
  const bodies: RequestBody[] = [];
  const respond = fetchThrough(messagesHandlers((body) => {
    bodies.push(body);
    const [, focus] = /report each problem of (\w+)/.exec(JSON.stringify(body.system)) ?? [];
    const diff = call("Bash", { command: "git diff main" });
    const turns = focus ? [diff, focus === "security" ? security : "A wrong sign."] : main;
    return turns[body.messages.filter(({ role }) => role === "assistant").length];
  }));
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen(): void {} },
    (request) => respond(request),
  );
  const { denoDir } = JSON.parse(await sh(Deno.execPath(), ["info", "--json"]));
  const api = { ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.addr.port}` };
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--quiet", "--config", join(ROOT, "deno.json"), program],
    ...{ cwd: bench.work, env: { ...bench.env, ...api, DENO_DIR: denoDir }, clearEnv: true },
  }).output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr), bodies };
}

const BOTH = {
  tools: ["bugs", "security"].map((type) => ({ Agent: { subagent_type: type, description: type, prompt: "Review." } })),
};
const COSTLY = { tools: [{ Read: { file_path: "price.js" } }], outputTokens: 20_000 };
const APPROVE = call("StructuredOutput", { approve: true });
const BLOCK = call("StructuredOutput", { approve: false });

for (const [name, program] of [["the library", "review.ts"], ["the SDK", "sdk_review.ts"]] as const) {
  Deno.test(`the worked example exits by its verdict, on ${name}`, async () => {
    using bench = project();
    const blocked = await review(bench, program, [BOTH, call("StructuredOutput", { approve: "yes" }), BLOCK]);
    assert.deepEqual([blocked.code, blocked.stdout], [1, "Blocked.\n"], blocked.stderr);
    const informed = blocked.bodies.filter(({ messages }) => JSON.stringify(messages).includes("price + count"));
    const tools = informed.map(({ tools = [] }) => tools.map(({ name }) => name).sort().join());
    assert.deepEqual(tools, ["Bash,Grep,Read", "Bash,Grep,Read"]);
    const approved = await review(bench, program, [BOTH, APPROVE]);
    assert.deepEqual([approved.code, approved.stdout], [0, "Approved.\n"], approved.stderr);
  });

  Deno.test(`the worked example fails when an agent does, or the money runs out, on ${name}`, async () => {
    using bench = project();
    const failed = await review(bench, program, [BOTH, APPROVE], { error: 400 });
    assert.deepEqual([failed.code, failed.stdout], [1, ""], failed.stderr);
    assert.match(failed.stderr, /Error: .*security/);
    const costly = await review(bench, program, [BOTH, ...Array(20).fill(COSTLY), APPROVE]);
    assert.deepEqual([costly.code, costly.stdout], [1, ""], costly.stderr);
    assert.match(costly.stderr, /the cap is \$1/);
    const refused = await review(bench, program, [{ error: 400 }]);
    assert.deepEqual([refused.code, refused.stdout], [1, ""], refused.stderr);
    assert.match(refused.stderr, /Error: .*400/);
  });
}

Deno.test("a program with the SDK's types compiles against the library, and the example against both", async () => {
  using bench = project();
  bench.write({ "typed.ts": TYPED_PROGRAM });
  await sh(Deno.execPath(), ["check", "--quiet", "typed.ts", "review.ts", "sdk_review.ts"], { cwd: bench.work });
});

Deno.test("a server from createSdkMcpServer serves one query after another", async () => {
  using bench = project();
  const { createSdkMcpServer, tool } = await import(bench.path("../agent-sdk.mjs"));
  const { z } = await import(join(installed, "node_modules/zod/index.js"));
  const double = ({ n }: { n: number }): object => ({ content: [{ type: "text", text: `twice is ${2 * n}` }] });
  const math = createSdkMcpServer({ name: "math", tools: [tool("double", "Doubles.", { n: z.number() }, double)] });
  for (const n of [2, 3]) {
    const script = { main: [call("mcp__math__double", { n }), "Done."] };
    const options = { cwd: bench.work, env: bench.env, script, stderr(): void {} };
    const messages = query({
      prompt: "Go.",
      options: { ...options, mcpServers: { math }, allowedTools: ["mcp__math"] },
    });
    const [server] = await messages.mcpServerStatus();
    assert.deepEqual([server?.name, server?.status], ["math", "connected"]);
    assert.match(JSON.stringify(await Array.fromAsync(messages)), RegExp(`twice is ${2 * n}`));
  }
});
