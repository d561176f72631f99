/** Follows a pull request to a small shop, with no key. Fails if any step does not do what it says. */
import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { table } from "../lib/cli/text.ts";
import type { Result } from "../lib/core/runs/events.ts";
import { dollars } from "../lib/core/text/plain.ts";
import type { AnyResult } from "../lib/review/core/result.ts";
import { type Ran, Workbench } from "../lib/testing/workbench.ts";
import { ROOT } from "./shell.ts";

const SHOP = join(ROOT, "testdata", "shop");
const KEPT = join("dist", "demo");
const REVIEW = ["review", "--base", "main", "--reviewers", "diff-reviewer,test-reviewer"];
/** Each review starts from the result of the last, as a CI job does. */
const NEXT_REVIEW = [...REVIEW, "--previous", "../last.json", "--out", "json=../last.json"];
const WAIVED_REVIEW = [...NEXT_REVIEW, "--waivers", "../waivers.yaml"];
const RUN = ["-p", "Can the coupon change ship?", "--json-schema", "verdict.json", "--permission-mode", "acceptEdits"];

using shop = new Workbench();
let lastOutput = "";

function lay(version: string): void {
  cpSync(join(SHOP, version), shop.work, { recursive: true });
}

function typed(args: string[]): string {
  return args.map((arg) => arg.includes(" ") ? `"${arg}"` : arg).join(" ");
}

function show(text: string): void {
  console.log(text.trimEnd().replaceAll(`${shop.work}/`, "").replace(/^(?=.)/gm, "   "));
}

async function deputy(title: string, args: string[], wantedCode: number, script?: string): Promise<Ran> {
  console.log(`\n${title}`);
  show(`$ deputy ${typed(args)}`);
  const ran = await shop.cli(script ? [...args, "--script", join(SHOP, "scripts", `${script}.yaml`)] : args);
  assert.equal(ran.code, wantedCode, ran.stdout + ran.stderr);
  return ran;
}

async function review(title: string, args: string[], wantedCode: number, script: string): Promise<AnyResult> {
  const { stdout, code } = await deputy(title, args, wantedCode, script);
  show(`${stdout}exit ${code}`);
  lastOutput = stdout;
  return JSON.parse(shop.read("../last.json")) as Result;
}

function push(version: string, message: string): void {
  lay(version);
  shop.sh(`git commit -qam "${message}"`);
}

/** The files whose diff is in a request to the model, as a journal has them. */
function filesSent(journal: string): string[] {
  return [...new Set(shop.read(journal).match(/(?<=diff --git a\/)\S+/g))];
}

console.log("The model's turns in this demo are scripted, and its token counts and costs are made up.");
console.log("Git, the tools, the rules, the waiver, the schema checks and the replay are real.");
rmSync(join(ROOT, KEPT), { recursive: true, force: true });
lay("base");
shop.commit();
shop.sh("git checkout -qb coupons");

push("bug", "Add coupons");
const blocked = await review(
  "1. A pull request adds coupons, and is blocked.",
  [...NEXT_REVIEW, "--record", "../review.jsonl"],
  1,
  "blocked",
);
const [, quoted = ""] = /^```text\n([^]*?)^```$/m.exec(Deno.readTextFileSync(join(ROOT, "README.md"))) ?? [];
assert(quoted && lastOutput.endsWith(quoted), "the README no longer shows this output");

const again = await review("2. Running the job again asks no model, so the block stands.", NEXT_REVIEW, 1, "passed");
assert.equal(again.total_cost_usd, 0);

const mistaken = blocked.review!.findings.find(({ file }) => file === "src/checkout.js")!;
const waiver = { id: mistaken.id, by: "billing-team", reason: "The gateway looks up each coupon's amount." };
shop.write({ "../waivers.yaml": [waiver] });
const waived = await review("3. A maintainer waives one finding. The other still blocks.", WAIVED_REVIEW, 1, "passed");
assert.deepEqual(waived.review!.set_aside!.map(({ id, status }) => [id, status]), [[waiver.id, "waived"]]);

push("fix", "Hold the total at zero");
const fixed = await review(
  "4. The fix passes, and pays only for what changed.",
  [...WAIVED_REVIEW, "--record", "../fix.jsonl"],
  0,
  "passed",
);
const sent = [filesSent("../review.jsonl"), filesSent("../fix.jsonl")];
assert.deepEqual(sent, [["src/cart.js", "src/checkout.js"], ["src/cart.js"]]);
show(table([
  ["First push", `sent ${sent[0]!.join(", ")}`, dollars(blocked.total_cost_usd)],
  ["The fix", `sent ${sent[1]!.join(", ")}`, dollars(fixed.total_cost_usd)],
]));

await deputy("5. One page shows what the reviewers read.", ["report", "../review.jsonl", "-o", "../report.html"], 0);
show(`Open ${join(KEPT, "report.html")}`);

const recorded = [...RUN, "--output-format", "json", "--record", "../run.jsonl"];
const run = await deputy(
  "6. Outside a review, a main agent is denied an edit, and delegates.",
  recorded,
  0,
  "delegated",
);
const result = JSON.parse(run.stdout) as Result;
assert.equal(result.permission_denials.length, 1);
for (const { tool_name, reason } of result.permission_denials) show(`${tool_name}: ${reason}`);
show(`Verdict: ${JSON.stringify(result.structured_output)}`);
show(table([
  ...result.agents.map((row) => [row.agent_id, row.agent_type, row.model ?? "", row.status, dollars(row.cost_usd)]),
  ["", "total", "", "", dollars(result.total_cost_usd)],
]));

const replayed = await deputy("7. That run replays offline.", ["replay", "../run.jsonl"], 0);
assert.equal(replayed.stdout, run.stdout);
show(`The same ${new TextEncoder().encode(run.stdout).length} bytes of output.`);

lay("bug");
for (const [from, to] of [[".", "shop"], ["../report.html", "report.html"]] as const) {
  cpSync(shop.path(from), join(ROOT, KEPT, to), { recursive: true });
}
console.log(
  `\nThe shop is in ${join(KEPT, "shop")}, with the bug back in. For a live model, set ANTHROPIC_API_KEY and run:`,
);
show(`npx --yes deno@2.9.6 task deputy ${typed([...REVIEW, "--cwd", join(KEPT, "shop"), "--max-budget-usd", "1"])}`);
