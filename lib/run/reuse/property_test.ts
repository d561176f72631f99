// Whatever is edited, a run with `--reuse` ends as a fresh one does. `REUSE_SEEDS=300` tries more seeds.
import assert from "node:assert/strict";
import { type Block, text } from "../../core/models/messages.ts";
import { fingerprintPrefix } from "../../core/models/thinking.ts";
import type { RequestBody } from "../../testing/handlers.ts";
import { ModelServer, toolUse } from "../../testing/model_server.ts";
import { Dice } from "../../testing/simulation/dice.ts";
import { agentFile, scripted, Workbench } from "../../testing/workbench.ts";

const SEEDS = Number(Deno.env.get("REUSE_SEEDS") ?? 8);
const FILES = ["a.txt", "b.txt", "c.txt"];
const AGENTS = ["scout", "editor"];
const CHECKOUT = /\/[^\s"]{1,200}\/checkout\d/g;

/** A model whose every choice follows from all that it is sent, apart from where the checkout is. */
function answer({ model, system, tools = [], messages }: RequestBody): Block[] {
  const digest = fingerprintPrefix(JSON.stringify([model, system, tools, messages]).replace(CHECKOUT, ""));
  const dice = new Dice(digest);
  if (messages.length > 2 && dice.chance(messages.length / 16)) return [text(`The answer is ${digest}.`)];
  const workspace = JSON.stringify(system).match(CHECKOUT)?.at(-1);
  const file_path = `${dice.pick("", `${workspace}/`)}${dice.pick(...FILES)}`;
  const isMain = JSON.stringify(messages[0]).includes("The task.");
  // Children only read, so that no result depends on which of them is faster.
  if (!isMain || dice.chance(0.4)) return [toolUse("Read", { file_path }, `toolu_${digest}`)];
  if (dice.chance(0.4)) return [toolUse("Write", { file_path, content: digest }, `toolu_${digest}`)];
  return AGENTS.slice(dice.between(0, 1)).map((subagent_type, i) =>
    toolUse(
      "Agent",
      { subagent_type, description: "Work", prompt: `Job ${dice.between(1, 2)}.` },
      `toolu_${digest}${i}`,
    )
  );
}

function makeEdit(dice: Dice): Record<string, string | object> {
  const rule = (): string => `${dice.pick("Read", "Edit")}(${dice.pick(...FILES)})`;
  const fields = dice.pick("", "model: haiku", "tools: Read", "maxTurns: 2", "effort: low");
  return dice.pick<Record<string, string | object>>(
    { [dice.pick(...FILES)]: `Text ${dice.between(1, 9)}.` },
    { [dice.pick(...FILES)]: `Text ${dice.between(1, 9)}.` },
    { ".claude/settings.json": { permissions: { [dice.pick("deny", "ask")]: [rule()] } } },
    agentFile(dice.pick(...AGENTS), fields, `Persona ${dice.between(1, 2)}.`),
  );
}

/** Runs in a new copy of the project. `ending` is all that the run said and did. */
async function runInCopy(bench: Workbench, cwd: string, flags: string[]): Promise<{ ending: unknown; reused: number }> {
  bench.sh(`rm -rf ${cwd}; cp -r . ${cwd}`);
  const args = ["-p", "The task.", "--output-format", "stream-json", "--permission-mode", "acceptEdits", ...flags];
  const { code, result, replies } = scripted(await bench.cli(args, { cwd }));
  const agents = result.agents.map(({ agent_id: id, status, turns }) => [id, status, turns, replies(id)]);
  const files = FILES.map((name) => bench.read(`${cwd}/${name}`));
  const ending = JSON.stringify([code, result.result, agents, result.permission_denials.length, files]);
  return { ending: JSON.parse(ending.replace(CHECKOUT, "")), reused: result.reused?.requests ?? 0 };
}

Deno.test("after random edits, a run with --reuse ends as a fresh one, and pays for the rest only", async () => {
  const totals = { reused: 0, live: 0 };
  for (let seed = 1; seed <= SEEDS; seed++) {
    using bench = new Workbench();
    await using server = new ModelServer(answer);
    Object.assign(bench.env, server.env);
    const dice = new Dice(`reuse ${seed}`);
    bench.write(...FILES.map((name) => ({ [name]: name })), ...AGENTS.map((name) => agentFile(name)), makeEdit(dice));
    bench.write({ "CLAUDE.md": `Project ${seed}.` });
    await runInCopy(bench, "../checkout1", ["--record", "../run.jsonl"]);

    // The second round reuses a journal that reuse has made.
    for (let round = 1; round <= 2; round++) {
      const edits = Array.from({ length: dice.between(0, 2) }, () => makeEdit(dice));
      bench.write(...edits);
      const cwd = `../checkout${dice.between(1, 2)}`;
      server.requests.length = 0;
      const fresh = await runInCopy(bench, cwd, []);
      const needed = server.requests.splice(0).length;
      const { ending, reused } = await runInCopy(bench, cwd, ["--reuse", "../run.jsonl", "--record", "../run.jsonl"]);
      const live = server.requests.length;
      assert.deepEqual({ seed, round, ending }, { seed, round, ending: fresh.ending });
      assert.equal(reused + live, needed, `seed ${seed}`);
      if (!edits.length) assert.equal(live, 0, `seed ${seed}`);
      totals.reused += reused;
      totals.live += live;
    }
  }
  assert.ok(totals.reused > SEEDS && totals.live > SEEDS, JSON.stringify(totals));
});
