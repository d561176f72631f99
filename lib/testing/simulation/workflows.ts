/** Seeded workflows: a random script, started in one of the three ways, in the world of an ordinary scenario. */
import assert from "node:assert/strict";
import type { Trace } from "./invariants.ts";
import type { Config, NamedJob } from "../../core/runs/config.ts";
import type { PromptJob } from "../../session/prompt_job.ts";
import type { WorkflowJob } from "../../workflow/job_kind.ts";
import { Dice } from "./dice.ts";
import { DEFINITIONS, drawScenario, type Scenario } from "./scenario.ts";

const OPTIONAL = "optional";

export function drawWorkflowScenario(seed: number): Scenario {
  const scenario = drawScenario(seed);
  const { start } = scenario;
  const dice = new Dice(`workflow ${seed}`);
  const namedJobs = [
    toNamedJob("outer", `${drawStatements(dice, "outer", true)}\nreturn { approve: ${dice.chance(0.8)} };`),
    toNamedJob("inner", `${drawStatements(dice, "inner", false)}\nreturn args;`),
  ];
  const job = dice.pick<WorkflowJob | PromptJob>(
    { kind: "workflow", script: "outer" },
    { kind: "workflow", script: "outer" },
    { kind: "prompt", prompt: "/outer", command: { name: "outer", args: "", jobKind: "workflow" } },
    { kind: "prompt", prompt: "The task." },
  );
  const { policy, origins } = start.config;
  const config: Config = {
    ...start.config,
    namedJobs,
    policy: { ...policy, allow: [...policy.allow, { tool: "Workflow", origin: "simulation" }] },
    origins: { ...origins, "deputy.maxSpawns": "simulation" },
  };
  return { ...scenario, start: { ...start, job, config } };
}

function toNamedJob(name: string, body: string): NamedJob {
  const source = `export const meta = { name: "${name}", description: "Simulated." };\n${body}\n`;
  return { kind: "workflow", name, description: "Simulated.", path: `${name}.js`, source };
}

/** Each statement hides its agents' failures, as public scripts do. */
function drawStatements(dice: Dice, name: string, mayNest: boolean): string {
  let sites = 0;
  const call = (suffix = '""'): string => {
    const optional = dice.chance(0.5);
    const options = {
      optional,
      agentType: dice.chance(0.5) ? dice.pick(...DEFINITIONS).name : undefined,
      schema: dice.chance(0.3) ? { type: "object", required: ["approve"] } : undefined,
    };
    const label = `"${optional ? OPTIONAL : "needed"} ${name} ${++sites} " + ${suffix}`;
    return `agent(${label}, { ...${JSON.stringify(options)}, label: ${label} }).catch(() => null)`;
  };
  const statement = (): string =>
    dice.pick<() => string>(
      () => `await ${call()};`,
      () => `${call()};`,
      () => `await parallel([1, 2, 3].map((i) => () => ${call("i")}));`,
      () => `await pipeline([1, 2], (i) => ${call("i")}, (_, i) => ${call("i")});`,
      () => `for (let i = 0; i < 3 && !(await ${call()}); i++) log("Again.");`,
      () =>
        `{ const won = await Promise.race([${call()}.then(() => 1), ${call()}.then(() => 2)]); await ${call("won")}; }`,
      () => `await Promise.race([${call()}, new Promise((wake) => setTimeout(wake, ${dice.between(1, 3000)}))]);`,
      () => `phase("After " + budget.spent() % 3);`,
      () => mayNest ? `await workflow("inner", 1);` : `log("Inside.");`,
      () => dice.chance(0.2) ? "null.x;" : "",
    )();
  return Array.from({ length: dice.between(1, 4) }, statement).join("\n");
}

/** From the events alone: a workflow completes only if each needed agent that died was run again, and then completed. */
export function checkWorkflows({ events }: Trace): void {
  const labels = new Map<unknown, string>();
  const dead = new Set<string>();
  for (const event of events) {
    if (event.type !== "system") continue;
    const { subtype, task_id: id, status, description } = event;
    if (subtype === "task_started" && event.task_type === "local_workflow") dead.clear();
    if (subtype === "task_started" && String(description).startsWith("needed")) labels.set(id, String(description));
    if (subtype !== "task_notification") continue;
    const label = labels.get(id);
    labels.delete(id);
    if (label && status === "completed") dead.delete(label);
    else if (label) dead.add(label);
    if (String(id).startsWith("workflow-") && status === "completed") {
      assert.deepEqual([...dead], [], "a dead agent is no success");
    }
  }
}
