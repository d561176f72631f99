import type { Fields } from "../../core/data.ts";
import type { ModelRequest } from "../../core/models/provider.ts";
import type { Outcome } from "../../core/runs/effects.ts";
import { type Block, text } from "../../core/models/messages.ts";
import type { ReportedUsage } from "../../core/models/usage.ts";
import { OUTPUT_TOOL } from "../../core/tools/specs.ts";
import type { Dice } from "./dice.ts";
import { DEFINITIONS } from "./scenario.ts";

/** Far denser than English, and never read from the cache: the dearest that a prompt can be. */
export function countPromptUsage({ system, messages, tools }: ModelRequest): ReportedUsage {
  const tokens = JSON.stringify([system, messages]).length / 1.2 + JSON.stringify(tools).length / 2.2;
  return { cache_creation_input_tokens: Math.ceil(tokens) + 500 };
}

/** An erratic model: it delegates, meddles with its children, breaks rules, and fails in every way that one can. */
export function answer(key: string, request: ModelRequest, dice: Dice, faultRate: number): Outcome<"model"> {
  const usage = countPromptUsage(request);
  if (dice.chance(faultRate)) {
    return {
      failure: dice.pick(
        { message: "overloaded", status: 529, retryable: true },
        { message: "slow down", status: 429, retryable: true, retryAfterMs: 700 },
        { message: "cut", retryable: true, usage, receivedBytes: dice.between(0, 900) },
        { message: "silent", retryable: true, abandoned: true },
        { message: "bad request", status: 400, retryable: false },
      ),
    };
  }
  const wanted = dice.chance(0.1) ? dice.between(3000, 9000) : dice.between(10, 400);
  const odd = dice.chance(faultRate) ? dice.pick("max_tokens", "pause_turn", "refusal") : undefined;
  const calls = odd === "pause_turn" || request.toolChoice === "none" ? [] : drawCalls(request, dice);
  const said = dice.chance(faultRate) ? "" : `Said at ${key}.`;
  const content = [
    text(said),
    ...calls.map(([name, input], i): Block => ({ type: "tool_use", id: `${key}/${i}`, name, input })),
  ];
  const stop_reason = wanted > request.maxTokens ? "max_tokens" : odd ?? (calls.length ? "tool_use" : "end_turn");
  const output_tokens = Math.min(wanted, request.maxTokens);
  return { reply: { id: key, model: request.model, content, stop_reason, usage: { ...usage, output_tokens } } };
}

function drawCalls({ agent, sequence, tools }: ModelRequest, dice: Dice): [string, Fields][] {
  const output = tools.find(({ name }) => name === OUTPUT_TOOL);
  const verdict = (): [string, Fields] => {
    const findings = dice.chance(0.3)
      ? [{ file: "a.ts", line: dice.pick(1, 1, 99), severity: dice.pick("minor", "critical"), note: "Wrong." }]
      : [];
    const isReview = JSON.stringify(output).includes("findings");
    return [OUTPUT_TOOL, { approve: dice.chance(0.9) ? dice.chance(0.8) : "yes", ...isReview && { findings } }];
  };
  if (dice.chance((agent.id === "0" ? 0 : 0.35) + sequence * 0.15)) {
    return output && dice.chance(0.85) ? [verdict()] : [];
  }

  const child = (): string => `${agent.id}.${dice.between(1, 3)}${dice.chance(0.2) ? ".1" : ""}`;
  const delegation = (): [string, Fields] => ["Agent", {
    prompt: "A task.",
    subagent_type: dice.pick("", "fork", "nobody", ...DEFINITIONS.map(({ name }) => name)),
    run_in_background: dice.pick(undefined, true, false),
  }];
  if (tools.some(({ name }) => name === "Workflow") && dice.chance(0.6)) return [["Workflow", { name: "outer" }]];
  if (agent.id === "0" && sequence === 0) return Array.from({ length: dice.pick(1, 3, 6, 26) }, delegation);
  return Array.from({ length: dice.between(1, 3) }, () =>
    dice.pick<() => [string, Fields]>(
      delegation,
      delegation,
      () => ["Read", { file_path: dice.pick("a.ts", "/etc/passwd") }],
      () => ["Write", { file_path: dice.pick("a.ts", "secret/key"), content: "x" }],
      () => ["Bash", { command: dice.pick("make all", "ls", "touch secret/key") }],
      () => ["SendMessage", { to: child(), message: "More." }],
      () => ["SendMessage", { to: child(), message: "More." }],
      () => ["TaskStop", { task_id: child() }],
      () => ["ReleaseAgent", { agent_id: child() }],
      () => dice.pick(["ListAgents", {}], ["mcp__kit__shout", {}], ["Read", { wrong: 1 }]),
      output ? verdict : delegation,
    )());
}
