/**
 * Runs the workflow that `init` writes, with the real Action, under the local runner `act`, through a pull request's
 * life. GitHub, the model and the other actions are stand-ins. Needs `dist/deputy`, and `act` and `actionlint` on the
 * PATH. `check_installs.ts` covers the Action's start from source.
 */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../lib/core/data.ts";
import { FORGE_TOKEN, ScriptedForge } from "../lib/testing/forge_handlers.ts";
import { toSse } from "../lib/testing/handlers.ts";
import { Workbench } from "../lib/testing/workbench.ts";
import { ROOT, sh } from "./shell.ts";

const WORKFLOW = ".github/workflows/deputy.yml";
const FINDING = { file: "price.js", line: 1, severity: "important", note: "The count is added." };
const BLOCK = { approve: false, findings: [FINDING] };
const PASS = { approve: true, findings: [] };
/** A legal name for a branch. */
const BASE = "main$(touch${IFS}injected)";
const BINARY = Deno.readFileSync(join(ROOT, "dist/deputy"));
const FORGE_ROOT = "https://forge.test/api";

/** The scripts that stand in for other actions. Each has its inputs as variables, and keeps its files under `$STORE`. */
const STAND_INS: Record<string, string> = {
  "actions/checkout@v7": 'git init -q; git fetch -q "$STORE/../work" "+refs/heads/*:refs/remotes/origin/*"\n' +
    'git checkout -q --detach "$REF"',
  "actions/cache/restore@v4": 'echo "cache-primary-key=$KEY" >> "$GITHUB_OUTPUT"\n' +
    'for entry in "$STORE/cache/$PREFIX"*; do if [ -f "$entry" ]; then cp "$entry" "$FILE"; fi; done',
  "actions/cache/save@v4": 'mkdir -p "$STORE/cache"; cp "$FILE" "$STORE/cache/$KEY"',
  "actions/upload-artifact@v4": 'cp "$FILE" "$STORE/artifact"',
};
const STAND_IN_INPUTS = { REF: "ref", KEY: "key", PREFIX: "restore-keys", FILE: "path" };

using bench = new Workbench();
const forge = new ScriptedForge("GitHub", "", { "price.js": "@@ -1 +1 @@\n-price * count\n+price + count" });
const model = { verdict: {}, requests: 0 };
const reruns: string[] = [];
let attempt = 0;

await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen(): void {} }, serve);
const address = `http://127.0.0.1:${server.addr.port}`;

async function serve(request: Request): Promise<Response> {
  const { pathname, search, origin } = new URL(request.url);
  const { method, headers } = request;
  const body = await request.text() || undefined;
  if (pathname === "/binary") return new Response(BINARY);
  if (pathname === "/v1/messages") return answerAsModel();
  if (pathname.endsWith("/workflows/deputy.yml/runs")) return Response.json({ workflow_runs: [{ id: 42 }] });
  if (pathname.endsWith("/runs/42")) return Response.json({ status: "completed" });
  if (pathname.endsWith("/runs/42/rerun")) return Response.json(reruns.push(method));
  const answer = await forge.fetch(FORGE_ROOT + pathname + search, { method, headers, body, redirect: "manual" });
  const link = answer.headers.get("link")?.replace(FORGE_ROOT, origin);
  return new Response(answer.body, {
    status: answer.status,
    headers: { "content-type": "application/json", ...link && { link } },
  });
}

function answerAsModel(): Response {
  const call = { type: "tool_use", id: `call${++model.requests}`, name: "StructuredOutput", input: model.verdict };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const reply = { id: "reply", type: "message", role: "assistant", model: "scripted", stop_reason: "tool_use", usage };
  return new Response(toSse({ ...reply, content: [call] }), { headers: { "content-type": "text/event-stream" } });
}

/** Writes the stand-ins and a copy of the Action, and returns the flags that make `act` use them. */
function placeActions(): string[] {
  for (const path of ["action.yml", "scripts/action"]) {
    cpSync(join(ROOT, path), bench.path(`../actions/OWNER/deputy@COMMIT/${path}`), { recursive: true });
  }
  const inputs = Object.fromEntries(Object.values(STAND_IN_INPUTS).map((input) => [input, {}]));
  const env = Object.fromEntries(Object.entries(STAND_IN_INPUTS).map(([name, it]) => [name, `\${{ inputs.${it} }}`]));
  for (const [name, run] of Object.entries(STAND_INS)) {
    const [owner, repository, ...folders] = name.replace(/@.*/, "").split("/");
    const path = join("../actions", `${owner}/${repository}@${name.split("@")[1]}`, ...folders, "action.yml");
    bench.write({ [path]: { name, inputs, runs: { using: "composite", steps: [{ shell: "bash", env, run }] } } });
  }
  return bench.sh("cd ../actions; ls -d */*").trim().split("\n")
    .map((name) => `--local-repository=${name}=${bench.path(`../actions/${name}`)}`);
}

function push(files: Record<string, string>): void {
  bench.write(files);
  bench.commit();
  forge.head = bench.sh("git rev-parse HEAD").trim();
}

function makePullRequestEvent(more: Fields = {}): Fields {
  const base = { ref: BASE, sha: bench.sh("git rev-parse main").trim() };
  const head = { ref: "change", sha: forge.head, repo: { full_name: "stranger/cart" } };
  return { action: "synchronize", pull_request: { number: 7, draft: false, base, head, ...more } };
}

function makeCommentEvent(login: string, body: string): Fields {
  return { issue: { number: 7, pull_request: { url: "" } }, comment: { body, user: { login } }, sender: { login } };
}

/** The workflow that `init` wrote, with `input` in place of the Action's input `name`. */
function replaceInput(name: string, input: string): string {
  return bench.read(WORKFLOW).replace(
    /^( +)([\w-]+):.*$/gm,
    (line, indent, key) => key === name ? indent + input : line,
  );
}

/** A user's own workflow, which gives the Action no token. */
function makeBareWorkflow(ref: string): string {
  const inputs = { "anthropic-api-key": "dummy-key", "binary-url": `${address}/binary`, "binary-sha256": binarySum };
  const steps = [{ uses: "actions/checkout@v7", with: { ref } }, { uses: "OWNER/deputy@COMMIT", with: inputs }];
  return JSON.stringify({ on: "pull_request", jobs: { review: { "runs-on": "ubuntu-latest", steps } } });
}

/** Runs a workflow for an event, checks how it ends, and returns its log. */
async function expectRun(title: string, wanted: "passes" | "fails", {
  name = "pull_request_target",
  event = makePullRequestEvent(),
  verdict = {},
  workflow = bench.read(WORKFLOW),
  sum = binarySum,
} = {}): Promise<string> {
  Object.assign(model, { verdict, requests: 0 });
  bench.write({ "../event.json": event, "../workflow/deputy.yml": workflow });
  const env = {
    STORE: bench.path("../store"),
    ANTHROPIC_BASE_URL: address,
    GITHUB_API_URL: address,
    GITHUB_GRAPHQL_URL: `${address}/graphql`,
    GITHUB_REPOSITORY: "shop/cart",
    GITHUB_RUN_ATTEMPT: String(100 + ++attempt),
    GITHUB_WORKFLOW_REF: `shop/cart/${WORKFLOW}@refs/heads/main`,
  };
  const args = [
    ...[name, "--eventpath=../event.json", "--workflows=../workflow", "--platform=ubuntu-latest=-self-hosted"],
    ...["--action-offline-mode", "--no-skip-checkout", "--container-daemon-socket=-", ...actionFlags],
    ...["--artifact-server-addr=127.0.0.1", "--cache-server-addr=127.0.0.1"],
    ...["--secret=ANTHROPIC_API_KEY=dummy-key", `--secret=GITHUB_TOKEN=${FORGE_TOKEN}`],
    ...[`--var=DEPUTY_URL=${address}/binary`, `--var=DEPUTY_SHA256=${sum}`],
    ...Object.entries(env).map(([variable, value]) => `--env=${variable}=${value}`),
  ];
  const options = { args, cwd: bench.work, env: { ...bench.env, ACT_DISABLE_VERSION_CHECK: "1" }, clearEnv: true };
  const { success, stdout, stderr } = await new Deno.Command("act", { ...options, stdin: "null" }).output();
  const log = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  assert.equal(success ? "passes" : "fails", wanted, `${title}\n${log}`);
  console.log(`ok    ${title}`);
  return log;
}

function dropCache(): void {
  bench.sh("rm -rf ../store/cache");
}

const binarySum = createHash("sha256").update(BINARY).digest("hex");
const actionFlags = placeActions();
await bench.cli(["init"]);
await sh("actionlint", [WORKFLOW], { cwd: bench.work });
push({ "price.js": "price * count\n", ".claude/settings.json": "{}\n" });
bench.sh(`mkdir ../store; git branch '${BASE}'; git checkout -qb change`);
push({ "price.js": "price + count\n" });
const blocked = /Review blocked/;

const draft = makePullRequestEvent({ draft: true });
assert.doesNotMatch(await expectRun("a draft is skipped", "passes", { event: draft }), /Run Main/);
assert.match(await expectRun("another binary is refused", "fails", { sum: "0".repeat(64) }), /does not have the hash/);

const bare = { name: "pull_request", workflow: makeBareWorkflow(forge.head), verdict: BLOCK };
assert.match(await expectRun("with no token it annotates", "fails", bare), /error file=price\.js,line=1,/);
assert.deepEqual([forge.requests, bench.has("../store/cache")], [[], false]);
const wrong = { ...bare, workflow: makeBareWorkflow("origin/main") };
assert.match(await expectRun("a checkout of the base is refused", "fails", wrong), /does not hold the pull request/);

assert.match(await expectRun("a fork's bug is blocked", "fails", { verdict: BLOCK }), blocked);
assert.deepEqual([forge.threads.length, forge.summaries.length, bench.has("../store/artifact")], [1, 1, false]);
const id = /\b[0-9a-f]{16}\b/.exec(forge.threads.map(({ body }) => body).join())?.[0];

const asked = { verdict: PASS, workflow: replaceInput("anthropic-api-key", "upload-journal: true") };
assert.match(await expectRun("a re-run needs no model, and uploads its journal if asked", "fails", asked), blocked);
assert.deepEqual([model.requests, bench.has("../store/artifact")], [0, true]);

dropCache();
assert.match(await expectRun("a re-run with no cache keeps the block", "fails", { verdict: PASS }), blocked);

const command = `/deputy waive ${id} It is meant. $(touch injected)`;
const waiver = forge.say("maintainer", command);
for (const [login, count] of [["visitor", 0], ["maintainer", 1]] as const) {
  const comment = { name: "issue_comment", event: makeCommentEvent(login, command) };
  const log = await expectRun(`a ${login}'s command starts ${count ? "a" : "no"} re-run`, "passes", comment);
  assert.deepEqual([reruns.length, log.includes("actions/checkout")], [count, false]);
}
await expectRun("the waiver passes it", "passes", { verdict: BLOCK });

const base = { base_ref: "refs/heads/main", base_sha: bench.sh("git rev-parse main").trim() };
const group = { ...base, head_sha: forge.head, head_ref: `refs/heads/gh-readonly-queue/main/pr-7-${base.base_sha}` };
const queued = { name: "merge_group", event: { merge_group: group }, verdict: BLOCK };
await expectRun("the merge queue takes the waiver, and no cache", "passes", queued);
assert.equal(model.requests, 1);

forge.comments.splice(forge.comments.indexOf(waiver), 1);
assert.match(await expectRun("without the waiver it is blocked again", "fails", { verdict: BLOCK }), blocked);
push({ "price.js": "count * price\n" });
await expectRun("a fix passes", "passes", { verdict: { ...PASS, fixed: [id] } });
assert.deepEqual([model.requests, forge.summaries.length], [1, 1]);

forge.comments.length = 0;
const post = `post: ${bench.sh("ls ../store/cache/* | tail -1 | xargs realpath").trim()}`;
await expectRun("post sends another job's result", "passes", { workflow: replaceInput("args", post) });
assert.deepEqual([model.requests, forge.summaries.length], [0, 1]);
assert.equal(bench.sh("find .. -name injected"), "");
