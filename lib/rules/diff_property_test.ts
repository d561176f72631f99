/** `DIFF_SEEDS=100 DIFF_FIRST_SEED=1000` tries more policies, and other ones. */
import assert from "node:assert/strict";
import { resolve } from "node:path";
import type { Script } from "../core/models/script.ts";
import { type Files, loadConfiguration } from "../testing/compare_rules.ts";
import { EDITS, makePolicy, PROBES, PROJECT_FILES, Random, writePolicy } from "../testing/random_policies.ts";
import { call, Workbench } from "../testing/workbench.ts";
import type { RulesRow } from "./core/answer.ts";
import { Delegation, type Step, type ToolCall } from "./core/delegation.ts";
import type { Decider } from "./decider.ts";
import { diffCalls } from "./diff_calls.ts";

const FIRST = Number(Deno.env.get("DIFF_FIRST_SEED") ?? 0);
const SEEDS = Array.from({ length: Number(Deno.env.get("DIFF_SEEDS") ?? 16) }, (_, i) => FIRST + i);

type Witness = ToolCall & { agents: Step[] };

function readWitness({ details }: RulesRow): Witness {
  return details as unknown as Witness;
}

function makeBench(): Workbench {
  const bench = new Workbench();
  bench.write(PROJECT_FILES);
  bench.commit();
  return bench;
}

/** Whether `before` refuses a call of a chain, and `after` allows it. */
function makeOracle(before: Decider, after: Decider): (agents: Step[], calls: ToolCall[]) => Promise<boolean> {
  const rules = [before, after].flatMap(({ settings }) => new Delegation(settings).rules);
  const follow = (decider: Decider) => {
    const delegation = new Delegation(decider.settings, rules);
    return (agents: Step[]) => {
      const agent = delegation.follow(agents);
      return async (call: ToolCall) =>
        !("behavior" in agent) && (await decider.decide(delegation, agent, call)).behavior === "allow";
    };
  };
  const [followOld, followNew] = [follow(before), follow(after)];
  return async (agents, calls) => {
    const [allowed, allows] = [followOld(agents), followNew(agents)];
    for (const call of calls) if (await allows(call) && !await allowed(call)) return true;
    return false;
  };
}

/** Makes policies until the seed's kind of edit lets one of the hand-written calls through. */
async function plantWidening(bench: Workbench, seed: number) {
  const random = new Random(seed);
  const [kind, edit] = Object.entries(EDITS)[seed % Object.keys(EDITS).length]!;
  const probes = [...PROBES, { tool: "Write", input: { file_path: resolve(bench.work, "src/a.js"), content: "" } }];
  while (true) {
    const policy = makePolicy(random);
    const old = writePolicy(policy);
    const agent = random.pick(policy.agents);
    edit(policy, agent, random);
    if (JSON.stringify(old) === JSON.stringify(writePolicy(policy))) continue;
    // A rewrite at the same time must not hide it.
    const files: [Files, Files] = [old, writePolicy(policy, seed % 3 ? undefined : random)];
    const [before, after] = [await loadConfiguration(bench, files[0]), await loadConfiguration(bench, files[1])];
    const widens = makeOracle(before, after);
    for (const chain of [[], [agent.name], [agent.name, "a1"], ["a0", agent.name]]) {
      if (await widens(chain, probes)) return { kind, files, before, after, widens };
    }
  }
}

/** Whether a scripted session gets as far as making the call, with nothing denied. */
async function passesInSession(bench: Workbench, files: Files, { agents, tool, input }: Witness): Promise<boolean> {
  await loadConfiguration(bench, { ...files, ".mcp.json": { mcpServers: {} } });
  const turns = agents.map((step) => {
    const { type, ...rest } = typeof step === "string" ? { type: step } : step;
    return call("Agent", { prompt: "Go.", subagent_type: type, ...rest });
  });
  const ids = [...turns, tool].map((_, depth) => `0${".1".repeat(depth)}`);
  const script: Script = Object.fromEntries(
    [...turns, call(tool, input)].map((turn, i) => [i ? ids[i] : "main", [turn, "Done."]]),
  );
  const [reply] = (await bench.run(script)).replies(ids.at(-1));
  return reply?.isError === false;
}

Deno.test("diff finds each planted widening, by witnesses that were denied and are allowed", async () => {
  const missed: string[] = [];
  let [witnesses, sessions, most] = [0, 0, 0];
  for (const seed of SEEDS) {
    using bench = makeBench();
    const { kind, files, before, after, widens } = await plantWidening(bench, seed);
    const rows = (await diffCalls(before, after)).filter(({ fails }) => fails);
    if (!rows.length) missed.push(`seed ${seed}: ${kind}`);
    witnesses += rows.length;
    most = Math.max(most, rows.length);
    for (const row of rows) {
      const witness = readWitness(row);
      assert(await widens(witness.agents, [witness]), `seed ${seed}: ${JSON.stringify(row)}`);
    }
    // Only a call on a file of the workspace is really made.
    const real = rows.map(readWitness).find(({ input }) =>
      Object.hasOwn(PROJECT_FILES, String(input.file_path).replace(`${bench.work}/`, ""))
    );
    if (!real) continue;
    sessions++;
    const passes = [await passesInSession(bench, files[0], real), await passesInSession(bench, files[1], real)];
    assert.deepEqual(passes, [false, true], `seed ${seed}: ${JSON.stringify(real)}`);
  }
  if (Deno.env.get("DIFF_SEEDS")) console.log({ found: SEEDS.length - missed.length, witnesses, most, sessions });
  assert.deepEqual(missed, []);
  assert(sessions > 0);
});

Deno.test("diff says nothing of a rewrite that means the same", async () => {
  using bench = makeBench();
  const alarms: string[] = [];
  for (const seed of SEEDS) {
    const random = new Random(seed);
    const policy = makePolicy(random);
    const before = await loadConfiguration(bench, writePolicy(policy));
    const rows = await diffCalls(before, await loadConfiguration(bench, writePolicy(policy, random)));
    alarms.push(...rows.map(({ kind, chain, call, reason }) => `seed ${seed}: ${kind} ${chain} ${call} ${reason}`));
  }
  assert.deepEqual(alarms, []);
});
