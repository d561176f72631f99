// A stdio server that lists the tools named in its arguments, two to a page. IGNORES names a method to leave unanswered.
import { existsSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";

const say = (text, isError = false) => ({ content: [{ type: "text", text }], isError });
const TOOLS = {
  die: () => Deno.exit(1),
  // It is read-only, and dies the first time.
  flaky() {
    if (existsSync("died")) return say("it worked this time");
    Deno.writeTextFileSync("died", "");
    Deno.exit(1);
  },
  fail: () => say("it went wrong", true),
  env: () => say(JSON.stringify(Deno.env.toObject())),
  flood: () => say("x".repeat(1_000_000)),
  daemon: () => say(`${new Deno.Command("setsid", { args: ["sleep", "300"], stdout: "null" }).spawn().pid}`),
  pid: () => say(`${Deno.pid}`),
};
const METHODS = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "fake", version: "1" },
  }),
  "tools/list": (params) => {
    const from = Number(params?.cursor ?? 0);
    const tools = Deno.args.slice(from, from + 2).map((name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: name === "flaky" } }));
    return { tools, ...from + 2 < Deno.args.length && { nextCursor: String(from + 2) } };
  },
  "tools/call": ({ name }) => TOOLS[name]?.() ?? say(`called ${name}`),
};

console.log("a banner that is not JSON");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || method === process.env.IGNORES) continue;
  const reply = METHODS[method]
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: "no such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
