/** Shows deputy at work on a small shop, with no key. Fails if any step does not do what it says. */
import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dollars, table } from "../lib/cli/text.ts";
import type { Result } from "../lib/core/runs/events.ts";
import { type Ran, Workbench } from "../lib/testing/workbench.ts";
import { ROOT } from "./shell.ts";

const SHOP = join(ROOT, "testdata", "shop");
const KEPT = join("dist", "demo");
const REVIEW = ["review", "--base", "main", "--reviewers", "diff-reviewer,test-reviewer"];
const RUN = ["-p", "Can the coupon change ship?", "--json-schema", "verdict.json", "--permission-mode", "acceptEdits"];

using shop = new Workbench();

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

console.log("The model's turns in this demo are scripted, and its token counts are made up.");
console.log("Git, the tools, the rules, the schema checks and the replay are real.");
rmSync(join(ROOT, KEPT), { recursive: true, force: true });
lay("base");
shop.commit();

lay("bug");
const blocked = await deputy(
  "1. A change adds coupons, with a planted bug.",
  [...REVIEW, "--record", "../review.jsonl"],
  1,
  "blocked",
);
show(`${blocked.stdout}exit ${blocked.code}`);

lay("fix");
const passed = await deputy("2. The fix passes.", REVIEW, 0, "passed");
show(`${passed.stdout}exit ${passed.code}`);

await deputy("3. One page shows what the reviewers read.", ["report", "../review.jsonl", "-o", "../report.html"], 0);
show(`Open ${join(KEPT, "report.html")}`);

const recorded = [...RUN, "--output-format", "json", "--record", "../run.jsonl"];
const run = await deputy("4. A main agent is denied an edit to a test, and delegates.", recorded, 0, "delegated");
const result = JSON.parse(run.stdout) as Result;
assert.equal(result.permission_denials.length, 1);
for (const { tool_name, reason } of result.permission_denials) show(`${tool_name}: ${reason}`);
show(`Verdict: ${JSON.stringify(result.structured_output)}`);
show(table([
  ...result.agents.map((row) => [row.agent_id, row.agent_type, row.model ?? "", row.status, dollars(row.cost_usd)]),
  ["", "total", "", "", dollars(result.total_cost_usd)],
]));

const replayed = await deputy("5. That run replays offline.", ["replay", "../run.jsonl"], 0);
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
