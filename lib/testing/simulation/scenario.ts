import { BUNDLED } from "../../core/definitions/bundled.ts";
import { blankDefinition, type Definition } from "../../core/definitions/definition.ts";
import type { EffectKind, Input } from "../../core/runs/effects.ts";
import { type Hook, HOOK_EVENTS } from "../../core/hooks/config.ts";
import { MODES } from "../../core/permissions/mode.ts";
import { parseRule, type Rule } from "../../core/permissions/rule.ts";
import type { Script } from "../../core/models/script.ts";
import type { Options } from "../../core/runs/options.ts";
import { mergeLayers } from "../../core/settings/merge.ts";
import type { Start } from "../../core/runs/start.ts";
import type { ReviewJob } from "../../review/core/job.ts";
import { migrateJob } from "../../review/core/migrate_job.ts";
import type { PromptJob } from "../../session/prompt_job.ts";
import { Dice } from "./dice.ts";
import { drawStorm, type Storm } from "./storm.ts";

export interface Scenario {
  seed: number;
  start: Start;
  /** How often an effect fails. */
  faultRate: number;
  /** Kinds of effect that always fail, each with its cause. */
  faults?: Partial<Record<EffectKind, string>>;
  storm?: Storm;
  inputs: { at: number; input: Input }[];
  /** Takes the place of the erratic model. Its delays are virtual, and other effects then take no time. */
  script?: Script;
}

const SCHEMA = { type: "object", properties: { approve: { type: "boolean" } }, required: ["approve"] };

function rules(...texts: string[]): Rule[] {
  return texts.map((text) => {
    const rule = parseRule(text, "simulation");
    if ("error" in rule) throw new Error(`${text} ${rule.error}`);
    return rule;
  });
}

function agent(name: string, fields: Partial<Definition>): Definition {
  return { ...blankDefinition(name, "project", `${name}.md`), description: name, body: `You are ${name}.`, ...fields };
}

export const DEFINITIONS: Definition[] = [
  ...BUNDLED,
  agent("reader", { tools: rules("Read", "Grep"), model: "haiku" }),
  agent("guarded", { disallowedTools: rules("Write", "Bash") }),
  agent("once", { ephemeral: true, ephemeralTtlMs: 4000 }),
  agent("pinned", { background: true, autoReleaseMs: 2000 }),
  agent("brief", { maxTurns: 2, permissionMode: "bypassPermissions" }),
  agent("judge", { outputSchema: SCHEMA, model: "opus" }),
  agent("isolated", { isolation: "worktree", permissionMode: "acceptEdits" }),
  agent("served", { mcpServers: [{ name: "kit", inline: true }] }),
];

/** A whole run's set-up, drawn from a seed. */
export function drawScenario(seed: number): Scenario {
  const dice = new Dice(`scenario ${seed}`);
  const { config } = mergeLayers([], {});
  const hooks = dice.chance(0.6)
    ? HOOK_EVENTS.map((event): Hook => ({
      event,
      matcher: "",
      type: "command",
      command: event,
      timeoutMs: 3000,
      origin: "simulation",
    }))
    : [];
  const job = drawJob(dice);
  const options: Options = {
    format: "stream-json",
    permissionMode: job.kind === "review" ? "dontAsk" : dice.pick(...MODES),
    maxBudgetUsd: dice.pick(undefined, 0.05, 0.3, 1, 5),
    maxTurns: dice.pick(undefined, undefined, 6),
    schema: job.kind === "prompt" && dice.chance(0.4) ? SCHEMA : undefined,
    timeoutSeconds: dice.chance(0.08) ? dice.between(1, 20) : 10 ** 6,
    requireAgents: job.kind === "prompt" && dice.chance(0.1) ? ["reader"] : [],
  };
  const start: Start = {
    version: "0.0.0",
    sessionId: "00000000-0000-4000-8000-000000000000",
    run: 1,
    startedAt: 0,
    root: "/work",
    cwd: "/work",
    home: "/home",
    folder: "/state",
    scripted: true,
    completesMessages: true,
    job,
    options,
    sources: {
      cwd: "/work",
      settingSources: [],
      settings: [],
      mcpConfigs: [],
      strictMcpConfig: false,
      pluginDirs: [],
      allowedTools: [],
      disallowedTools: [],
      addDirs: [],
    },
    config: {
      ...config,
      policy: { ...config.policy, hooks, allow: rules("Bash(make *)", "mcp__kit"), deny: rules("Edit(secret/**)") },
      limits: {
        depth: dice.between(1, 3),
        concurrent: dice.pick(1, 3, 20),
        live: dice.pick(4, 25),
        spawns: dice.pick(8, 40),
        retries: 2,
      },
      definitions: DEFINITIONS,
      skills: [],
      instructions: "",
      memories: {},
      mcpServers: [],
      embedded: { tools: [], canAsk: dice.chance(0.2) },
    },
    earlier: [],
  };
  return { seed, start, faultRate: dice.pick(0, 0.02, 0.15), inputs: drawInputs(dice), storm: drawStorm(seed) };
}

/** A run with default limits and no faults, for tests about time. */
export function quietScenario(
  script: Script,
  inputs: Scenario["inputs"] = [],
  earlier: Start["earlier"] = [],
): Scenario {
  const { start } = drawScenario(0);
  const options: Options = { format: "stream-json", timeoutSeconds: 10 ** 6, requireAgents: [] };
  const config = { ...start.config, ...mergeLayers([], {}).config };
  const job: PromptJob = { kind: "prompt", prompt: "The task." };
  return { seed: 0, start: { ...start, job, options, config, earlier }, faultRate: 0, inputs, script };
}

function drawJob(dice: Dice): PromptJob | ReviewJob {
  if (dice.chance(0.85)) return { kind: "prompt", prompt: "The task." };
  const parts = Array.from({ length: dice.between(1, 12) }, (_, i) => ({ index: i + 1, diff: `+line ${i}\n` }));
  const whole = { totalParts: parts.length, shard: { index: 1, total: 1 }, digest: "", skipped: [], extents: {} };
  return migrateJob({ kind: "review", reviewers: ["diff-reviewer", "reader"], failOn: "important", parts, ...whole });
}

function drawInputs(dice: Dice): Scenario["inputs"] {
  const order = (ticket: string): Input => (
    {
      type: dice.pick("send", "stop", "release"),
      ticket,
      agent: dice.pick("0", "0.1", "0.1", "0.2", "0.1.1"),
      message: "From a person.",
    }
  );
  const inputs = [
    ...Array.from({ length: dice.pick(0, 0, 0, 3) }, (_, i) => order(`ticket${i}`)),
    ...Array.from({ length: dice.pick(0, 0, 0, 2) }, (): Input => ({ type: "background" })),
    ...Array.from(
      { length: dice.chance(0.15) ? dice.between(1, 2) : 0 },
      (): Input => ({ type: "signal", signal: dice.pick("SIGINT", "SIGTERM") }),
    ),
  ];
  return inputs.map((input) => ({ at: dice.between(0, 12_000), input }));
}
