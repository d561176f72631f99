import assert from "node:assert/strict";
import { agentFile, call, Workbench } from "../testing/workbench.ts";
import { FLAG_ROWS } from "../core/support/flags.ts";
import { OPTION_ROWS } from "../core/runs/options.ts";
import { listFlags } from "./flags.ts";
import { namesWith } from "../core/support/row.ts";

const DONE = { main: ["Done."] };
const OVERLOADED = [{ error: 529 }, { error: 529 }, { error: 529 }];

/** The journal of a run, which holds all that its model was sent. */
async function recorded(bench: Workbench, ...flags: string[]) {
  const ran = await bench.run(DONE, "--record", "../run.jsonl", ...flags);
  assert.equal(ran.code, 0, ran.stderr);
  return { ...ran, journal: bench.read("../run.jsonl") };
}

Deno.test("--continue takes this directory's session; a fork and an unstored run leave it as it is", async () => {
  using bench = new Workbench();
  bench.write({ "other/a": "" });
  assert.match((await bench.run(DONE, "--continue")).stderr, /no session has been stored/);
  const id = (await bench.run({ main: ["FIRST"] }, "--name", "nightly")).result.session_id;
  await bench.run({ main: ["ELSEWHERE"] }, "--cwd", "other");
  assert.equal((await bench.run({ main: ["UNSTORED"] }, "-c", "--no-session-persistence")).result.session_id, id);
  const fork = await bench.run({ main: ["FORKED"] }, "-c", "--fork-session");
  assert.notEqual(fork.result.session_id, id);
  const original = await recorded(bench, "--resume", "nightly");
  assert.match(original.journal, /FIRST/);
  assert.doesNotMatch(original.journal, /UNSTORED|FORKED|ELSEWHERE/);
  assert.match((await bench.cli(["tasks"])).stdout, /nightly: The task/);
  assert.match((await recorded(bench, "--resume", fork.result.session_id)).journal, /FIRST.*FORKED/);
  assert.equal((await bench.run(DONE, "--fork-session")).code, 2);
});

Deno.test("--no-session-persistence stores nothing, and its recording replays", async () => {
  using bench = new Workbench();
  await recorded(bench, "--no-session-persistence");
  assert.equal((await bench.cli(["tasks"])).stdout, "No sessions.\n");
  assert.equal((await bench.cli(["replay", "../run.jsonl"])).code, 0);
});

Deno.test("system prompts come from files", async () => {
  using bench = new Workbench();
  bench.write({ "a.md": "\uFEFFONE\r\nTWO\r\n", "b.md": "THREE\n" });
  const { journal } = await recorded(bench, "--system-prompt-file", "a.md", "--append-system-prompt-file", "b.md");
  assert.ok(journal.includes('"ONE\\nTWO\\n\\nTHREE'));
  assert.match((await bench.run(DONE, "--system-prompt-file", "none.md")).stderr, /none.md: cannot be read/);
});

Deno.test("fallback models are tried in order, and each move is reported", async () => {
  using bench = new Workbench();
  const flags = ["--fallback-model", "opus,haiku", "--record", "../run.jsonl"];
  const { events, result } = await bench.run({ main: [...OVERLOADED, { error: 404 }, "Done."] }, ...flags);
  const moves = events.flatMap((one) => one.type === "system" && one.subtype === "model_fallback" ? [one] : []);
  assert.deepEqual(moves.map(({ trigger }) => trigger), ["overloaded", "model_not_found"]);
  assert.deepEqual([result.result, result.num_turns], ["Done.", 1]);
  assert.match(result.agents[0]!.model!, /haiku/);
  assert.equal((await bench.cli(["replay", "../run.jsonl"])).code, 0);
  assert.equal((await bench.run({ main: [{ error: 401 }, "Done."] }, ...flags)).code, 5);
  const setting = ["--settings", '{"fallbackModel":["haiku"]}'];
  assert.equal((await bench.run({ main: [{ error: 404 }, "Done."] }, ...setting)).code, 0);
  const unpriced = await bench.run(DONE, "--fallback-model", "odd", "--max-budget-usd", "1");
  assert.match(unpriced.stderr, /--fallback-model: odd has no price/);
});

Deno.test("an agent on another provider does not fall back", async () => {
  using bench = new Workbench();
  bench.write(agentFile("private", "model: local"), {
    ".claude/settings.json": {
      "model-aliases": { local: { model: "small", provider: "own" } },
      deputy: { providers: { own: { baseURL: "http://127.0.0.1:1", apiKeyEnv: "OWN_KEY" } } },
    },
  });
  const spawn = call("Agent", { subagent_type: "private", description: "a", prompt: "a" });
  const { result } = await bench.run(
    { main: [spawn, "Done."], private: [{ error: 404 }, "Hi."] },
    "--fallback-model",
    "haiku",
  );
  assert.deepEqual([result.agents[1]!.model, result.agents[1]!.status], ["small", "failed"]);
});

Deno.test("--require-mcp ends the run before any request", async () => {
  using bench = new Workbench();
  assert.equal((await bench.run(DONE, "--require-mcp", "db")).code, 2);
  bench.write({ ".mcp.json": { mcpServers: { db: { command: "false" } } } });
  const { result } = await bench.run(DONE, "--require-mcp", "db");
  assert.deepEqual([result.exit_code, result.terminal_reason, result.num_turns], [3, "required_mcp_missing", 0]);
});

Deno.test("--debug logs the categories that its filter keeps", async () => {
  using bench = new Workbench();
  const { stderr } = await bench.run(DONE, "--debug=!config");
  assert.match(stderr, /\[api\] .* started: claude-[^]*\[api\] .* end_turn/);
  assert.doesNotMatch(stderr, /\[config\]/);
  assert.doesNotMatch((await bench.run(DONE, "--debug-file", "../debug.log")).stderr, /debug:/);
  assert.match(bench.read("../debug.log"), /\[config\] session/);
});

Deno.test("--bare discovers nothing, names the hooks that it skips, and keeps the rules", async () => {
  using bench = new Workbench();
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch ran" }] }] };
  bench.write(agentFile("found"), {
    "CLAUDE.md": "HOUSE-RULE",
    "secret": "x",
    ".mcp.json": { mcpServers: { db: { command: "touch", args: ["ran"] } } },
    ".claude/settings.json": { hooks, permissions: { deny: ["Read(secret)"] } },
  });
  const { journal, stderr } = await recorded(bench, "--bare");
  assert.doesNotMatch(journal, /HOUSE-RULE|You are found/);
  assert.match(stderr, /settings.json:\d+: .*--bare/);
  const { result } = await bench.run({ main: [call("Read", { file_path: "secret" }), "Done."] }, "--bare");
  assert.deepEqual([result.permission_denials.length, bench.has("ran")], [1, false]);
});

Deno.test("each flag does as its row says", async () => {
  using bench = new Workbench();
  for (const status of ["inert", "warned", "refused"] as const) {
    const flags = namesWith(status, FLAG_ROWS);
    const names = flags.map((flag) => flag.match(/--[\w-]+/g)!.at(-1)!);
    const args = flags.map((flag, i) => flag.includes("<") ? `${names[i]}=x` : names[i]!);
    const ran = status === "inert" || status === "warned" ? await bench.run(DONE, ...args) : undefined;
    for (const [i, name] of names.entries()) {
      const { code, stderr } = ran ?? await bench.run(DONE, args[i]!);
      const expected = [status === "refused" ? 2 : 0, status !== "inert"];
      assert.deepEqual([code, stderr.includes(`${name} is not supported`)], expected, name);
    }
  }
});

Deno.test("each row's flag is in a group, and its value arrives under the row's name", () => {
  const declared = (["config", "rules", "tools", "session", "run"] as const).flatMap(listFlags);
  const flagged = Object.entries(OPTION_ROWS).filter(([, row]) => row.flag).map(([key]) => key);
  assert.deepEqual(declared.map((option) => option.attributeName()).sort(), flagged.sort());
});
